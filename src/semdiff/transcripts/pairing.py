"""Pairing of the candidate's tool calls with the baseline's."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

from semdiff.inference.jobs import InferenceJob, gather_jobs
from semdiff.messages.turns import ToolCall, Turn
from semdiff.transcripts.turn_comparator import TurnComparator, build_arguments_document
from semdiff.verdict import Verdict

# Among the changed calls to one tool, the number of candidates on either side of the diagonal.
_SEARCH_RADIUS = 10


@dataclass(frozen=True, eq=False)
class IndexedToolCall:
    """A tool call with its position. Instances are compared and hashed by identity."""

    call: ToolCall
    turn: Turn
    step_index: int
    """The index of `turn` among the turns that have calls."""
    call_index: int
    key: int
    """Equal for calls that are identical under the policy."""


class CallPair(NamedTuple):
    """Two calls to the same tool, with the verdict on their arguments."""

    expected: IndexedToolCall
    actual: IndexedToolCall
    verdict: Verdict

    @property
    def step_indices(self) -> tuple[int, int]:
        return self.expected.step_index, self.actual.step_index


class CallPairing(NamedTuple):
    """The pairs in the baseline's order, and the unpaired calls of either side."""

    pairs: list[CallPair]
    dropped: list[IndexedToolCall]
    added: list[IndexedToolCall]


def pair_calls(
    expected_turns: Sequence[Turn], actual_turns: Sequence[Turn], comparator: TurnComparator
) -> InferenceJob[CallPairing]:
    """Pair identical calls in aligned steps, then in any step, then similar calls to each tool."""
    keys: defaultdict[object, int] = defaultdict(count().__next__)

    def index_calls(turns: Sequence[Turn]) -> list[list[IndexedToolCall]]:
        return [
            [
                IndexedToolCall(
                    call, turn, step_index, call_index, keys[comparator.compute_fingerprint(call)]
                )
                for call_index, call in enumerate(turn.calls)
            ]
            for step_index, turn in enumerate(turn for turn in turns if turn.calls)
        ]

    expected_steps, actual_steps = index_calls(expected_turns), index_calls(actual_turns)
    expected = list(chain.from_iterable(expected_steps))
    actual = list(chain.from_iterable(actual_steps))
    pairs = list(_pair_within_aligned_steps(expected_steps, actual_steps))
    pairs += _pair_identical_calls(*_find_unpaired_calls(expected, actual, pairs))
    expected_by_tool, actual_by_tool = map(
        _group_by_tool, _find_unpaired_calls(expected, actual, pairs)
    )
    pairs_by_tool = yield from gather_jobs(
        _pair_similar_calls(calls, actual_by_tool[name], comparator)
        for name, calls in expected_by_tool.items()
    )
    pairs += chain.from_iterable(pairs_by_tool)
    pairs.sort(key=lambda pair: (pair.expected.step_index, pair.expected.call_index))
    return CallPairing(pairs, *_find_unpaired_calls(expected, actual, pairs))


def find_aligned_steps(pairs: Sequence[CallPair]) -> set[tuple[int, int]]:
    """Return the `step_indices` that map steps one to one and preserve their order.

    A pair with any other `step_indices` is a call that moved to a different step.
    """
    from rapidfuzz.distance import LCSseq  # lazy, because every command imports this module

    actual_by_expected: dict[int, int] = {}
    mapped_actual_indices: set[int] = set()
    pair_counts = Counter(pair.step_indices for pair in pairs)
    for (expected_index, actual_index), _ in pair_counts.most_common():
        if expected_index not in actual_by_expected and actual_index not in mapped_actual_indices:
            actual_by_expected[expected_index] = actual_index
            mapped_actual_indices.add(actual_index)
    step_pairs = sorted(actual_by_expected.items())
    actual_order = [actual_index for _, actual_index in step_pairs]
    # The longest common subsequence with the sorted list is the longest increasing subsequence.
    blocks = LCSseq.editops(actual_order, sorted(actual_order)).as_matching_blocks()
    return {indices for block in blocks for indices in step_pairs[block.a : block.a + block.size]}


