"""Scores one claim with the primary NLI model and, if that is uncertain, the secondary one."""

import math
from collections.abc import Callable

from semdiff.cascade.alignment.aligned_pair import AlignedClaim, ClaimScore
from semdiff.cascade.models import ModelConfig
from semdiff.inference.jobs import InferenceJob, InferenceRequest, Model

# These bound the work of the secondary model. The threshold is fitted to the resulting scores.
_UNCERTAIN_MIN, _UNCERTAIN_MAX = 0.01, 0.9
_SECONDARY_WEIGHT = 0.6
_CONTRADICTION_EARLY_EXIT = 0.97
_MAX_EARLY_EXIT_CLAIMS = 8


def score_with_primary_model(
    aligned: AlignedClaim, models: ModelConfig, threshold: float
) -> InferenceJob[ClaimScore]:
    """Return the primary model's score, which is final unless it `is_uncertain`."""
    pass_threshold = max(threshold, _UNCERTAIN_MAX) if models.secondary_nli else threshold
    return score_claim(aligned, models._replace(secondary_nli=None), pass_threshold=pass_threshold)


def is_uncertain(primary: ClaimScore, models: ModelConfig) -> bool:
    return models.secondary_nli is not None and _UNCERTAIN_MIN <= primary.score < _UNCERTAIN_MAX


def score_claim(
    aligned: AlignedClaim,
    models: ModelConfig,
    *,
    pass_threshold: float,
    escalation_threshold: float = 0.0,
) -> InferenceJob[ClaimScore]:
    """Return the entailment probability of a claim under its best premise.

    Args:
        aligned: The claim and its premises.
        models: The NLI models.
        pass_threshold: A premise with at least this score ends the search.
        escalation_threshold: A confident primary score below this is capped by the secondary one.
    """
    secondary_model = models.secondary_nli
    scores, uncertain = [], []
    for premise in aligned.premises:
        score = yield from _predict_entailment(aligned, premise, models.nli)
        if is_uncertain(score, models):
            uncertain.append((premise, score))  # another premise may decide without the secondary
            continue
        if secondary_model and _UNCERTAIN_MAX <= score.score < escalation_threshold:
            secondary = yield from _predict_entailment(aligned, premise, secondary_model)
            score = _combine_scores(score, secondary, secondary_model, min)
        scores.append(score)
        if score.score >= pass_threshold:
            return score
        # In a short text the narrow premise is the right one, and a wider one could hide this.
        is_short_text = len(aligned.direction.target.claims) <= _MAX_EARLY_EXIT_CLAIMS
        if is_short_text and score.contradiction_probability >= _CONTRADICTION_EARLY_EXIT:
            break
    for premise, primary in sorted(uncertain, key=lambda item: -item[1].score):
        assert secondary_model
        secondary = yield from _predict_entailment(aligned, premise, secondary_model)
        scores.append(_combine_scores(primary, secondary, secondary_model, pool_probabilities))
        if scores[-1].score >= pass_threshold:
            break
    best = max(scores, key=lambda score: score.score, default=ClaimScore(aligned, 0.0))
    contradiction = max((score.contradiction_probability for score in scores), default=0.0)
    return best._replace(contradiction_probability=contradiction)


def pool_probabilities(primary: float, secondary: float) -> float:
    """Return the weighted mean in log odds, in which the more confident model counts more."""
    log_odds = (1 - _SECONDARY_WEIGHT) * _to_log_odds(primary)
    log_odds += _SECONDARY_WEIGHT * _to_log_odds(secondary)
    return round(1 / (1 + math.exp(-log_odds)), 4)


def _predict_entailment(
    aligned: AlignedClaim, premise: str, model: Model
) -> InferenceJob[ClaimScore]:
    request = InferenceRequest("entailment", model, (premise, aligned.hypothesis))
    [(entailment, contradiction)] = yield [request]
    return ClaimScore(aligned, entailment, contradiction)


def _combine_scores(
    primary: ClaimScore,
    secondary: ClaimScore,
    secondary_model: Model,
    combine: Callable[[float, float], float],
) -> ClaimScore:
    return ClaimScore(
        primary.aligned,
        combine(primary.score, secondary.score),
        max(primary.contradiction_probability, secondary.contradiction_probability),
        secondary_model,
    )


def _to_log_odds(probability: float) -> float:
    clipped = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(clipped / (1 - clipped))
