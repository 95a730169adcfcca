"""Which runtime, device and precision are selected. The packages and the GPU are simulated."""

import runpy
import sys
import warnings
from types import SimpleNamespace

import numpy as np
import pytest

from semdiff import SemdiffError, compare
from semdiff.calibration.shipped import SECONDARY_NLI_MODELS
from semdiff.inference import runtime
from semdiff.inference.runtime import select_precision, select_runtime


@pytest.fixture
def simulate_machine(monkeypatch):
    def patch_machine(*, missing_packages=(), has_driver=False):
        monkeypatch.setattr(runtime, "_find_missing_onnx_packages", lambda: list(missing_packages))
        monkeypatch.setattr(runtime.shutil, "which", lambda name: name if has_driver else None)
        select_runtime.cache_clear()

    yield patch_machine
    select_runtime.cache_clear()


@pytest.mark.parametrize(
    ("name", "missing_packages", "expected"),
    [
        ("auto", [], ("onnx", "int8")),
        ("onnx", [], ("onnx", "int8")),
        ("torch", [], ("torch", "float32")),
        ("auto", ["onnxruntime", "onnxscript"], ("torch", "float32")),
        ("auto", ["onnxscript"], ("torch", "float32")),
    ],
)
def test_installed_packages_determine_runtime_and_precision(
    simulate_machine, name, missing_packages, expected
):
    simulate_machine(missing_packages=missing_packages)
    precision = select_precision(SECONDARY_NLI_MODELS["english"], name).precision
    assert (select_runtime(name), precision) == expected


@pytest.mark.parametrize(
    ("version", "cause"),
    [((3, 14), "onnxruntime is not installed"), ((3, 15), "no build for Python 3.15")],
)
def test_missing_onnx_runtime_raises_even_if_no_model_is_needed(
    simulate_machine, monkeypatch, version, cause
):
    simulate_machine(missing_packages=["onnxruntime"])
    monkeypatch.setattr(runtime, "sys", SimpleNamespace(version_info=version))
    monkeypatch.setenv("SEMDIFF_RUNTIME", "onnx")
    with pytest.raises(SemdiffError, match=cause):
        compare("a", "a")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("is_supported", "expected"), [(True, "torch"), (False, "onnx")])
def test_auto_selects_torch_only_if_gpu_runs_kernels(
    simulate_machine, monkeypatch, repository_root, is_supported, expected
):
    def create_tensor(*shape, device):
        if not is_supported:
            warnings.warn("sm_61 is not compatible with this build", stacklevel=1)
            raise RuntimeError("CUDA error: no kernel image is available")
        return np.ones(shape)

    simulate_machine(has_driver=True)
    torch = SimpleNamespace(cuda=SimpleNamespace(is_available=lambda: True), ones=create_tensor)
    monkeypatch.setitem(sys.modules, "torch", torch)
    # A separate copy of the module, so that the real one keeps the real torch.
    device = SimpleNamespace(
        **runpy.run_path(repository_root / "src/semdiff/inference/backends/device.py")
    )
    monkeypatch.setitem(sys.modules, "semdiff.inference.backends.device", device)
    assert select_runtime("auto") == expected
