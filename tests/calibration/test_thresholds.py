"""Threshold fitting and its statistics, on synthetic scores."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.predictions import ScoredPair
from semdiff.calibration.remedies import find_remedy
from semdiff.calibration.thresholds import cross_validate, find_floors, fit_thresholds
from semdiff.cascade.thresholds import FieldScores
from semdiff.reports.builders.calibration_statistics import compute_upper_bound


def build_pairs(same, different, group=None):
    return [
        ScoredPair(
            LabelledPair(expected=f"{label} {number}", actual="", label=label, group=group),
            FieldScores(cosine=score, bertscore=score, nli=score, contradiction=score),
        )
        for label, scores in (("same", same), ("contradicts", different))
        for number, score in enumerate(scores)
    ]


def fit_pairs(shipped, user=(), only=False):
    return fit_thresholds(shipped, user, only=only)


def generate_scores(low, high):
    return st.lists(st.floats(low, high), min_size=1, max_size=50)


@given(generate_scores(0, 1), generate_scores(0, 1))
def test_early_exit_thresholds_misjudge_no_pair(same, different):
    cosine = fit_pairs(build_pairs(same, different))["cosine"]
    assert cosine.reject_below is None or cosine.reject_below < min(same)
    assert cosine.accept_from is None or cosine.accept_from > max(different)


@pytest.mark.parametrize(("count", "exists"), [(19, False), (20, True)])
def test_early_exit_threshold_needs_twenty_pairs(count, exists):
    cosine = fit_pairs(build_pairs([0.9] * count, [0.1] * count))["cosine"]
    assert (cosine.reject_below is not None, cosine.accept_from is not None) == (exists, exists)


@given(generate_scores(0.8, 1), generate_scores(0, 0.2))
def test_final_threshold_separates_separable_scores(same, different):
    assert (
        max(different) < fit_pairs(build_pairs(same, different))["nli"].final_threshold <= min(same)
    )


@pytest.mark.parametrize("only", [False, True])
def test_user_pairs_raise_accept_threshold_but_never_enable_it(only):
    overlapping, separable = (
        build_pairs([0.9] * 30, [0.9] * 30),
        build_pairs([0.95] * 30, [0.3] * 30),
    )
    assert (
        fit_pairs(overlapping, build_pairs([1.0] * 50, [0.0] * 50), only)["cosine"].accept_from
        is None
    )
    assert (
        fit_pairs(separable, build_pairs([1.0] * 50, [0.0] * 50), only)["cosine"].accept_from
        == 0.35
    )
    assert fit_pairs(separable, build_pairs([1.0], [0.6]), only)["cosine"].accept_from == 0.65


def test_user_pairs_weigh_as_much_as_shipped_pairs():
    shipped, user = ([0.9, 0.5], [0.1]), ([0.95], [0.7])
    few = fit_pairs(build_pairs(*(values * 200 for values in shipped)), build_pairs(*user))[
        "nli"
    ].final_threshold
    assert (
        few
        == fit_pairs(build_pairs(*shipped), build_pairs(*user))["nli"].final_threshold
        > fit_pairs(build_pairs(*shipped))["nli"].final_threshold
    )


def test_reviewed_pair_weighs_as_one_shipped_pair():
    shipped = build_pairs([0.99] * 100, [0.01] * 90 + [0.5] * 10)
    [(pair, low)] = build_pairs([0.2], [])
    reviewed = ScoredPair(pair.model_copy(update={"kind": "review"}), low)
    assert fit_pairs(shipped, [reviewed])["nli"].final_threshold > 0.5
    assert (
        fit_pairs(build_pairs([0.99] * 100, [0.01] * 99 + [0.5]), [reviewed] * 100)[
            "nli"
        ].final_threshold
        < 0.2
    )


@given(
    st.lists(st.floats(0, 1), min_size=100, max_size=250),
    generate_scores(0, 1),
    generate_scores(0, 1),
)
@settings(max_examples=25)
def test_user_pairs_add_at_most_one_point_of_misses(changed, user_same, user_changed):
    shipped = build_pairs([0.99] * 20, changed)
    before, after = fit_pairs(shipped), fit_pairs(shipped, build_pairs(user_same, user_changed))
    for name in ("cosine", "bertscore", "nli", "contradiction"):
        misses_before, misses_after = (
            sum(score >= fit[name].final_threshold for score in changed) for fit in (before, after)
        )
        assert misses_after - misses_before <= len(changed) / 100


def test_floor_is_lowest_threshold_within_one_point():
    shipped = build_pairs([0.99] * 100, [0.001] * 197 + [0.3, 0.4, 0.5])
    loose = build_pairs([0.05] * 20, [0.0] * 20)
    assert fit_pairs(shipped)["nli"].final_threshold > 0.5
    assert find_floors(shipped)["nli"] == 0.31
    assert fit_pairs(shipped, loose)["nli"].final_threshold >= 0.31
    assert fit_pairs(shipped, loose, only=True)["nli"].final_threshold < 0.05


@pytest.mark.parametrize(
    ("label", "scored", "remedy"),
    [
        ("same", FieldScores(exact_layer="structural"), "An exact rule fails it"),
        ("same", FieldScores(violates_post_nli_rule=True), "An exact rule fails it"),
        ("same", FieldScores(nli=0.2), 'policy="covers"'),
        ("same", FieldScores(nli=0.2, contradiction=0.0), "--nli"),
        ("same", FieldScores(nli=0.7), None),
        ("different", FieldScores(exact_layer="lexical", is_same=True), 'policy="identical"'),
        ("different", FieldScores(nli=0.995), 'policy="identical"'),
        ("different", FieldScores(nli=0.95), None),
    ],
)
def test_unfixable_error_gets_remedy(label, scored, remedy):
    row = ScoredPair(LabelledPair(expected="a", actual="b", label=label), scored)
    advice = find_remedy(row, fit_pairs(build_pairs([0.99], [0.01])), min_nli_threshold=0.6)
    assert advice is None if remedy is None else remedy in advice


def test_only_fits_final_threshold_to_user_pairs():
    user = build_pairs([0.4], [0.01])
    assert fit_pairs(build_pairs([0.99], [0.9]), user, only=True)["nli"] == fit_pairs(user)["nli"]


def test_cross_validation_holds_out_whole_groups():
    easy = [row for n in range(4) for row in build_pairs([0.99], [0.01], group=f"easy {n}")]
    hard = build_pairs([0.99], [0.95] * 10, group="hard")
    assert fit_pairs(easy + hard)["nli"].final_threshold > 0.95
    predictions = cross_validate(easy + hard, [], only=False)
    assert (
        sum(prediction.is_same != prediction.scored_pair.pair.is_same for prediction in predictions)
        == 10
    )


def test_upper_bound_of_zero_in_twenty_is_14_percent():
    assert 0.13 < compute_upper_bound(0, 20) < 0.14


@given(st.integers(0, 50), st.integers(1, 500))
def test_upper_bound_has_five_percent_tail(errors, correct_count):
    total = errors + correct_count
    assert binom.cdf(errors, total, compute_upper_bound(errors, total)) == pytest.approx(0.05)
