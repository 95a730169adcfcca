"""Predicts the label of a scored pair with the cascade's own `decide` functions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from semdiff.calibration.pairs import LabelledPair
from semdiff.cascade.layer import NLI
from semdiff.cascade.pipeline import SCORED_LAYERS
from semdiff.cascade.profile import ErrorCounts, ThresholdName, Thresholds
from semdiff.cascade.thresholds import FieldScores, select_threshold_rules


class ScoredPair(NamedTuple):
    pair: LabelledPair
    scores: FieldScores


class Prediction(NamedTuple):
    scored_pair: ScoredPair
    layer: str
    is_same: bool
    nli_threshold: float


def predict_label(
    scored_pair: ScoredPair, thresholds: Mapping[ThresholdName, Thresholds]
) -> Prediction:
    """Return the verdict that the default cascade gives for these scores and thresholds."""
    pair, scores = scored_pair
    nli_threshold = thresholds[NLI].final_threshold
    if scores.exact_layer:
        return Prediction(scored_pair, scores.exact_layer, scores.is_same, nli_threshold)
    rules = select_threshold_rules(thresholds, has_context=bool(pair.context))
    outcome = next(filter(None, (layer.decide(scores, rules) for layer in SCORED_LAYERS)))
    return Prediction(scored_pair, outcome.layer, outcome.is_same, nli_threshold)


def count_errors(predictions: Sequence[Prediction]) -> ErrorCounts:
    verdicts_by_label: dict[bool, list[bool]] = {True: [], False: []}
    for prediction in predictions:
        verdicts_by_label[prediction.scored_pair.pair.is_same].append(prediction.is_same)
    return ErrorCounts(
        false_negatives=verdicts_by_label[False].count(True),
        changed_count=len(verdicts_by_label[False]),
        false_positives=verdicts_by_label[True].count(False),
        same_count=len(verdicts_by_label[True]),
    )
