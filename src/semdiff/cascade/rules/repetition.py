"""Finds repeated claims and generation loops. A copy is entailed, so NLI cannot detect them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from semdiff.cascade.alignment.wording import compute_context_key
from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import Direction, Side, TextPair, order_excerpts
from semdiff.decisions import Difference
from semdiff.text.claims import Claim

_MIN_LOOP_COUNT = 5
_MIN_LOOP_LENGTH = 20  # characters
_MIN_LIST_LOOP_LENGTH = 80  # "true, true, true" may be data
_MIN_REPEATED_WORDS = 3  # a second "Thank you!" is style
# A phrase with a letter, which starts at a word or at a character of a script without spaces.
_REPEATED_PHRASE = re.compile(
    rf"(?:\b(?=[^\W\d_])|(?=[\u2e80-\ud7ff]))(.{{1,60}}?)\1{{{_MIN_LOOP_COUNT - 1},}}+"
)


def find_repetitions(pair: TextPair) -> Iterator[Difference]:
    for direction in (pair.backward, pair.forward):
        # No mode accepts a loop in the actual text.
        is_checked = pair.requires(direction) or not direction.is_forward
        if is_checked and direction.source.changed_claims:
            yield from _find_loops(pair, direction)
    for direction in pair.required_directions:
        if direction.source.changed_claims:
            yield from _find_surplus_copies(pair, direction)


def _find_loops(pair: TextPair, direction: Direction) -> Iterator[Difference]:
    source, target = direction.source, direction.target
    text, count = _find_longest_loop(source, source.changed_claims)
    if count >= _MIN_LOOP_COUNT and count > 2 * _find_longest_loop(target, target.claims)[1]:
        yield pair.reject(
            STRUCTURAL,
            f"one text is in a loop: it repeats this {count} times",
            kind=direction.unmatched_kind,
            excerpts=order_excerpts(direction, text),
        )


def _find_longest_loop(side: Side, claims: Sequence[Claim]) -> tuple[str, int]:
    """Return the most repeated sentence of `side` or phrase near `claims`, and its count."""
    blocks = dict.fromkeys(claim.block for claim in claims if not claim.is_code)
    loops = [
        (match[1].strip(), len(match[0]) // len(match[1]))
        for block in blocks
        for match in _REPEATED_PHRASE.finditer(f"{block.text} ")
        if len(match[0]) >= (_MIN_LIST_LOOP_LENGTH if "," in match[1] else _MIN_LOOP_LENGTH)
    ]
    # A numbered list of answers may have the same short one many times.
    loops += [
        (copies[0].text, len(copies))
        for copies in _group_copies(side, _compute_copy_key).values()
        if copies[0].block.number is None or _is_sentence(copies[0])
    ]
    return max(loops, key=lambda loop: loop[1], default=("", 1))


def _find_surplus_copies(pair: TextPair, direction: Direction) -> Iterator[Difference]:
    """Yield the claims that `source` repeats, unless `target` may have a copy in other words."""
    source, target = direction.source, direction.target
    if len(source.changed_claims) <= len(target.changed_claims):
        return
    source_wordings = {claim.get_wording_key() for claim in source.claims}
    is_reworded = any(claim.get_wording_key() not in source_wordings for claim in target.claims)
    get_key = partial(_compute_copy_key, depth=0) if is_reworded else Claim.get_wording_key
    source_groups, target_groups = _group_copies(source, get_key), _group_copies(target, get_key)
    if any(len(copies) > 1 and key not in source_groups for key, copies in target_groups.items()):
        return
    has_items = any(claim.block.is_item for claim in target.changed_claims)
    for key, copies in source_groups.items():
        claim, target_count = copies[0], len(target_groups.get(key, ()))
        if len(copies) <= max(1, target_count):
            continue
        if claim.is_code or not is_reworded:
            is_statement = claim.block.is_item or claim.explicit_entities or _is_sentence(claim)
            is_surplus = bool(target_count and is_statement) or _are_adjacent(copies)
        elif claim.block.is_item:  # prose may give a count, as in "two pizzas"
            is_field = any(copy.antecedent for copy in copies)
            is_surplus = bool(target_count or has_items) and not is_field
        else:
            is_surplus = _are_adjacent(copies)
        if is_surplus:
            yield pair.reject(
                STRUCTURAL,
                f"a repetition was {direction.unmatched_kind}",
                kind=direction.unmatched_kind,
                excerpts=order_excerpts(direction, claim.text),
            )


def _group_copies(side: Side, get_key: Callable[[Claim], Hashable]) -> dict[Hashable, list[Claim]]:
    groups = defaultdict(list)
    for claim in side.claims:
        if not claim.is_parent:
            groups[get_key(claim)].append(claim)
    return groups


def _compute_copy_key(claim: Claim, depth: int = 1) -> Hashable:
    """Return the wording and, except for code, the context with `depth` antecedents."""
    return claim.get_wording_key(), () if claim.is_code else compute_context_key(claim, depth=depth)


def _is_sentence(claim: Claim) -> bool:
    return claim.is_code or len(claim.text.split()) >= _MIN_REPEATED_WORDS


def _are_adjacent(claims: Sequence[Claim]) -> bool:
    return any(second.index == first.index + 1 for first, second in pairwise(claims))