def _pair_within_aligned_steps(
    expected_steps: list[list[IndexedToolCall]], actual_steps: list[list[IndexedToolCall]]
) -> Iterator[CallPair]:
    """Align the steps by edit distance, and pair the identical calls of aligned steps."""
    from rapidfuzz.distance import Levenshtein

    expected_hashes, actual_hashes = (
        [hash(tuple(sorted(indexed.key for indexed in step))) for step in steps]
        for steps in (expected_steps, actual_steps)
    )
    for opcode in Levenshtein.opcodes(expected_hashes, actual_hashes):
        expected_block = expected_steps[opcode.src_start : opcode.src_end]
        actual_block = actual_steps[opcode.dest_start : opcode.dest_end]
        for expected, actual in zip(expected_block, actual_block, strict=False):
            yield from _pair_identical_calls(expected, actual)


def _pair_identical_calls(
    expected: list[IndexedToolCall], actual: list[IndexedToolCall]
) -> list[CallPair]:
    actual_by_key: defaultdict[int, deque[IndexedToolCall]] = defaultdict(deque)
    for indexed in actual:
        actual_by_key[indexed.key].append(indexed)
    return [
        CallPair(indexed, actual_by_key[indexed.key].popleft(), Verdict())
        for indexed in expected
        if actual_by_key[indexed.key]
    ]


def _pair_similar_calls(
    expected: list[IndexedToolCall], actual: list[IndexedToolCall], comparator: TurnComparator
) -> InferenceJob[list[CallPair]]:
    """Pair the calls that pass at equal indices, then the others by fewest differences."""
    positional_pairs = yield from gather_jobs(
        _compare_arguments(expected_call, actual_call, comparator)
        for expected_call, actual_call in zip(expected, actual, strict=False)
    )
    pairs = [pair for pair in positional_pairs if pair.verdict.ok]
    expected, actual = _find_unpaired_calls(expected, actual, pairs)
    candidates = yield from gather_jobs(
        _compare_arguments(expected[row], actual[column], comparator)
        for row, column in _list_diagonal_band(len(expected), len(actual))
    )
    paired_calls: set[IndexedToolCall] = set()
    for pair in sorted(candidates, key=lambda pair: len(pair.verdict.differences)):
        if pair.expected not in paired_calls and pair.actual not in paired_calls:
            pairs.append(pair)
            paired_calls.update((pair.expected, pair.actual))
    return pairs


def _list_diagonal_band(row_count: int, column_count: int) -> list[tuple[int, int]]:
    """Return the cells within `_SEARCH_RADIUS` of the diagonal, sorted by `abs(row - column)`."""
    cells: list[tuple[int, int]] = []
    for row in range(row_count):
        center = row * column_count // row_count
        start, end = max(center - _SEARCH_RADIUS, 0), min(center + _SEARCH_RADIUS + 1, column_count)
        cells += ((row, column) for column in range(start, end))
    return sorted(cells, key=lambda cell: abs(cell[0] - cell[1]))


def _compare_arguments(
    expected: IndexedToolCall, actual: IndexedToolCall, comparator: TurnComparator
) -> InferenceJob[CallPair]:
    verdict = yield from comparator.compare_tool_data(
        build_arguments_document(expected.call), build_arguments_document(actual.call)
    )
    return CallPair(expected, actual, verdict)


def _group_by_tool(calls: list[IndexedToolCall]) -> defaultdict[str, list[IndexedToolCall]]:
    calls_by_tool = defaultdict(list)
    for indexed in calls:
        calls_by_tool[indexed.call.name].append(indexed)
    return calls_by_tool


def _find_unpaired_calls(
    expected: list[IndexedToolCall], actual: list[IndexedToolCall], pairs: list[CallPair]
) -> tuple[list[IndexedToolCall], list[IndexedToolCall]]:
    paired_calls = {indexed for pair in pairs for indexed in (pair.expected, pair.actual)}
    return (
        [indexed for indexed in expected if indexed not in paired_calls],
        [indexed for indexed in actual if indexed not in paired_calls],
    )
