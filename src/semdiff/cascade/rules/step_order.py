"""Finds swapped steps. Each claim is still entailed then, so no other check detects them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from semdiff.cascade.alignment.aligned_pair import AlignedPair
from semdiff.cascade.pair import Direction, TextPair, order_excerpts
from semdiff.decisions import Difference
from semdiff.inference.jobs import InferenceJob, InferenceRequest, request_scores
from semdiff.text.steps import Step, extract_steps, remove_discourse_marker

_MAX_EMBEDDED_STEPS = 200  # in a longer text, only the changed blocks are embedded
_MAX_PROSE_DISTANCE = 4  # sentences; a more distant match in prose is a remark on the step


class StepSwap(NamedTuple):
    """Two consecutive steps whose matches in the other text are in reverse order."""

    direction: Direction
    first: Step
    second: Step
    first_match: Step
    second_match: Step
    score: float = 1.0
    """The similarity of the steps in order, minus their similarity when swapped."""

    def to_difference(self, pair: TextPair, layer: str, **evidence: Any) -> Difference:
        source_text, target_text = (
            "\n".join(dict.fromkeys(step.claim.text for step in steps))
            for steps in ((self.first, self.second), (self.second_match, self.first_match))
        )
        return pair.reject(
            layer,
            "steps are in another order",
            kind="reordered",
            excerpts=order_excerpts(self.direction, source_text, target_text),
            **evidence,
        )


def find_exact_order_change(pair: TextPair, layer: str) -> Difference | None:
    """Detect identically worded steps that are reordered."""
    expected_steps, actual_steps = _extract_both_steps(pair)
    expected_groups, actual_groups = map(_group_by_wording, (expected_steps, actual_steps))
    # A step that recurs, such as "stir well", can only be matched if its count is the same.
    matches = {
        step: match
        for wording, steps in expected_groups.items()
        if len(actual_groups.get(wording, ())) == len(steps)
        for step, match in zip(steps, actual_groups[wording], strict=True)
    }
    swap = next(_find_swaps(pair, expected_steps, actual_steps, matches), None)
    return swap.to_difference(pair, layer) if swap else None


def find_strongest_swap(pair: AlignedPair) -> InferenceJob[StepSwap | None]:
    """Match reworded steps by their embeddings, and return the swap with the lowest score."""
    changed_blocks = {claim.block for side in pair.sides for claim in side.changed_claims}
    expected_steps, actual_steps = (
        [
            step
            for step in steps
            if not step.claim.is_code
            and (len(steps) <= _MAX_EMBEDDED_STEPS or step.claim.block in changed_blocks)
        ]
        for steps in _extract_both_steps(pair)
    )
    ordered_steps = [step for step in expected_steps + actual_steps if step.sequence_id is not None]
    has_changed_step = any(step.claim.block in changed_blocks for step in ordered_steps)
    if min(len(expected_steps), len(actual_steps)) < 2 or not has_changed_step:
        return None
    # Only numbers fix an order against a text that states none.
    is_numbered = any(step.is_numbered for step in ordered_steps)
    if not (is_numbered or (_has_sequence(expected_steps) and _has_sequence(actual_steps))):
        return None
    actual_texts = [step.text for step in actual_steps]
    rows = yield from request_scores(
        InferenceRequest("cosine", pair.models.embedder, (step.text, *actual_texts))
        for step in expected_steps
    )
    similarities = {
        step: dict(zip(actual_steps, row, strict=True))
        for step, row in zip(expected_steps, rows, strict=True)
    }
    swaps = _find_swaps(pair, expected_steps, actual_steps, _match_mutually_nearest(similarities))
    return min(
        (swap._replace(score=_score_swap(swap, similarities)) for swap in swaps),
        key=lambda swap: swap.score,
        default=None,
    )


def _match_mutually_nearest(similarities: Mapping[Step, Mapping[Step, float]]) -> dict[Step, Step]:
    matches = {}
    for actual in next(iter(similarities.values())):
        expected = max(similarities, key=lambda step: similarities[step][actual])
        if similarities[expected][actual] == max(similarities[expected].values()):
            matches[expected] = actual
    return matches


def _score_swap(swap: StepSwap, similarities: Mapping[Step, Mapping[Step, float]]) -> float:
    def get_similarity(source: Step, target: Step) -> float:
        expected, actual = (source, target) if swap.direction.is_forward else (target, source)
        return similarities[expected][actual]

    swapped = min(
        get_similarity(swap.first, swap.first_match), get_similarity(swap.second, swap.second_match)
    )
    in_order = max(
        get_similarity(swap.first, swap.second_match), get_similarity(swap.second, swap.first_match)
    )
    return round(in_order - swapped, 4)


def _has_sequence(steps: Sequence[Step]) -> bool:
    """Return whether two of `steps` belong to one sequence."""
    sequence_ids = [step.sequence_id for step in steps if step.sequence_id is not None]
    return len(set(sequence_ids)) < len(sequence_ids)


def _extract_both_steps(pair: TextPair) -> list[list[Step]]:
    return [extract_steps(side.claims, pair.language) for side in pair.sides]


def _group_by_wording(steps: Sequence[Step]) -> dict[str, list[Step]]:
    groups = defaultdict(list)
    for step in steps:
        wording = remove_discourse_marker(step.text).lower().removesuffix(" first")
        groups[wording.strip(" .,;!。")].append(step)
    return groups


def _find_swaps(
    pair: TextPair,
    expected_steps: list[Step],
    actual_steps: list[Step],
    matches: Mapping[Step, Step],
) -> Iterator[StepSwap]:
    """Yield the swaps in both directions. `matches` maps expected steps to actual ones."""
    indices = {
        step: index for steps in (expected_steps, actual_steps) for index, step in enumerate(steps)
    }
    matches = {**matches, **{actual: expected for expected, actual in matches.items()}}
    for direction, steps in ((pair.forward, expected_steps), (pair.backward, actual_steps)):
        sequences: defaultdict[Hashable, list[Step]] = defaultdict(list)
        for step in steps:
            if step.sequence_id is not None and step in matches:
                sequences[step.sequence_id].append(step)
        for sequence in sequences.values():
            for first, second in pairwise(sequence):
                if indices[matches[first]] > indices[matches[second]]:
                    swap = StepSwap(direction, first, second, matches[first], matches[second])
                    if _is_ordered_by_numbers(swap) or _is_ordered_by_words(swap):
                        yield swap


def _is_ordered_by_numbers(swap: StepSwap) -> bool:
    """List numbers fix an order even against prose, but not within one list item."""
    if not swap.first.is_numbered or swap.first.claim.block.step == swap.second.claim.block.step:
        return False
    if swap.first_match.is_numbered or swap.second_match.is_numbered:
        return swap.first_match.is_numbered and swap.second_match.is_numbered
    return abs(swap.first_match.claim.index - swap.second_match.claim.index) <= _MAX_PROSE_DISTANCE


def _is_ordered_by_words(swap: StepSwap) -> bool:
    return (
        swap.first_match.sequence_id is not None
        and swap.first_match.sequence_id == swap.second_match.sequence_id
        and swap.first.rank != swap.second.rank
        and swap.first_match.rank != swap.second_match.rank
    )
