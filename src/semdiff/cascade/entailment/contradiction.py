"""Scores whether the expected text contradicts the claims of the actual one."""

from semdiff.cascade.alignment.aligned_pair import (
    MIN_SAME_SUBJECT_SIMILARITY,
    AlignedClaim,
    AlignedPair,
    ClaimScore,
)
from semdiff.inference.jobs import (
    InferenceJob,
    InferenceRequest,
    Model,
    gather_jobs,
    request_scores,
)


def score_consistency(pair: AlignedPair) -> InferenceJob[list[ClaimScore]]:
    """Return, for each changed actual claim, one minus its contradiction probability."""
    return gather_jobs(
        _score_claim_consistency(aligned, pair.models.nli)
        for aligned in pair.aligned_claims
        if not aligned.direction.is_forward and aligned.premises and not _is_new_item(aligned)
    )


def _score_claim_consistency(aligned: AlignedClaim, model: Model) -> InferenceJob[ClaimScore]:
    hypotheses = [aligned.hypothesis]
    # A hypothesis that includes the sentence which it retracts partly agrees with the premise.
    if aligned.claim.antecedent:
        hypotheses.append(aligned.claim.text)
    results = yield from request_scores(
        InferenceRequest("entailment", model, (aligned.covering_premise, hypothesis))
        for hypothesis in hypotheses
    )
    probability = max(contradiction for _, contradiction in results)
    # Whatever the threshold, a failure of this score is reported as a contradiction.
    return ClaimScore(aligned, round(1 - probability, 4), contradiction_probability=1.0)


def _is_new_item(aligned: AlignedClaim) -> bool:
    """Detect an item added to a list. NLI takes a list as complete, and so as contradicting it."""
    claim, nearest = aligned.claim, aligned.nearest
    if not (nearest and claim.block.is_item and nearest.block.is_item and not claim.entities):
        return False
    claim_headings, nearest_headings = (
        [ancestor.template for ancestor in item.ancestors] for item in (claim, nearest)
    )
    return claim_headings == nearest_headings and aligned.similarity < MIN_SAME_SUBJECT_SIMILARITY
