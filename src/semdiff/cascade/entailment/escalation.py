"""Selects the English claims to rescore with the secondary NLI model, although they passed.

The primary model is often confident and wrong about operators and about word order.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from semdiff.cascade.alignment.aligned_pair import AlignedClaim
from semdiff.cascade.models import ModelConfig
from semdiff.text.stems import list_stems

# Quantifiers, conditionals, modals and sequence words: closed classes that can reverse a claim.
_OPERATOR = re.compile(
    r"\b(?:only|all|every|most|some|few|if|unless|whether|except|must|should|may|before|after)\b"
)
_OPERATOR_THRESHOLD = 0.998
_WORD_ORDER_THRESHOLD = 0.99
_MAX_LENGTH_RATIO = 1.5


def select_escalations(
    claims: Sequence[AlignedClaim], models: ModelConfig
) -> list[tuple[AlignedClaim, float]]:
    """Return each such claim, with the primary score below which it is rescored."""
    if models.secondary_nli is None:
        return []
    return [
        (aligned, threshold)
        for aligned in claims
        if (threshold := _get_escalation_threshold(aligned))
    ]


def _get_escalation_threshold(aligned: AlignedClaim) -> float | None:
    if aligned.nearest is None:
        return None
    claim_text, nearest_text = aligned.claim.text, aligned.nearest.text
    unmatched = _extract_operators(claim_text) - _extract_operators(aligned.premises[0])
    # In a much longer sentence, an operator may belong to a clause that is not this claim's.
    if len(nearest_text) < _MAX_LENGTH_RATIO * len(claim_text):
        unmatched |= _extract_operators(nearest_text) - _extract_operators(aligned.hypothesis)
    if unmatched:
        return _OPERATOR_THRESHOLD
    return _WORD_ORDER_THRESHOLD if _has_reordered_words(claim_text, nearest_text) else None


def _extract_operators(text: str) -> set[str]:
    return set(_OPERATOR.findall(text.lower()))


def _has_reordered_words(source_text: str, target_text: str) -> bool:
    """Return whether shared words are in a different order, as in a passive or a role swap."""
    source_stems, target_stems = list_stems(source_text), list_stems(target_text)
    target_indices = [
        target_stems.index(stem)
        for stem in source_stems
        if source_stems.count(stem) == target_stems.count(stem) == 1
    ]
    return any(first > second for first, second in pairwise(target_indices))
