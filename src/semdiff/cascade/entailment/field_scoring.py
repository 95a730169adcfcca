"""Scores the entailment of a field's claims, with no more model calls than the caller needs."""

from collections.abc import Sequence
from itertools import batched

from semdiff.cascade.alignment.aligned_pair import AlignedClaim, ClaimScore, get_min_score
from semdiff.cascade.entailment.claim_scoring import (
    is_uncertain,
    score_claim,
    score_with_primary_model,
)
from semdiff.cascade.entailment.escalation import select_escalations
from semdiff.cascade.models import ModelConfig
from semdiff.cascade.pair import MAX_DIFFERENCES
from semdiff.inference.jobs import InferenceJob, gather_jobs

_CLAIM_BATCH_SIZE = 8
_MIN_FITTED_THRESHOLD = 0.01


def score_until_limit(
    claims: Sequence[AlignedClaim], models: ModelConfig, threshold: float
) -> InferenceJob[list[ClaimScore]]:
    """Score `claims` until more of them are below `threshold` than a verdict reports."""
    scores: list[ClaimScore] = []
    for batch in batched(claims, _CLAIM_BATCH_SIZE, strict=False):
        primary_scores = yield from gather_jobs(
            score_with_primary_model(aligned, models, threshold) for aligned in batch
        )
        scores += [score for score in primary_scores if not is_uncertain(score, models)]
        for score in primary_scores:
            if not is_uncertain(score, models):
                continue
            failures = (failure.aligned for failure in scores if failure.score < threshold)
            # Mutually nearest claims are one difference, which either failure establishes.
            if not any(_are_mutually_nearest(failure, score.aligned) for failure in failures):
                score = yield from score_claim(score.aligned, models, pass_threshold=threshold)
            scores.append(score)
        # One change can fail in both directions.
        if sum(score.score < threshold for score in scores) > 2 * MAX_DIFFERENCES:
            break
    return scores + (yield from _score_escalations(claims, scores, models, threshold))


def score_until_failure(
    claims: Sequence[AlignedClaim], models: ModelConfig, threshold: float
) -> InferenceJob[list[ClaimScore]]:
    """Give the verdict of `score_until_limit` at less cost, by scoring uncertain claims last."""
    scores: list[ClaimScore] = []
    uncertain: list[ClaimScore] = []
    for aligned in claims:
        score = yield from score_with_primary_model(aligned, models, threshold)
        if is_uncertain(score, models):
            uncertain.append(score)
            continue
        scores.append(score)
        if score.score < threshold:
            return scores
    for primary in sorted(uncertain, key=lambda score: score.score):
        scores.append((yield from score_claim(primary.aligned, models, pass_threshold=threshold)))
        if scores[-1].score < threshold:
            break
    return scores + (yield from _score_escalations(claims, scores, models, threshold))


def score_lowest_claim(
    claims: Sequence[AlignedClaim], models: ModelConfig
) -> InferenceJob[list[ClaimScore]]:
    """Return scores whose minimum is the field's score for any threshold. Calibration needs it."""
    scores: list[ClaimScore] = []
    first_premise_scores = yield from gather_jobs(
        score_claim(aligned, models, pass_threshold=0.0) for aligned in claims
    )
    for first in sorted(first_premise_scores, key=lambda score: score.score):
        # Further premises only raise a score, so any other claim cannot be the lowest.
        if first.score < (minimum := get_min_score(scores)):
            scores.append((yield from score_claim(first.aligned, models, pass_threshold=minimum)))
    if get_min_score(scores) >= _MIN_FITTED_THRESHOLD:
        for aligned, escalation_threshold in select_escalations(claims, models):
            job = score_claim(
                aligned,
                models,
                pass_threshold=get_min_score(scores),
                escalation_threshold=escalation_threshold,
            )
            scores.append((yield from job))
    return scores


def _score_escalations(
    claims: Sequence[AlignedClaim],
    scores: Sequence[ClaimScore],
    models: ModelConfig,
    threshold: float,
) -> InferenceJob[list[ClaimScore]]:
    if get_min_score(scores) < threshold:  # the field fails already
        return []
    return (
        yield from gather_jobs(
            score_claim(aligned, models, pass_threshold=threshold, escalation_threshold=escalation)
            for aligned, escalation in select_escalations(claims, models)
        )
    )


def _are_mutually_nearest(first: AlignedClaim, second: AlignedClaim) -> bool:
    return first.nearest is second.claim and second.nearest is first.claim
