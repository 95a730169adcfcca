"""Finds answers that moved between the numbers of a list, as from "1. Yes" to "1. No"."""

from collections import Counter
from collections.abc import Hashable, Iterator

from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import Side, TextPair
from semdiff.decisions import Difference
from semdiff.text.claims import Claim


def find_renumbered_items(pair: TextPair) -> Iterator[Difference]:
    """Yield each number that has an item which the other text has under a different number."""
    expected_items, actual_items = map(_index_items, pair.sides)
    if not pair.required_directions or expected_items.keys() != actual_items.keys():
        return  # an inserted item shifts the numbers after it
    expected_wordings, actual_wordings = (
        set(map(Claim.get_wording_key, items.values())) for items in (expected_items, actual_items)
    )
    for key, expected in expected_items.items():
        actual = actual_items[key]
        wordings = {expected.get_wording_key(), actual.get_wording_key()}
        if len(wordings) == 2 and wordings <= expected_wordings & actual_wordings:
            yield pair.reject(
                STRUCTURAL,
                f"item {expected.block.number} changed",
                kind="reordered",
                excerpts=(expected.text, actual.text),
            )


def _index_items(side: Side) -> dict[Hashable, Claim]:
    """Return the first claim of each numbered item, by its context, number and occurrence."""
    first_claims = {claim.block: claim for claim in reversed(side.claims)}
    items: dict[Hashable, Claim] = {}
    counts: Counter[Hashable] = Counter()
    for claim in reversed(first_claims.values()):
        if claim.block.number is not None:
            key = (
                claim.block.number,
                *map(Claim.get_wording_key, claim.ancestors[1:] or claim.ancestors),
            )
            counts[key] += 1
            items[key, counts[key]] = claim
    return items
