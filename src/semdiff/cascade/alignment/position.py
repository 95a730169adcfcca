"""Decides whether a claim that moved still says the same, which requires that it stands alone."""

import re
from collections.abc import Iterable, Mapping

from semdiff.cascade.pair import TextPair
from semdiff.text.antecedents import has_back_reference
from semdiff.text.claims import Claim
from semdiff.text.language import ENGLISH
from semdiff.text.stems import extract_stems
from semdiff.text.steps import has_sequence_word, is_imperative

_MIN_SENTENCE_WORDS = 3
_POSITION_WORD = re.compile(
    r"\b(?:former|latter|(?:the|listed|comes?) (?:first|second|last|top|bottom)|in order)\b",
    re.IGNORECASE,
)


def find_displaced_claims(pair: TextPair, matches: Mapping[Claim, Claim]) -> set[Claim]:
    """Return the claims of both texts that moved and do not stand alone.

    If two of them exchanged their subjects, each gets its subject as its antecedent.

    Args:
        pair: The two texts. If one refers to a position, as in "the first", no claim stands alone.
        matches: Maps expected claims to the actual claims with the same wording.
    """
    inverse = {actual: expected for expected, actual in matches.items()}
    predecessors = _find_predecessors(matches) | _find_predecessors(inverse)
    # Each moved claim's old and new predecessor, both as claims of the expected text.
    moves: dict[Claim, tuple[Claim | None, Claim | None]] = {}
    for expected, actual in matches.items():
        old, new = predecessors[expected], predecessors[actual]
        if (new := new and inverse[new]) is not old:
            moves[expected] = old, new
    all_moves = set(moves.values())
    is_order_free = moves and not any(_POSITION_WORD.search(side.text) for side in pair.sides)
    displaced: set[Claim] = set()
    for claim, (old, new) in moves.items():
        match = matches[claim]
        if is_order_free and all(
            _stands_alone(copy, old, new, pair.language) for copy in (claim, match)
        ):
            continue
        displaced |= {claim, match}
        if old and new and (new, old) in all_moves and _are_rival_subjects(old, new):
            claim.antecedent, match.antecedent = old, matches[new]
    # A parent is compared only as part of its children.
    children = (
        claim for claim in (*matches, *inverse) if not displaced.isdisjoint(claim.ancestors)
    )
    return displaced.union(children)


def _find_predecessors(claims: Iterable[Claim]) -> dict[Claim, Claim | None]:
    """Map each claim to the nearest earlier one among `claims` that has the same parent."""
    predecessors = {}
    last_children: dict[Claim | None, Claim] = {}
    for claim in sorted(claims, key=lambda claim: claim.index):
        predecessors[claim] = last_children.get(claim.parent)
        last_children[claim.parent] = claim
    return predecessors


def _stands_alone(claim: Claim, old: Claim | None, new: Claim | None, language: str) -> bool:
    """Return whether `claim` has the same meaning after the claim `old` as after `new`."""
    if claim.antecedent:  # it is compared together with its antecedent
        return True
    if claim.block.number is not None or has_sequence_word(claim.text):
        return False
    neighbours = [neighbour for neighbour in (old, new) if neighbour]
    if claim.is_parent or claim.block.role == "heading":
        return claim.is_parent
    if any(neighbour.is_question for neighbour in neighbours):
        return claim.is_question and claim.block.is_item
    if claim.block.is_item:
        return not (has_back_reference(claim.text) or is_imperative(claim.text))
    if ": " in claim.text and all(": " in neighbour.text for neighbour in neighbours):
        return True  # a labelled field
    # A sentence that starts one of the texts needs no earlier one, unless they share a subject.
    return (
        language == ENGLISH
        and len(neighbours) == 1
        and len(claim.text.split()) >= _MIN_SENTENCE_WORDS
        and claim.text.endswith(".")
        and extract_stems(claim.text).isdisjoint(extract_stems(neighbours[0].text))
    )


def _are_rival_subjects(first: Claim, second: Claim) -> bool:
    """Detect two questions, two titles, or parallel sentences: "Ann applied" and "Bob applied"."""
    is_sentence = (claim.text.endswith((".", "。", "!")) for claim in (first, second))
    return not any(is_sentence) or not extract_stems(first.text).isdisjoint(
        extract_stems(second.text)
    )
