"""The inference runtimes that are installed."""

from importlib.util import find_spec

import pytest

HAS_ONNX = find_spec("onnxruntime") is not None
DEFAULT_RUNTIME = "onnx" if HAS_ONNX else "torch"
requires_onnx = pytest.mark.skipif(not HAS_ONNX, reason="needs ONNX Runtime")
RUNTIMES = [pytest.param("onnx", marks=requires_onnx), "torch"]
