"""A user's own layer in `layers=`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, dataclass
from typing import Any

import pytest

from semdiff import (
    ABSENT,
    Layer,
    Means,
    SemanticMismatch,
    SemdiffError,
    assert_semantically_equal,
    assert_transcripts_equal,
    compare,
    compare_many,
)
from semdiff.cascade.pipeline import EXACT_LAYERS, SCORED_LAYERS

EXPECTED, PARAPHRASE = "The shop is open.", "The store is open."
PROMISE = "The shop is open, guaranteed."


@dataclass
class FunctionLayer:
    evaluate: Any
    name: Any = "custom"


class PromiseLayer:
    name = "promise"

    def evaluate(self, pair):
        if "guaranteed" in pair.actual.text:
            return pair.reject(self.name, "a promise", kind="added", excerpts=(None, "guaranteed"))
        return None


ACCEPT_ALL = FunctionLayer(lambda pair: pair.accept("custom"))
ABSTAIN = FunctionLayer(lambda pair: None)


def test_built_in_layers_implement_protocol():
    layers = [*EXACT_LAYERS, *SCORED_LAYERS]
    assert all(isinstance(layer, Layer) for layer in layers)
    assert [layer.name for layer in layers] == [
        "structural",
        "lexical",
        "cosine",
        "bertscore",
        "nli",
    ]


def test_failure_has_standard_evidence_and_skips_later_layers():
    layers = ["structural", "lexical", PromiseLayer(), "nli"]
    with pytest.raises(SemanticMismatch) as error:
        assert_semantically_equal(
            {"a": EXPECTED}, {"a": PROMISE}, policy="equivalent", layers=layers
        )
    [difference] = error.value.verdict.differences
    assert (difference.path, difference.mode) == ("$.a", "equivalent")
    assert (difference.layer, difference.kind) == ("promise", "added")
    assert (difference.expected, difference.actual) == (ABSENT, "guaranteed")
    assert difference.texts == (EXPECTED, PROMISE)
    assert "$.a (equivalent): a promise\n  + guaranteed\n  layer promise" in str(error.value)


def test_scored_result_shows_score_threshold_and_scorer():
    layer = FunctionLayer(lambda pair: pair.reject("custom", "far", score=0.25, threshold=0.5))
    message = str(compare(EXPECTED, PARAPHRASE, layers=[layer]))
    assert "layer custom · score 0.250 · threshold 0.5\n  scorer custom" in message
    layer = FunctionLayer(lambda pair: pair.accept("custom", score=1, threshold=0.5, scorer="m@1"))
    [decision] = compare(EXPECTED, PARAPHRASE, layers=[layer]).decisions
    assert (decision.score, decision.scorer, decision.scorers) == (1.0, "m@1", ("m@1",))


def test_earlier_layer_decides_first():
    [difference] = compare("Pay $5.", "Pay $6.", layers=["structural", ACCEPT_ALL]).differences
    assert difference.layer == "structural"
    assert compare("Pay $5.", "Pay $6.", layers=[ACCEPT_ALL, "structural"]).ok


def test_first_layer_receives_identical_texts():
    assert not compare(PROMISE, PROMISE, layers=[PromiseLayer(), "structural"])
    assert compare(PROMISE, PROMISE, layers=["structural", PromiseLayer()])


@pytest.mark.parametrize("actual", [EXPECTED, PARAPHRASE])
@pytest.mark.parametrize("result", [None, []])
def test_abstaining_final_layer_fails(actual, result):
    [difference] = compare(EXPECTED, actual, layers=FunctionLayer(lambda _: result)).differences
    assert difference.layer == "custom"


def test_blank_answer_fails_before_any_layer():
    assert not compare(EXPECTED, " ", layers=[ACCEPT_ALL])


def test_list_of_differences_is_limited_to_three():
    layer = FunctionLayer(lambda pair: [pair.reject("custom", reason) for reason in "abcd"])
    differences = compare(EXPECTED, PARAPHRASE, layers=[layer]).differences
    assert [difference.reason for difference in differences] == ["a", "b", "c"]
    assert "there are more" in differences[-1].note


def test_pair_is_redacted_and_immutable(write_file):
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['sk-\\w+']")
    pairs = []
    layer = FunctionLayer(pairs.append)
    compare("Use sk-1.", "Try sk-2.", context="Is sk-3 valid?", policy="covers", layers=[layer])
    [pair] = pairs
    assert (pair.expected.text, pair.actual.text) == ("Use [redacted].", "Try [redacted].")
    assert (pair.context, pair.mode, pair.language) == ("Is [redacted] valid?", "covers", "en")
    with pytest.raises(FrozenInstanceError):
        pair.mode = "consistent"


def test_layer_applies_to_means_and_transcripts():
    layers = ["structural", PromiseLayer(), "nli"]
    assert Means(EXPECTED, layers=layers) != PROMISE
    [difference] = compare([Means(EXPECTED)], [PROMISE], layers=layers).differences
    assert (difference.path, difference.layer) == ("$[0]", "promise")
    expected, actual = (
        [{"role": "user", "content": "Open?"}, {"role": "assistant", "content": answer}]
        for answer in (EXPECTED, PROMISE)
    )
    with pytest.raises(SemanticMismatch, match="layer promise"):
        assert_transcripts_equal(expected, actual, layers=layers)


@pytest.mark.parametrize(
    ("evaluate", "message"),
    [
        (lambda pair: pytest.approx(1) + 1, "'custom' raised TypeError at \\$"),
        (lambda pair: assert_semantically_equal(1, 2), "raised SemanticMismatch"),
        (lambda pair: True, "returned an invalid bool"),
        (lambda pair: False, "returned an invalid bool"),
        (lambda pair: [pair.accept("custom")], "returned an invalid list"),
        (lambda pair: pair.reject("custom", "far", kind="rude"), "as `kind`"),
        (lambda pair: pair.accept("custom", score=1), "threshold=None must both be numbers"),
    ],
)
def test_broken_layer_raises_instead_of_deciding(evaluate, message):
    with pytest.raises(SemdiffError, match=message):
        compare(EXPECTED, PARAPHRASE, layers=[FunctionLayer(evaluate), "nli"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layers": [PromiseLayer]}, "instances of classes with"),
        ({"layers": [object()]}, "instances of classes with"),
        ({"layers": ["nli", ABSTAIN]}, "would never run"),
        ({"layers": ["nli", ABSTAIN, "lexical"]}, "in this order: lexical, nli"),
        ({"layers": [ABSTAIN, ABSTAIN]}, "unique"),
        ({"layers": [FunctionLayer(print, "nli")]}, "name='nli'"),
        ({"layers": [FunctionLayer(print, "a\nb")]}, "one line"),
        ({"layers": [FunctionLayer(print, 7)]}, "name=7"),
        ({"layers": ["cosine", ABSTAIN], "threshold": 0.5}, "has no effect"),
    ],
)
def test_invalid_layer_list_raises_for_equal_texts(options, message):
    with pytest.raises(SemdiffError, match=message):
        compare(EXPECTED, EXPECTED, **options)


@pytest.mark.models
@pytest.mark.parametrize("preceding_layer", ["lexical", "cosine"])
@pytest.mark.parametrize("has_executor", [False, True])
def test_abstaining_layer_defers_to_nli(preceding_layer, has_executor):
    pairs = [(EXPECTED, PARAPHRASE), (EXPECTED, PROMISE), (EXPECTED, "The shop is not open.")]
    with ThreadPoolExecutor(1) as executor:
        verdicts = compare_many(
            pairs,
            layers=[preceding_layer, PromiseLayer(), "nli"],
            executor=executor if has_executor else None,
        )
    outcomes = [
        (verdict.ok, (verdict.differences or verdict.decisions)[0].layer) for verdict in verdicts
    ]
    assert outcomes == [(True, "nli"), (False, "promise"), (False, "nli")]


def test_golden_failure_is_summarized_and_reviewable(project, run_command):
    project.write_tests("""
class NeverLayer:
    name = "never"
    def evaluate(self, pair):
        return pair.reject(self.name, "not allowed", score=0.1, threshold=0.5)

def test_shop(semantic_golden):
    semantic_golden(bot("shop"), layers=["lexical", NeverLayer()])
""")
    project.write_replies(shop=EXPECTED)
    project.run_pytest("--semdiff-record").assert_outcomes(passed=1)
    project.write_replies(shop=PARAPHRASE)
    result = project.run_pytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["fields decided by layer: never 1", "scorer never"])
    assert "layer never · score 0.100" in run_command("review", "--accept").stdout
    assert project.read_golden("shop")["expected"] == PARAPHRASE
