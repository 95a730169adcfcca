"""Exports a model to ONNX. It runs as a subprocess, so that its caller never imports torch.

Arguments: EXPORT_KIND MODEL_ID REVISION PRECISION OUTPUT_DIRECTORY
"""

import gc
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

from semdiff.inference.backends.export_cache import NLI_EXPORT_KIND
from semdiff.inference.backends.torch_backend import TorchEmbedder, TorchNliModel
from semdiff.inference.hub import summarize_error
from semdiff.inference.jobs import Model


class _ExportWrapper(torch.nn.Module):
    """Gives the exporter positional inputs, and only the outputs that the ONNX backend reads."""

    def __init__(
        self, network: Any, input_names: list[str], compute_outputs: Callable[..., Any]
    ) -> None:
        super().__init__()
        self.network = network  # registers the weights that `compute_outputs` uses
        self.input_names = input_names
        self.compute_outputs = compute_outputs

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.compute_outputs(**dict(zip(self.input_names, inputs, strict=True)))


def export_model(export_kind: str, model: Model, output_directory: Path) -> None:
    """Write model.onnx with its weights, tokenizer.json and model.json to `output_directory`."""
    model_class = TorchNliModel if export_kind == NLI_EXPORT_KIND else TorchEmbedder
    torch_model = model_class(model, "cpu")
    sample = torch_model.tokenizer(
        ["A sample of some words.", "Yes."], padding=True, return_tensors="pt"
    )
    dynamic_axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        _ExportWrapper(torch_model.network, list(sample), torch_model.compute_outputs).eval(),
        tuple(sample.values()),
        output_directory / "model.onnx",
        input_names=list(sample),
        dynamic_shapes=(tuple(dynamic_axes for _ in sample),),
        external_data=True,
        verbose=False,
    )
    tokenizer = torch_model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(output_directory / "tokenizer.json"))
    metadata = {
        "token_limit": torch_model.token_limit,
        "pad_id": torch_model.tokenizer.pad_token_id,
    }
    (output_directory / "model.json").write_text(json.dumps(metadata), encoding="utf-8")


def quantize_model(path: Path) -> None:
    """Quantize the export at `path` to int8, in place.

    Each block has its own scale, since one scale per tensor destroys DeBERTa's accuracy.
    """
    quantizer = MatMulNBitsQuantizer(
        str(path), bits=8, block_size=256, is_symmetric=True, accuracy_level=4
    )
    quantizer.process()
    path.with_suffix(".onnx.data").unlink()  # or the int8 weights would be appended to this file
    quantizer.model.save_model_to_file(str(path), use_external_data_format=True)


def main() -> None:
    export_kind, model_id, revision, precision, output_directory = sys.argv[1:]
    try:
        export_model(export_kind, Model(model_id, revision), Path(output_directory))
        if precision == "int8":
            gc.collect()  # frees the torch network before the quantizer loads the export
            quantize_model(Path(output_directory, "model.onnx"))
    except Exception as error:
        sys.exit("\n" + summarize_error(error))  # the caller reports the last line of stderr


if __name__ == "__main__":
    main()
