"""The modules that a new process imports."""

import pytest

from support.runtimes import RUNTIMES

TRAINING = {"torch", "transformers", "sentence_transformers", "bert_score", "sklearn"}
SDKS = {"openai", "anthropic"}
INFERENCE = {"onnxruntime", "tokenizers", "huggingface_hub", "numpy", "scipy"}
NEEDS_NLI = "assert not compare('The hall is booked.', 'The hall is free.')"


@pytest.fixture
def list_heavy_imports(run_python):
    def list_imports(code, **environment):
        script = f"import sys\nfrom semdiff import compare\n{code}\nprint(*sys.modules)"
        result = run_python("-c", script, **environment)
        assert result.returncode == 0, result.stderr
        return set(result.stdout.split()) & (TRAINING | INFERENCE | SDKS)

    return list_imports


@pytest.mark.parametrize(
    "code",
    [
        "pass",
        "import semdiff.cli",
        "import semdiff; t = [{'role': 'user', 'content': 'Hi'}];"
        " semdiff.assert_transcripts_equal(t, t)",
        "assert not compare({'a': [1, 2], 'b': 1}, {'a': [3, 4]}, policy={'$.a': 'unordered'})",
        "assert compare('It takes **two weeks**.', 'it takes 14 days')",
        "assert not compare('It costs $5.', 'That costs you six dollars.')",
        "assert not compare('1. Open it.\\n2. Wash it.', '1. Wash it.\\n2. Open it.')",
    ],
)
def test_exact_layers_import_no_ml_library(list_heavy_imports, code):
    assert list_heavy_imports(code) == set()


def test_language_detector_imports_only_numpy(list_heavy_imports):
    code = "assert not compare('Das Paket wiegt genau 5 kg.', 'Das Paket wiegt genau 6 kg.')"
    assert list_heavy_imports(code) == {"numpy"}


@pytest.mark.models
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_runtime_imports_no_other_and_cached_verdict_imports_none(
    list_heavy_imports, tmp_path, runtime
):
    environment = {"SEMDIFF_CACHE_DIR": tmp_path, "SEMDIFF_RUNTIME": runtime}
    modules = list_heavy_imports(NEEDS_NLI, **environment)
    if runtime == "onnx":
        assert modules & (TRAINING | {"onnxruntime"}) == {"onnxruntime"}
    else:
        assert modules & {"torch", "onnxruntime"} == {"torch"}
    assert list_heavy_imports(NEEDS_NLI, **environment) == set()
