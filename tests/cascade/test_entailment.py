"""When the secondary NLI model runs, and which primary scores it overrides."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import compare, compare_many
from semdiff.calibration.pairs import read_pairs
from semdiff.cascade.entailment.claim_scoring import pool_probabilities
from semdiff.cascade.profile import (
    SHIPPED_PROFILE_PATH,
    Profile,
    compute_model_fingerprint,
    serialize_profile,
)
from semdiff.cascade.routing import load_language_profiles
from support.runtimes import HAS_ONNX

SECONDARY_SCORER = "DeBERTa-v3-large-mnli-fever-anli-ling-wanli@b3546ea" + (
    "/int8" if HAS_ONNX else ""
)


@pytest.fixture
def primary_only_profile(write_file):
    english = load_language_profiles("english")["english"]
    changes = {
        "secondary_nli": None,
        "model_fingerprint": compute_model_fingerprint(english.embedder, english.nli, None),
    }
    profile = Profile(english=english.model_copy(update=changes))
    return write_file("alone.json", serialize_profile(profile, SHIPPED_PROFILE_PATH))


@pytest.mark.models
def test_confident_scores_use_only_primary_model():
    same = compare("The shop is open.", "The store is open.")
    changed = compare("The shop is open.", "The shop is not open.")
    for evidence in (*same.decisions, *changed.differences):
        assert evidence.scorer == "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a"


@pytest.mark.models
def test_secondary_model_passes_uncertain_paraphrase(primary_only_profile):
    texts = (
        "All of the worker nodes have been upgraded to Kubernetes 1.29.",
        "The Kubernetes 1.29 upgrade is complete on every worker node.",
    )
    assert not compare(*texts, profile=primary_only_profile).ok
    [decision] = compare(*texts).decisions
    assert SECONDARY_SCORER in decision.scorer


@pytest.mark.models
@pytest.mark.parametrize(
    "texts",
    [
        (
            "Only the female of the species builds a nest, which she lines with moss and feathers"
            " while the male defends the territory.",
            "The female of the species builds a nest, which she lines only with moss and feathers"
            " while the male defends the territory.",
        ),
        (
            "Madame Aubert told the notary that she would not sign the will unless her nephew, who"
            " had been living in Algiers, was present.",
            "The notary was informed by Madame Aubert that she would refuse to put her signature"
            " to the will if her nephew, who had been residing in Algiers, attended.",
        ),
    ],
    ids=["scope", "condition"],
)
def test_secondary_model_fails_confident_false_negative(primary_only_profile, texts):
    assert compare(*texts, profile=primary_only_profile).ok
    assert SECONDARY_SCORER in compare(*texts).differences[0].scorer


@pytest.mark.models
def test_early_exits_agree_with_calibration_scores(repository_root):
    english = load_language_profiles("english")["english"]
    pairs = read_pairs(sorted((repository_root / "calibration").glob("en-*.jsonl")))
    scores = [json.loads(line) for line in english.scores]
    threshold = english.thresholds["nli"].final_threshold
    # Close enough to the threshold to need both models, but beyond the variation between CPUs.
    rows = [
        (pair, nli >= threshold)
        for pair, (exact, _, _, _, nli, _, order, violates_rule) in zip(pairs, scores, strict=True)
        if not (exact or violates_rule) and order > 0 and len(pair.expected) < 300
        if 0.05 < nli < threshold - 0.15 or threshold + 0.07 < nli < 0.96
    ][::2]
    assert {passes for _, passes in rows} == {True, False}
    verdicts = compare_many((pair.expected, pair.actual, pair.context) for pair, _ in rows)
    assert [verdict.ok for verdict in verdicts] == [passes for _, passes in rows]


@given(st.floats(0, 1), st.floats(0, 1))
def test_pooled_probability_is_between_inputs_and_monotonic(first, second):
    pooled = pool_probabilities(first, second)
    assert min(first, second) - 2e-4 <= pooled <= max(first, second) + 2e-4
    assert pooled <= pool_probabilities(min(1, first + 0.1), second)
