"""Exact rules for changes that NLI does not detect: hedges, transposed phrases and gender.

They need aligned claims, so they run after NLI has passed a field.
"""

from semdiff.cascade.alignment.aligned_pair import AlignedPair
from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import order_excerpts
from semdiff.decisions import Difference
from semdiff.text.function_words import find_gender_change
from semdiff.text.hedges import find_unmatched_hedge
from semdiff.text.language import ENGLISH
from semdiff.text.transpositions import find_transposed_phrases


def find_post_nli_differences(pair: AlignedPair) -> list[Difference]:
    if pair.language != ENGLISH:
        return []
    nearest_by_claim = {aligned.claim: aligned.nearest for aligned in pair.aligned_claims}
    differences = []
    for aligned in pair.aligned_claims:
        if aligned.nearest is None:
            continue
        texts = aligned.claim.text, aligned.nearest.text
        is_mutual = nearest_by_claim.get(aligned.nearest) is aligned.claim
        is_checked = is_mutual or pair.requires(aligned.direction)
        reason = None
        if is_checked and (hedge := find_unmatched_hedge(texts[0], aligned.covering_premise)):
            reason = f'only one text hedges a claim, with "{hedge}"'
        elif is_mutual and aligned.direction.is_forward:
            if phrases := find_transposed_phrases(*texts):
                reason = f'"{phrases[0]}" and "{phrases[1]}" traded places'
            elif pronouns := find_gender_change(*texts, pair.expected.text, pair.actual.text):
                reason = f'"{pronouns[0]}" became "{pronouns[1]}"'
        if reason:
            excerpts = order_excerpts(aligned.direction, *texts)
            differences.append(pair.reject(STRUCTURAL, reason, excerpts=excerpts))
    return differences
