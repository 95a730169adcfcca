"""Selects the inference runtime, and loads models with its backend."""

from __future__ import annotations

import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Literal

from semdiff.errors import SemdiffError
from semdiff.inference.hub import summarize_error
from semdiff.inference.jobs import Model

if TYPE_CHECKING:
    from semdiff.inference.backends.base import Embedder, NliModel

RuntimeName = Literal["auto", "onnx", "torch"]
type BackendName = Literal["onnx", "torch"]


def load_embedder(model: Model, runtime: RuntimeName) -> Embedder:
    """Return the embedder `model`, which each process loads once."""
    return _load_embedder(model, select_runtime(runtime), os.getpid())


def load_nli_model(model: Model, runtime: RuntimeName) -> NliModel:
    """Return the NLI `model`, which each process loads once. An int8 model always uses ONNX."""
    backend = "onnx" if model.precision == "int8" else select_runtime(runtime)
    return _load_nli_model(model, backend, os.getpid())


@cache
def select_runtime(runtime: RuntimeName) -> BackendName:
    """Resolve "auto" to "torch" if there is a usable GPU or no ONNX Runtime, and else to "onnx"."""
    check_runtime_installed(runtime)  # a worker may have other packages than its client
    if runtime != "auto":
        return runtime
    if _find_missing_onnx_packages():
        return "torch"
    # Importing torch takes seconds, so query it only on a machine that has the NVIDIA driver.
    if shutil.which("nvidia-smi"):
        from semdiff.inference.backends.device import select_device

        if select_device() == "cuda":
            return "torch"
    return "onnx"


def select_precision(model: Model, runtime: RuntimeName) -> Model:
    """Return `model` with the precision in which `runtime` runs it.

    Only ONNX Runtime has the 8-bit kernels. Float32 gives slightly different scores, so it gets its
    own cache entries and scorer name. This imports no runtime, since a cached run calls it too.
    """
    has_int8 = runtime != "torch" and not _find_missing_onnx_packages()
    return model if has_int8 else model._replace(precision="float32")


def check_runtime_installed(runtime: RuntimeName) -> None:
    """Raise `SemdiffError` if `runtime` is "onnx" and its packages are not installed."""
    if runtime == "onnx" and (missing := _find_missing_onnx_packages()):
        if sys.version_info >= (3, 15):
            cause, remedy = "onnxruntime has no build for Python 3.15", "Use Python 3.14"
        else:
            cause, remedy = f"{missing[0]} is not installed", f"Run `pip install {missing[0]}`"
        raise SemdiffError(
            f"The runtime 'onnx' needs ONNX Runtime, but {cause}. {remedy}, or set the runtime to"
            " 'auto' or 'torch' in SEMDIFF_RUNTIME or [tool.semdiff]."
        )


@cache
def _find_missing_onnx_packages() -> list[str]:
    from importlib.util import find_spec

    return [name for name in ("onnxruntime", "onnxscript") if find_spec(name) is None]


# `_pid` is part of the cache key, since a fork inherits a model but not the threads that run it.
@cache
def _load_embedder(model: Model, backend: BackendName, _pid: int) -> Embedder:
    with _guard_model_load(model):
        if backend == "onnx":
            from semdiff.inference.backends.onnx_backend import OnnxEmbedder

            return OnnxEmbedder(model)
        from semdiff.inference.backends.torch_backend import TorchEmbedder

        return TorchEmbedder(model)


@cache
def _load_nli_model(model: Model, backend: BackendName, _pid: int) -> NliModel:
    with _guard_model_load(model):
        if backend == "onnx":
            from semdiff.inference.backends.onnx_backend import OnnxNliModel

            return OnnxNliModel(model)
        from semdiff.inference.backends.torch_backend import TorchNliModel

        return TorchNliModel(model)


@contextmanager
def _guard_model_load(model: Model) -> Iterator[None]:
    """Ignore deprecation warnings, and convert any exception to `SemdiffError`."""
    try:
        # On Python 3.15 a dependency of transformers warns on import, which `-W error` would raise.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            yield
    except SemdiffError:
        raise
    except Exception as error:
        raise SemdiffError(f"Could not load the model {model}: {summarize_error(error)}") from error
