"""Detects a hedge in only one of two texts. NLI models predict that "might" entails "will"."""

import re

from rapidfuzz import fuzz

_HEDGE = re.compile(r"\b(?:might|may|[Mm]aybe|[Pp]erhaps|[Pp]ossibly)\b")
# Expressions of possibility, permission or uncertainty. A broader list means fewer false positives.
_POSSIBILITY = re.compile(
    r"\b(?:might|(?-i:may)|maybe|perhaps|can|cannot|could|would|(?:im)?possib\w+|probab\w+"
    r"|potential\w*"
    r"|(?:un)?likely|(?:un)?able|allow\w*|permi\w+|let|lets|entitled|eligible|free to|welcome"
    r"|option\w*|chance|risk|sometimes|occasional\w*|seems?|appears?|suggest\w*|consider|expect\w*"
    r"|(?:un)?certain|(?:un)?sure|(?:un)?clear|okay|ok|fine|right to|up to|try)\b|\w'd\b",
    re.IGNORECASE,
)
_PROHIBITION = re.compile(r"\bmay (?:not|never|only)\b|\bno\b[^,;]{0,40}\bmay\b", re.IGNORECASE)
_PERMISSIVE_MAY = re.compile(r"\bmay (?!be\b|have\b|need\b)")
_DEFINITE_MODAL = re.compile(r"\b(?:must|will|shall|(?:have|has) to)\b")
_MIN_COPY_SIMILARITY = 80  # percent


def find_unmatched_hedge(claim: str, related_text: str) -> str | None:
    """Return the hedge word in `claim`, unless `related_text` also expresses a possibility."""
    hedge = _HEDGE.search(claim)
    # A paraphrase can express permission in many ways, so the NLI model decides "you may park".
    is_reworded = hedge and fuzz.partial_ratio(claim, related_text) < _MIN_COPY_SIMILARITY
    if is_reworded and (_DEFINITE_MODAL.search(claim) or not _DEFINITE_MODAL.search(related_text)):
        hedge = _HEDGE.search(_PERMISSIVE_MAY.sub("", claim))
    if hedge and not _PROHIBITION.search(claim) and not _POSSIBILITY.search(related_text):
        return hedge[0]
    return None
