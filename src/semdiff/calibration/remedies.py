"""Identifies the misjudged pairs that no threshold can fix, and suggests a remedy."""

from semdiff.calibration.predictions import ScoredPair, predict_label
from semdiff.cascade.layer import NLI, SIMILARITY_LAYER_NAMES
from semdiff.cascade.profile import ThresholdName, Thresholds

_MAX_NLI_THRESHOLD = 0.99

_STRICTER_POLICY = 'Use policy="identical" for such a text, or check the changed term directly.'
_ALSO_ACCEPT = "Check the label. If it is right, accept both texts: `also` in a golden."


def find_remedy(
    scored_pair: ScoredPair, thresholds: dict[ThresholdName, Thresholds], min_nli_threshold: float
) -> str | None:
    """Return why no permitted NLI threshold gives `scored_pair` its label, and what would.

    Return None if a threshold from `min_nli_threshold` up does, or if another threshold decides.
    """
    is_same, scores = scored_pair.pair.is_same, scored_pair.scores
    best_threshold = min_nli_threshold if is_same else _MAX_NLI_THRESHOLD
    prediction = predict_label(
        scored_pair, thresholds | {NLI: Thresholds(final_threshold=best_threshold)}
    )
    if prediction.is_same == is_same or prediction.layer in SIMILARITY_LAYER_NAMES:
        return None
    if not is_same:
        cause = "An exact layer passes it" if scores.exact_layer else "The NLI model is sure of it"
        return f"{cause}. {_STRICTER_POLICY}"
    if scores.exact_layer or scores.violates_post_nli_rule:
        return f"An exact rule fails it. {_ALSO_ACCEPT}"
    cause = f"It scores below {min_nli_threshold:.2f}, the lowest threshold allowed"
    if scores.contradiction >= thresholds["contradiction"].final_threshold:
        return (
            f"{cause}, but contradicts nothing. If an answer may add claims, use"
            ' policy="covers", and if it may also drop them, policy="consistent".'
        )
    return f"{cause}, and reads as a contradiction. {_ALSO_ACCEPT} Or try another model: --nli."
