"""Fits thresholds to scored pairs, and cross-validates them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from semdiff.calibration.predictions import Prediction, ScoredPair, predict_label
from semdiff.calibration.reviewed_pairs import REVIEWED_KIND
from semdiff.cascade.layer import NLI, SIMILARITY_LAYER_NAMES
from semdiff.cascade.profile import ThresholdName, Thresholds
from semdiff.cascade.thresholds import FieldScores

FALSE_NEGATIVE_COST = 3
"""The cost of a changed answer that passes, in false positives."""

MAX_FALSE_NEGATIVE_INCREASE = 0.01
"""Without `only`, how much a user's pairs may raise the shipped pairs' false negative rate."""

_EARLY_EXIT_MARGIN = 0.05
_MIN_EARLY_EXIT_PAIRS = 20
_FOLD_COUNT = 5
_COMPATIBLE_KINDS = ("addition", "omission", "off-topic")  # changes that contradict nothing

type _PassProbability = Callable[[np.ndarray, np.ndarray], np.ndarray]


class _LabelledScores(NamedTuple):
    passing: list[float]
    """The scores of the pairs that should pass."""
    failing: list[float]


def fit_thresholds(
    shipped: Sequence[ScoredPair], user: Sequence[ScoredPair], *, only: bool
) -> dict[ThresholdName, Thresholds]:
    """Return the thresholds with the lowest cost.

    Args:
        shipped: The shipped pairs.
        user: The user's pairs, which together weigh as much as `shipped`.
        only: Whether to fit the final thresholds to `user` alone.
    """
    floors = find_floors(shipped) if user and not only else {}
    datasets = [user] if only else _split_into_datasets(shipped, user)
    all_pairs = [*shipped, *user]
    thresholds: dict[ThresholdName, Thresholds] = {}
    for layer in SIMILARITY_LAYER_NAMES:
        reject_below, accept_from = _fit_early_exit(layer, all_pairs)
        if _fit_early_exit(layer, shipped)[1] is None:
            accept_from = None  # easy pairs must not enable an early accept that hard ones rule out
        final_threshold = _minimize_cost(
            [_split_by_label(dataset, layer) for dataset in datasets],
            partial(_smooth_step, width=0.02),
            floor=floors.get(layer),
        )
        thresholds[layer] = Thresholds(
            reject_below=reject_below, accept_from=accept_from, final_threshold=final_threshold
        )
    nli_threshold = _minimize_cost(
        [_split_by_label(dataset, NLI) for dataset in datasets],
        _smooth_step_in_log_odds,
        false_negative_cost=FALSE_NEGATIVE_COST,
        floor=floors.get(NLI),
    )
    contradiction_splits = [
        split for dataset in datasets for split in _split_by_contradiction(dataset)
    ]
    contradiction_threshold = _minimize_cost(
        contradiction_splits or _split_by_contradiction(shipped),
        _smooth_step_in_log_odds,
        floor=floors.get("contradiction"),
        grid=range(1, 51),  # a contradiction must be more likely than not
    )
    return thresholds | {
        NLI: Thresholds(final_threshold=nli_threshold),
        "contradiction": Thresholds(final_threshold=contradiction_threshold),
        "order": Thresholds(final_threshold=_fit_order_threshold(all_pairs, floors.get("order"))),
    }


def find_floors(shipped: Sequence[ScoredPair]) -> dict[ThresholdName, float]:
    """Return the lowest value of each final threshold within `MAX_FALSE_NEGATIVE_INCREASE`."""
    fitted = fit_thresholds(shipped, [], only=False)
    changed = [scored for scored in shipped if not scored.pair.is_same]

    # The order threshold may fall only while it passes no further change, so that the NLI
    # threshold has the whole allowance of the default cascade.
    order_scores = [scored.scores.order for scored in changed]
    floors: dict[ThresholdName, float] = {
        "order": _find_floor(order_scores, fitted["order"].final_threshold, 0, minimum=-1)
    }
    # A user's pairs can disable an early reject, which leaves its changes to the NLI threshold.
    permissive = {
        name: thresholds.model_copy(update={"reject_below": None})
        for name, thresholds in fitted.items()
    }
    permissive[NLI] = Thresholds(final_threshold=0)
    nli_scores = [
        scored.scores.nli for scored in changed if predict_label(scored, permissive).is_same
    ]
    allowance = int(MAX_FALSE_NEGATIVE_INCREASE * len(changed))
    floors[NLI] = _find_floor(nli_scores, fitted[NLI].final_threshold, allowance)
    failing_scores: dict[ThresholdName, list[float]] = {
        layer: _split_by_label(shipped, layer).failing for layer in SIMILARITY_LAYER_NAMES
    }
    failing_scores["contradiction"] = [
        scored.scores.contradiction for scored in changed if scored.pair.label == "contradicts"
    ]
    for name, scores in failing_scores.items():
        allowance = int(MAX_FALSE_NEGATIVE_INCREASE * len(scores))
        floors[name] = _find_floor(scores, fitted[name].final_threshold, allowance)
    return floors


def cross_validate(
    shipped: Sequence[ScoredPair], user: Sequence[ScoredPair], *, only: bool
) -> list[Prediction]:
    """Predict each pair of `user`, or else of `shipped`, with thresholds from the other folds."""
    evaluated = user or shipped
    groups = dict.fromkeys(map(_get_group, evaluated))
    fold_by_group = {group: index % _FOLD_COUNT for index, group in enumerate(groups)}
    fold_thresholds = []
    for fold in range(_FOLD_COUNT):
        training = [scored for scored in evaluated if fold_by_group[_get_group(scored)] != fold]
        has_both_labels = len({scored.pair.is_same for scored in training}) == 2
        datasets = (shipped, training) if user else (training, [])
        fold_thresholds.append(fit_thresholds(*datasets, only=only and has_both_labels))
    return [
        predict_label(scored, fold_thresholds[fold_by_group[_get_group(scored)]])
        for scored in evaluated
    ]


def _find_floor(scores: list[float], threshold: float, allowance: int, minimum: float = 0) -> float:
    """Return the lowest hundredth that passes at most `allowance` more scores than `threshold`."""
    rejected = sorted((score for score in scores if score < threshold), reverse=True)
    highest_rejected = rejected[allowance] if len(rejected) > allowance else minimum
    return min((math.floor(round(highest_rejected * 100, 6)) + 1) / 100, threshold)


def _split_into_datasets(
    shipped: Sequence[ScoredPair], user: Sequence[ScoredPair]
) -> list[Sequence[ScoredPair]]:
    """Return the datasets that get equal weight.

    Reviewed pairs are all failures, and so a biased sample. Each counts as one shipped pair, since
    with half the weight one false positive would pull the threshold down to its own score.
    """
    reviewed = [scored for scored in user if scored.pair.kind == REVIEWED_KIND]
    sampled = [scored for scored in user if scored.pair.kind != REVIEWED_KIND]
    return [dataset for dataset in ([*shipped, *reviewed], sampled) if dataset]


def _get_group(scored: ScoredPair) -> str:
    """Pairs that derive from one text must be in the same fold."""
    return scored.pair.group or scored.pair.expected


def _split_by_label(dataset: Sequence[ScoredPair], layer: ThresholdName) -> _LabelledScores:
    def get_score(scores: FieldScores) -> float:
        if scores.exact_layer or (layer == NLI and scores.violates_post_nli_rule):
            return 1.0 if scores.is_same else 0.0  # no threshold changes these verdicts
        return float(getattr(scores, layer))

    return _LabelledScores(
        [get_score(scores) for pair, scores in dataset if pair.is_same],
        [get_score(scores) for pair, scores in dataset if not pair.is_same],
    )


def _split_by_contradiction(dataset: Sequence[ScoredPair]) -> list[_LabelledScores]:
    """Set the contradictions against paraphrases, and against changes that contradict nothing."""
    scored = [(pair, scores.contradiction) for pair, scores in dataset if not scores.exact_layer]
    failing = [score for pair, score in scored if pair.label == "contradicts"]
    same = [score for pair, score in scored if pair.is_same]
    compatible = [
        score
        for pair, score in scored
        if pair.label == "different" and pair.kind in _COMPATIBLE_KINDS
    ]
    return [
        _LabelledScores(passing, failing) for passing in (same, compatible) if passing and failing
    ]


def _fit_early_exit(
    layer: ThresholdName, dataset: Sequence[ScoredPair]
) -> tuple[float | None, float | None]:
    """Return a bound below every passing score, and one above every failing score.

    A bound is None unless it decides at least `_MIN_EARLY_EXIT_PAIRS` pairs.
    """
    eligible = [
        scored for scored in dataset if not (scored.scores.exact_layer or scored.pair.context)
    ]
    passing, failing = _split_by_label(eligible, layer)
    reject_below = round(min(passing, default=-1) - _EARLY_EXIT_MARGIN, 3)
    accept_from = round(max(failing, default=1) + _EARLY_EXIT_MARGIN, 3)
    rejected_count = sum(score < reject_below for score in failing)
    accepted_count = sum(score >= accept_from for score in passing)
    return (
        reject_below if rejected_count >= _MIN_EARLY_EXIT_PAIRS else None,
        accept_from if accepted_count >= _MIN_EARLY_EXIT_PAIRS else None,
    )


def _fit_order_threshold(dataset: Sequence[ScoredPair], floor: float | None) -> float:
    """Few pairs have a swap, so each has equal weight, whatever the share of its label."""
    swapped = [scored for scored in dataset if scored.scores.order < 1]
    passing = [scores.order for pair, scores in swapped if pair.is_same]
    failing = [scores.order for pair, scores in swapped if pair.kind == "step-order"]
    return _minimize_cost(
        [_LabelledScores([*passing, 0.0], failing)],  # a swap that scores 0 is no evidence
        partial(_smooth_step, width=0.05),
        false_negative_cost=FALSE_NEGATIVE_COST * max(len(failing), 1) / max(len(passing), 1),
        floor=floor,
        grid=range(-60, 0),
    )


def _smooth_step(scores: np.ndarray, thresholds: np.ndarray, *, width: float) -> np.ndarray:
    probabilities: np.ndarray = expit((scores - thresholds) / width)
    return probabilities


def _smooth_step_in_log_odds(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return _smooth_step(logit(scores.clip(1e-4, 1 - 1e-4)), logit(thresholds), width=0.5)


def _minimize_cost(
    splits: Sequence[_LabelledScores],
    get_pass_probability: _PassProbability,
    *,
    false_negative_cost: float = 1,
    floor: float | None,
    grid: range = range(1, 100),
) -> float:
    """Return the threshold with the lowest cost, in hundredths of `grid` from `floor` up.

    Each split has equal weight. A score near the threshold counts partly on either side, so the
    threshold keeps a margin from the scores and is stable when one of them changes slightly.
    """
    thresholds = np.array(grid) / 100
    if floor is not None:
        thresholds = thresholds[thresholds >= floor]

    def compute_pass_rates(scores: list[float]) -> np.ndarray:
        rates: np.ndarray = get_pass_probability(np.array(scores)[:, None], thresholds).mean(axis=0)
        return rates

    costs = np.zeros(len(thresholds))
    for passing, failing in splits:
        if passing:
            costs += 1 - compute_pass_rates(passing)
        if failing:
            costs += false_negative_cost * compute_pass_rates(failing)
    return float(thresholds[costs.argmin()])
