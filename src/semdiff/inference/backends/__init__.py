"""The ONNX Runtime and torch backends."""
