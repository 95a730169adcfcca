"""Comparison of paired tool calls and of their results."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from semdiff.decisions import ABSENT, TurnDifference
from semdiff.inference.jobs import InferenceJob, gather_jobs
from semdiff.io.json import format_json
from semdiff.io.jsonpath import format_path
from semdiff.transcripts.pairing import CallPair, CallPairing, find_aligned_steps
from semdiff.transcripts.turn_comparator import TurnComparator, build_result_document
from semdiff.transcripts.turn_location import TurnLocation, format_call_path


def find_call_differences(pairing: CallPairing, question: str | None) -> Iterator[TurnDifference]:
    """Yield the differences for changed, moved, reordered, dropped and added calls."""
    passing_pairs = [pair for pair in pairing.pairs if pair.verdict.ok]
    aligned_steps = find_aligned_steps(passing_pairs)
    for pair in pairing.pairs:
        location = TurnLocation(pair.expected.turn, pair.actual.turn, question)
        if not pair.verdict.ok:
            yield from _find_argument_changes(pair, location)
        elif pair.step_indices not in aligned_steps:
            call = pair.actual.call
            reason = f"the call to {call.name} moved to another step"
            yield location.create_difference(
                "high",
                "reordered",
                reason,
                format_call_path(call),
                pair.expected.call.args,
                call.args,
            )
        else:
            yield from _find_formatting_changes(pair, location)
    aligned_pairs = [pair for pair in passing_pairs if pair.step_indices in aligned_steps]
    yield from _find_parallel_order_changes(aligned_pairs, question)
    for dropped in pairing.dropped:
        reason = f"the call to {dropped.call.name} was dropped"
        yield TurnLocation(dropped.turn, None, question).create_difference(
            "high", "dropped", reason, format_call_path(dropped.call), dropped.call.args
        )
    passing_keys = {pair.actual.key for pair in passing_pairs}
    for added in pairing.added:
        change = "repeated" if added.key in passing_keys else "added"
        reason = f"a call to {added.call.name} was {change}"
        yield TurnLocation(None, added.turn, question).create_difference(
            "high", "added", reason, format_call_path(added.call), ABSENT, added.call.args
        )


def compare_results(
    pairs: Sequence[CallPair], question: str | None, comparator: TurnComparator
) -> InferenceJob[list[TurnDifference]]:
    """Compare the results of the pairs that pass. Changed arguments explain a changed result."""
    differences = yield from gather_jobs(
        _compare_result(pair, question, comparator) for pair in pairs if pair.verdict.ok
    )
    return [difference for difference in differences if difference]


def _find_argument_changes(pair: CallPair, location: TurnLocation) -> Iterator[TurnDifference]:
    name, expected, actual = pair.expected.call.name, pair.expected.call.args, pair.actual.call.args
    if isinstance(expected, str) != isinstance(actual, str):
        side = "candidate" if isinstance(actual, str) else "baseline"
        reason = f"the {side}'s arguments for {name} are not a valid JSON object"
        path = format_call_path(pair.actual.call)
        yield location.create_difference("high", "changed", reason, path, expected, actual)
        return
    for difference in pair.verdict.differences:
        reason = f"in the call to {name}, {difference.reason}"
        yield location.locate_difference("high", difference, reason=reason)


def _find_formatting_changes(pair: CallPair, location: TurnLocation) -> Iterator[TurnDifference]:
    yield from location.find_rewordings(pair.verdict)
    expected, actual = pair.expected.call.args, pair.actual.call.args
    if expected == actual and format_json(expected) != format_json(actual):
        reason = f"the arguments for {pair.actual.call.name} are in another order or spelling"
        path = format_call_path(pair.actual.call)
        yield location.create_difference("low", "reordered", reason, path, expected, actual)


def _find_parallel_order_changes(
    pairs: list[CallPair], question: str | None
) -> Iterator[TurnDifference]:
    for _, step_pairs in groupby(pairs, lambda pair: pair.expected.step_index):
        expected_order = list(step_pairs)
        actual_order = sorted(expected_order, key=lambda pair: pair.actual.call_index)
        if actual_order == expected_order:
            continue
        expected, actual = (
            [{pair.expected.call.name: pair.expected.call.args} for pair in order]
            for order in (expected_order, actual_order)
        )
        first_pair = expected_order[0]
        location = TurnLocation(first_pair.expected.turn, first_pair.actual.turn, question)
        yield location.create_difference(
            "low", "reordered", "parallel calls are in another order", "$.tools", expected, actual
        )


def _compare_result(
    pair: CallPair, question: str | None, comparator: TurnComparator
) -> InferenceJob[TurnDifference | None]:
    """Return at most one difference for a result, regardless of how many fields changed."""
    call, expected, actual = pair.expected.call, pair.expected.call.result, pair.actual.call.result
    if expected is None or expected == actual:
        return None
    location = TurnLocation(expected, actual, question)
    path = format_path(("results", call.name))
    if actual is None:
        reason = f"the result of {call.name} is missing"
        return location.create_difference("medium", "dropped", reason, path, expected.text)
    if expected.is_error != actual.is_error:
        reason = (
            f"the result of {call.name} is {'now' if actual.is_error else 'no longer'} an error"
        )
        return location.create_difference(
            "medium", "changed", reason, path, expected.text, actual.text
        )
    verdict = yield from comparator.compare_tool_data(
        build_result_document(call, expected), build_result_document(call, actual)
    )
    if verdict.ok:
        return None
    reason = f"the result of {call.name} changed"
    if omitted_count := len(verdict.differences) - 1:
        noun = "place" if omitted_count == 1 else "places"
        reason += f", here and in {omitted_count} more {noun}"
    return location.locate_difference("medium", verdict.differences[0], reason=reason)
