"""The pure decision functions of the scored layers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.predictions import ScoredPair, predict_label
from semdiff.cascade.layers.cosine import CosineLayer
from semdiff.cascade.layers.nli import NliLayer
from semdiff.cascade.profile import Thresholds
from semdiff.cascade.thresholds import FieldScores, Outcome, select_threshold_rules

THRESHOLDS = {
    "cosine": Thresholds(reject_below=0.2, accept_from=0.9, final_threshold=0.6),
    "bertscore": Thresholds(final_threshold=0.5),
    "nli": Thresholds(final_threshold=0.7),
    "contradiction": Thresholds(final_threshold=0.3),
    "order": Thresholds(final_threshold=-0.1),
}
MODES = ("equivalent", "covers", "consistent")
SCORE_NAMES = ("cosine", "bertscore", "nli", "contradiction", "order")
FIELD_SCORES = st.builds(FieldScores, **dict.fromkeys(SCORE_NAMES, st.floats(-1, 1)))
PAIR = LabelledPair(expected="a", actual="b", label="same")


def select_rules(has_context=False, **options):
    return select_threshold_rules(THRESHOLDS, has_context=has_context, **options)


@pytest.mark.parametrize(
    ("score", "options", "is_same"),
    [
        (0.19, {}, False),
        (0.2, {}, None),
        (0.9, {}, True),
        (0.1, {"has_context": True}, None),
        (0.1, {"mode": "covers"}, None),
        (0.59, {"final_layer": "cosine"}, False),
        (0.6, {"final_layer": "cosine"}, True),
        (0.6, {"final_layer": "cosine", "override": 0.8}, False),
    ],
)
def test_similarity_layer_rejects_abstains_or_accepts(score, options, is_same):
    outcome = CosineLayer().decide(FieldScores(cosine=score), select_rules(**options))
    assert (outcome and outcome.is_same) is is_same


@pytest.mark.parametrize(
    ("scores", "failing_modes"),
    [
        (FieldScores(), set()),
        (FieldScores(nli=0.69), {"equivalent", "covers"}),
        (FieldScores(contradiction=0.29), {"covers", "consistent"}),
        (FieldScores(order=-0.2), {"equivalent", "covers"}),
    ],
)
def test_mode_selects_nli_criteria(scores, failing_modes):
    outcomes = {mode: NliLayer().decide(scores, select_rules(mode=mode)) for mode in MODES}
    assert {mode for mode in MODES if not outcomes[mode].is_same} == failing_modes


def test_override_replaces_contradiction_threshold_only_under_consistent():
    covers, consistent = (select_rules(mode=mode, override=0.95) for mode in MODES[1:])
    assert (covers["nli"].reject_below, covers["contradiction"].reject_below) == (0.95, 0.3)
    assert consistent["contradiction"].reject_below == 0.95


@given(FIELD_SCORES, st.sampled_from(SCORE_NAMES))
def test_raising_score_never_fails_passing_pair(scores, name):
    before, after = (
        predict_label(ScoredPair(PAIR, candidate), THRESHOLDS).is_same
        for candidate in (scores, scores._replace(**{name: 1.0}))
    )
    assert after or not before


def test_calibration_calls_layer_decide(monkeypatch):
    scored_pair = ScoredPair(PAIR, FieldScores(cosine=0.5))
    assert predict_label(scored_pair, THRESHOLDS).is_same
    monkeypatch.setattr(NliLayer, "decide", lambda *_: Outcome(False, "nli", "nli"))
    assert not predict_label(scored_pair, THRESHOLDS).is_same
