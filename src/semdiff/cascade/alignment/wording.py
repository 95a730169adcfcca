"""Matches claims by their wording, with no model. Each claim matches at most one other."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence

from rapidfuzz import fuzz, process

from semdiff.cascade.alignment.position import find_displaced_claims
from semdiff.cascade.pair import Direction, Side, TextPair
from semdiff.text.claims import Claim

_MAX_ANTECEDENTS = 3


def remove_shared_claims(pair: TextPair, *, by_value: bool) -> TextPair:
    """Return `pair` without the changed claims that both texts have in the same context.

    With `by_value`, entities match by value, so "two weeks" matches "14 days".
    """
    if _list_words(pair.expected) == _list_words(pair.actual):
        return pair.with_changed_claims([], [])
    # A text that is all in lower case does not distinguish "Polish" from "polish".
    is_cased = not any(side.text.islower() for side in pair.sides)

    def compute_key(claim: Claim) -> Hashable:
        return (
            claim.get_wording_key(by_value=by_value),
            claim.capitalized_indices if is_cased else (),
            claim.block.is_quote,
            compute_context_key(claim, by_value=by_value),
        )

    matches = _match_in_order(pair.expected.claims, pair.actual.claims, compute_key)
    matched = {*matches, *matches.values()}
    # A claim whose antecedent changed is scored again, but still marks a position for the others.
    expected_dependents, actual_dependents = (
        [claim for claim in side.claims if claim.antecedent and claim not in matched]
        for side in pair.sides
    )
    matches |= _match_in_order(expected_dependents, actual_dependents, Claim.get_wording_key)
    matched -= find_displaced_claims(pair, matches)
    return pair.with_changed_claims(
        *([claim for claim in side.changed_claims if claim not in matched] for side in pair.sides)
    )


def compute_context_key(
    claim: Claim, *, by_value: bool = True, depth: int = _MAX_ANTECEDENTS
) -> tuple[Hashable, ...]:
    """Return the wording of the ancestors and antecedents of `claim`, or () if it has none.

    `depth` limits the chain of antecedents.
    """
    antecedents: list[Claim] = []
    member = claim
    while member.antecedent and len(antecedents) < depth:
        antecedents.append(member := member.antecedent)
    context = [related for parent in claim.ancestors for related in (parent.antecedent, parent)]
    return tuple(
        related.get_wording_key(by_value=by_value) for related in context + antecedents if related
    )


def find_misplaced_copies(direction: Direction) -> Mapping[Claim, set[Claim]]:
    """Return the copies of each changed claim that belong to another question, label or heading.

    Both contexts occur in both texts, so a copy is no evidence for the claim.
    """
    source_contexts, target_contexts = (
        {claim: compute_context_key(claim, depth=1) for claim in side.claims}
        for side in (direction.source, direction.target)
    )
    shared_contexts = {*source_contexts.values()} & {*target_contexts.values()} - {()}
    copies: defaultdict[Hashable, set[Claim]] = defaultdict(set)
    for claim, context in target_contexts.items():
        if context in shared_contexts:
            copies[claim.get_wording_key()].add(claim)
    return {
        claim: {
            copy
            for copy in copies[claim.get_wording_key()]
            if target_contexts[copy] != source_contexts[claim]
        }
        for claim in direction.source.changed_claims
        if source_contexts[claim] in shared_contexts
    }


def find_nearest_claims(claim: Claim, candidates: Sequence[Claim], *, limit: int) -> list[Claim]:
    """Return up to `limit` candidates, the one whose wording is closest to `claim` first."""
    texts = [candidate.text for candidate in candidates]
    matches = process.extract(claim.text, texts, scorer=fuzz.ratio, limit=limit)
    return [candidates[index] for _, _, index in matches]


def _match_in_order(
    expected: Sequence[Claim], actual: Sequence[Claim], get_key: Callable[[Claim], Hashable]
) -> dict[Claim, Claim]:
    """Match the n-th expected claim that has a key to the n-th actual claim that has it."""
    candidates: defaultdict[Hashable, deque[Claim]] = defaultdict(deque)
    for claim in actual:
        candidates[get_key(claim)].append(claim)
    return {
        claim: queue.popleft() for claim in expected if (queue := candidates.get(get_key(claim)))
    }


def _list_words(side: Side) -> list[str]:
    """Return the words of a prose text, whose line breaks carry no meaning, or else the text."""
    if any(
        claim.block.is_item
        or claim.block.role != "prose"
        or claim.is_parent
        or claim.block.is_quote
        for claim in side.claims
    ):
        return [side.text]
    return [word for claim in side.claims for word in claim.text.split()]
