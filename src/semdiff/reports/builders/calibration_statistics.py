"""Computes the statistics that the text and the JSON report of a calibration share."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from semdiff.calibration.fit import Calibration
from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.remedies import find_remedy
from semdiff.cascade.layer import LAYER_NAMES
from semdiff.cascade.models import create_model_config
from semdiff.cascade.profile import Thresholds

QUANTILES = {"min": 0, "5%": 0.05, "50%": 0.5, "95%": 0.95, "max": 1}


class ScoredLayerStatistics(NamedTuple):
    thresholds: Thresholds
    quantiles: dict[str, list[float]]
    """The `QUANTILES` of the scores, for the labels `same` and `different`."""
    overlap: float
    """The share of scores from the lowest `same` score to the highest `different` score."""


class MisjudgedPair(NamedTuple):
    pair: LabelledPair
    layer: str
    nli_score: float | None
    """None if an exact layer decided."""
    nli_threshold: float
    """The threshold in the pair's cross-validation fold."""
    remedy: str | None
    """Set for a user's pair that no threshold can fix."""


def compute_upper_bound(error_count: int, pair_count: int) -> float:
    """Return the one-sided 95% upper confidence bound (Clopper–Pearson) of the error rate."""
    if error_count == pair_count:
        return 1.0
    return float(betaincinv(error_count + 1, pair_count - error_count, 0.95))


def format_upper_bound(error_count: int, pair_count: int) -> str:
    if error_count == pair_count:
        return "no bound"
    return f"below {math.ceil(100 * compute_upper_bound(error_count, pair_count))}%"


def list_scorers(calibration: Calibration) -> list[str]:
    config = create_model_config(calibration.profile)
    return [str(model) for model in (config.embedder, config.nli, config.secondary_nli) if model]


def compute_decided_shares(calibration: Calibration) -> dict[str, float]:
    """Return the share of the pairs that each layer decided, in cascade order."""
    counts = Counter(prediction.layer for prediction in calibration.predictions)
    return {layer: counts[layer] / counts.total() for layer in LAYER_NAMES}


def compute_scored_layer_statistics(calibration: Calibration) -> dict[str, ScoredLayerStatistics]:
    """Return the statistics of each scored layer, on the pairs that no exact layer decided."""
    return {
        layer: _compute_layer_statistics(calibration, layer, thresholds)
        for layer, thresholds in calibration.profile.thresholds.items()
        if layer in LAYER_NAMES
    }


def get_other_thresholds(calibration: Calibration) -> dict[str, float]:
    """Return the thresholds that are not named after a layer, such as `contradiction`."""
    return {
        name: thresholds.final_threshold
        for name, thresholds in calibration.profile.thresholds.items()
        if name not in LAYER_NAMES
    }


def list_misjudged_pairs(calibration: Calibration) -> list[MisjudgedPair]:
    """Return the false negatives, followed by the false positives."""
    thresholds, effect = calibration.profile.thresholds, calibration.effect
    misjudged_pairs = []
    for prediction in calibration.predictions:
        scored_pair = prediction.scored_pair
        if prediction.is_same == scored_pair.pair.is_same:
            continue
        nli_score = None if scored_pair.scores.exact_layer else scored_pair.scores.nli
        remedy = find_remedy(scored_pair, thresholds, effect.min_nli_threshold) if effect else None
        misjudged_pairs.append(
            MisjudgedPair(
                scored_pair.pair, prediction.layer, nli_score, prediction.nli_threshold, remedy
            )
        )
    return sorted(misjudged_pairs, key=lambda misjudged: misjudged.pair.is_same)


def _compute_layer_statistics(
    calibration: Calibration, layer: str, thresholds: Thresholds
) -> ScoredLayerStatistics:
    scores_by_label: dict[str, list[float]] = {"same": [], "different": []}
    for prediction in calibration.predictions:
        scored_pair = prediction.scored_pair
        if not scored_pair.scores.exact_layer:
            label = "same" if scored_pair.pair.is_same else "different"
            scores_by_label[label].append(getattr(scored_pair.scores, layer))
    quantiles = {
        label: np.quantile(scores, list(QUANTILES.values())).round(3).tolist() if scores else []
        for label, scores in scores_by_label.items()
    }
    low = min(scores_by_label["same"], default=math.inf)
    high = max(scores_by_label["different"], default=-math.inf)
    all_scores = scores_by_label["same"] + scores_by_label["different"]
    overlap = sum(low <= score <= high for score in all_scores) / (len(all_scores) or 1)
    return ScoredLayerStatistics(thresholds, quantiles, overlap)
