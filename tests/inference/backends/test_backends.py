"""The ONNX and torch backends, with the real models."""

import numpy as np
import pytest

from semdiff import SemdiffError, compare
from semdiff.calibration.shipped import EMBEDDERS, NLI_MODELS, SECONDARY_NLI_MODELS
from semdiff.inference.hub import fetch_model_directory, pin_model
from semdiff.inference.runtime import load_embedder, load_nli_model
from support.runtimes import DEFAULT_RUNTIME, RUNTIMES, requires_onnx

pytestmark = pytest.mark.models

PADDING_SENTENCE = "The crew washed the deck and coiled the ropes. "
PAIRS = [
    ("The ferry sails at dawn.", "At first light the ferry leaves."),
    ("The ferry sails at dawn.", "The ferry does not sail."),
    ("Yes", "No"),
    ("Größe: 10² m ✅", "船は夜明けに出ます。"),
    ("It is open. [SEP] </s> It is shut.", "[CLS] It is open."),
    (PADDING_SENTENCE * 30 + "The ferry is late.", "The ferry is late."),
]


def compute_outputs(language_group, runtime):
    embedder = load_embedder(EMBEDDERS[language_group], runtime)
    predictions = load_nli_model(NLI_MODELS[language_group], runtime).predict(PAIRS)
    return {
        "cosine": [np.dot(*embedder.embed(pair)) for pair in PAIRS],
        "bertscore": embedder.compute_bertscore(PAIRS),
        "nli": [prediction.probabilities for prediction in predictions],
        "hidden state": [prediction.hidden_state for prediction in predictions],
    }


@requires_onnx
@pytest.mark.parametrize("language_group", ["english", "multilingual"])
def test_onnx_outputs_match_torch_outputs(language_group):
    expected = compute_outputs(language_group, "torch")
    actual = compute_outputs(language_group, "onnx")
    for name in expected:
        np.testing.assert_allclose(actual[name], expected[name], rtol=0, atol=0.001, err_msg=name)


@pytest.mark.parametrize("language_group", ["english", "multilingual"])
def test_optimized_deberta_matches_transformers(language_group):
    from transformers import pipeline

    classifier = pipeline(
        "text-classification",
        str(fetch_model_directory(NLI_MODELS[language_group])),
        dtype="float32",
    )
    pairs = [*PAIRS[:4], PAIRS[5]]  # the pipeline reads a literal "[SEP]" as the separator
    inputs = [{"text": premise, "text_pair": hypothesis} for premise, hypothesis in pairs]
    outputs = classifier(inputs, top_k=None)
    scores_by_label = [{item["label"]: item["score"] for item in output} for output in outputs]
    expected = [(row["entailment"], row["contradiction"]) for row in scores_by_label]
    predictions = load_nli_model(NLI_MODELS[language_group], "torch").predict(pairs)
    actual = [prediction.probabilities for prediction in predictions]
    np.testing.assert_allclose(actual, expected, rtol=0, atol=0.001)


@requires_onnx
def test_int8_scores_do_not_depend_on_batch():
    nli_model = load_nli_model(SECONDARY_NLI_MODELS["english"], "onnx")
    batched = [prediction.probabilities for prediction in nli_model.predict(PAIRS[:5])]
    assert batched == [nli_model.predict([pair])[0].probabilities for pair in PAIRS[:5]]


def test_secondary_model_falls_back_to_torch_with_separate_cache_entries(run_python, tmp_path):
    script = """
import os, sys
if "NO_ONNX" in os.environ:
    sys.modules["onnxruntime"] = None
from semdiff import compare
[decision] = compare(
    "All of the worker nodes have been upgraded to Kubernetes 1.29.",
    "The Kubernetes 1.29 upgrade is complete on every worker node.",
).decisions
print(decision.scorer.rpartition("@")[2], "torch" in sys.modules)
"""
    environment = {"SEMDIFF_CACHE_DIR": tmp_path / "scores", "SEMDIFF_RUNTIME": "auto"}
    if DEFAULT_RUNTIME == "onnx":  # fills the cache with int8 scores
        assert run_python("-c", script, **environment).stdout.startswith("b3546ea/int8 ")
    result = run_python("-c", script, NO_ONNX=1, **environment)
    assert result.stdout == "b3546ea True\n", result.stderr
    assert "Loading weights" not in result.stderr
    assert "Fetching" not in result.stderr


@requires_onnx
def test_non_deberta_nli_model_is_exported(tmp_path, monkeypatch):
    from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification

    labels = dict(enumerate(["contradiction", "entailment", "neutral"]))
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    directory = tmp_path / "random-weights"
    BertForSequenceClassification(BertConfig(id2label=labels, **shape)).save_pretrained(directory)
    AutoTokenizer.from_pretrained(fetch_model_directory(EMBEDDERS["english"])).save_pretrained(
        directory
    )
    monkeypatch.setattr(
        "semdiff.inference.backends.export_cache.user_cache_path", lambda _: tmp_path
    )
    model = pin_model(str(directory))
    torch_predictions = load_nli_model(model, "torch").predict(PAIRS)
    onnx_predictions = load_nli_model(model, "onnx").predict(PAIRS)
    for expected, actual in zip(torch_predictions, onnx_predictions, strict=True):
        np.testing.assert_allclose(np.hstack(actual), np.hstack(expected), rtol=0, atol=0.001)


def test_bertscore_matches_bert_score_package():
    import bert_score

    model = EMBEDDERS["english"]
    references, candidates = map(list, zip(*PAIRS[:3], strict=True))
    directory = str(fetch_model_directory(model))
    precision, recall, _ = bert_score.score(candidates, references, directory, num_layers=6)
    actual = load_embedder(model, DEFAULT_RUNTIME).compute_bertscore(PAIRS[:3])
    np.testing.assert_allclose(actual, np.c_[precision, recall], rtol=0, atol=0.001)


@pytest.mark.parametrize("runtime", RUNTIMES)
class TestEachRuntime:
    def test_paraphrase_passes_and_negation_fails(self, runtime, monkeypatch, tmp_path):
        monkeypatch.setenv("SEMDIFF_RUNTIME", runtime)
        monkeypatch.setenv("SEMDIFF_CACHE_DIR", str(tmp_path))
        assert [compare(*pair).ok for pair in PAIRS[:2]] == [True, False]

    def test_comparison_succeeds_with_warnings_as_errors(self, runtime, run_python, tmp_path):
        script = f"""
from semdiff import compare
assert compare(*{PAIRS[0]}) and compare(*{PAIRS[0]}, layers=["bertscore"], threshold=0)
"""
        environment = {"SEMDIFF_RUNTIME": runtime, "SEMDIFF_CACHE_DIR": tmp_path}
        result = run_python("-W", "error", "-c", script, **environment)
        assert result.returncode == 0, result.stderr

    def test_embedding_covers_text_beyond_default_truncation_length(self, runtime):
        embedder = load_embedder(EMBEDDERS["english"], runtime)
        texts = [PADDING_SENTENCE * 30 + suffix for suffix in ("It is late.", "It sank.")]
        assert not np.allclose(*embedder.embed(texts), atol=1e-4)

    def test_input_over_token_limit_raises(self, runtime):
        with pytest.raises(SemdiffError, match="never truncates"):
            load_embedder(EMBEDDERS["english"], runtime).embed([PADDING_SENTENCE * 60])
        with pytest.raises(SemdiffError, match="never truncates"):
            load_nli_model(NLI_MODELS["english"], runtime).predict(
                [(PADDING_SENTENCE * 250, "It is late.")]
            )
