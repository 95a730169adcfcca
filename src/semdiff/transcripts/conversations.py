"""Comparison of two conversations, by exchange or by their tool calls only."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from semdiff.decisions import TurnDifference
from semdiff.inference.jobs import InferenceJob, gather_jobs
from semdiff.messages.turns import Turn, normalize_user_text
from semdiff.redaction import Redaction
from semdiff.transcripts.answers import compare_answers, compare_finish_reasons
from semdiff.transcripts.calls import compare_results, find_call_differences
from semdiff.transcripts.exchanges import Exchange, split_exchanges
from semdiff.transcripts.extra_fields import compare_extra_fields
from semdiff.transcripts.pairing import CallPairing, pair_calls
from semdiff.transcripts.redaction import redact_turn
from semdiff.transcripts.turn_comparator import TurnComparator
from semdiff.transcripts.turn_location import TurnLocation, format_call_path

_CHANGED_USER_TURN_NOTE = (
    "what follows is not compared. For a simulated user, compare with --only tools"
)


def compare_tool_calls(
    expected: Sequence[Turn], actual: Sequence[Turn], comparator: TurnComparator
) -> InferenceJob[list[TurnDifference]]:
    """Redact and compare only the tool calls, aligned across the entire conversation."""
    expected_steps, actual_steps = (
        [
            redact_turn(turn, comparator.redaction)
            for turn in turns
            if turn.role == "assistant" and (turn.calls or turn.extra)
        ]
        for turns in (expected, actual)
    )
    pairing = yield from pair_calls(expected_steps, actual_steps, comparator)
    differences = list(find_call_differences(pairing, None))
    differences += yield from compare_extra_fields(
        expected_steps, actual_steps, None, comparator, only_calls=True
    )
    return differences


def compare_conversations(
    expected_turns: Sequence[Turn], actual_turns: Sequence[Turn], comparator: TurnComparator
) -> InferenceJob[list[TurnDifference]]:
    """Redact and compare the exchanges in order, up to the first user turn that differs."""
    expected_exchanges = split_exchanges(expected_turns)
    actual_exchanges = split_exchanges(actual_turns)
    redaction = comparator.redaction
    final_differences = list(_compare_lengths(expected_exchanges, actual_exchanges, redaction))
    jobs = []
    for index, (expected, actual) in enumerate(
        zip(expected_exchanges, actual_exchanges, strict=False)
    ):
        if expected == actual:
            continue
        expected = _redact_exchange(expected, redaction)
        actual = _redact_exchange(actual, redaction)
        if user_difference := _compare_user_turns(expected.user, actual.user):
            final_differences = [user_difference]
            break
        if index == len(actual_exchanges) - 1 and actual.progress < expected.progress:
            jobs.append(_compare_unfinished_exchange(expected, actual, comparator))
            final_differences = []
        else:
            jobs.append(compare_exchanges(expected, actual, comparator))
            jobs.append(
                compare_extra_fields(expected.turns, actual.turns, expected.question, comparator)
            )
    job_results = yield from gather_jobs(jobs)
    return list(chain(*job_results, final_differences))


def compare_exchanges(
    expected: Exchange, actual: Exchange, comparator: TurnComparator
) -> InferenceJob[list[TurnDifference]]:
    """Compare the tool calls, results, finish reasons and answers of two exchanges.

    Args:
        expected: The baseline's exchange, already redacted. It supplies the question.
        actual: The candidate's exchange, already redacted.
        comparator: Applies the policy and the other comparison options.

    Returns:
        A job that returns the differences of all severities, unsorted. User turns and `extra`
        fields are not compared.

    Raises:
        SemdiffError: From the job, if a comparison exceeds a limit.
    """
    question = expected.question
    pairing = yield from pair_calls(expected.steps, actual.steps, comparator)
    differences = list(find_call_differences(pairing, question))
    differences += yield from compare_results(pairing.pairs, question, comparator)
    unpaired_call_ids = {id(indexed.call) for indexed in (*pairing.dropped, *pairing.added)}
    jobs = []
    for expected_steps, actual_steps in _pair_answers(expected.steps, actual.steps):
        differences += compare_finish_reasons(expected_steps, actual_steps, question)
        if _list_texts(expected_steps) != _list_texts(actual_steps):
            jobs.append(
                compare_answers(
                    _remove_unpaired_steps(expected_steps, unpaired_call_ids),
                    _remove_unpaired_steps(actual_steps, unpaired_call_ids),
                    question,
                    comparator,
                )
            )
    job_results = yield from gather_jobs(jobs)
    return list(chain(differences, *job_results))


def remove_tool_calls(turns: list[Turn], tool_names: Collection[str]) -> list[Turn]:
    """Return `turns` without the calls to `tool_names`, and without steps that become empty."""
    if not tool_names:
        return turns
    remaining_turns = []
    for turn in turns:
        calls = tuple(call for call in turn.calls if call.name not in tool_names)
        if len(calls) == len(turn.calls):
            remaining_turns.append(turn)
        elif calls or turn.answer.strip() or turn.finish_reason == "length":
            remaining_turns.append(replace(turn, calls=calls))
    return remaining_turns


def _compare_unfinished_exchange(
    expected: Exchange, actual: Exchange, comparator: TurnComparator
) -> InferenceJob[list[TurnDifference]]:
    """Compare the candidate's last exchange, and report its missing steps as one difference."""
    question = expected.question
    pairs, _, added = yield from pair_calls(expected.steps, actual.steps, comparator)
    last_step = actual.steps[-1] if actual.steps else None
    # Maps each of the candidate's changed calls to the baseline's call.
    changed_calls = {pair.actual: pair.expected.call for pair in pairs if not pair.verdict.ok}
    unresolved = [
        indexed
        for indexed in (*changed_calls, *added)
        if indexed.turn is last_step and indexed.call.awaits_result
    ]
    unresolved_set = set(unresolved)
    pairs = [pair for pair in pairs if pair.actual not in unresolved_set]
    added = [indexed for indexed in added if indexed not in unresolved_set]
    differences = list(find_call_differences(CallPairing(pairs, [], added), question))
    differences += yield from compare_results(
        [pair for pair in pairs if pair.actual.call.result], question, comparator
    )
    if not unresolved:
        return [*differences, _create_early_end_difference(expected.steps[-1], question)]
    cause = "it has no result"
    if further_names := ", ".join(indexed.call.name for indexed in unresolved[1:]):
        cause += f", and neither has {further_names}"
    location = TurnLocation(expected.steps[-1], last_step, question)
    call, recorded_call = unresolved[0].call, changed_calls.get(unresolved[0])
    return [*differences, location.create_unresolved_call_difference(call, recorded_call, cause)]


def _compare_lengths(
    expected: list[Exchange], actual: list[Exchange], redaction: Redaction
) -> Iterator[TurnDifference]:
    """Yield a difference if one side has more exchanges. Unanswered user turns are ignored."""
    common_count = min(len(expected), len(actual))
    surplus_exchanges = [*expected[common_count:], *actual[common_count:]]
    exchange = next((exchange for exchange in surplus_exchanges if exchange.steps), None)
    if exchange is None:
        return
    exchange = _redact_exchange(exchange, redaction)
    step, question = exchange.steps[0], exchange.question
    if len(expected) > common_count:
        yield _create_early_end_difference(step, question)
    else:
        reason = "the candidate goes on after the baseline ends"
        path, value = _summarize_step(step)
        location = TurnLocation(None, step, question)
        yield location.create_difference("high", "added", reason, path, actual=value)


def _compare_user_turns(expected: Turn | None, actual: Turn | None) -> TurnDifference | None:
    if not (expected and actual) or normalize_user_text(expected) == normalize_user_text(actual):
        return None
    return TurnLocation(expected, actual).create_difference(
        "harness-error",
        "changed",
        "the user's turn differs, so these are not the same scenario",
        "$.user",
        expected.text,
        actual.text,
        note=_CHANGED_USER_TURN_NOTE,
    )


def _create_early_end_difference(missing_step: Turn, question: str | None) -> TurnDifference:
    path, value = _summarize_step(missing_step)
    location = TurnLocation(missing_step, None, question)
    return location.create_difference("high", "dropped", "the candidate ends early", path, value)


def _summarize_step(step: Turn) -> tuple[str, object]:
    """Return the path and value that represent `step` in a report: its first call, or its text."""
    if step.calls:
        return format_call_path(step.calls[0]), step.calls[0].args
    return "$", step.text


def _pair_answers(expected: list[Turn], actual: list[Turn]) -> list[tuple[list[Turn], list[Turn]]]:
    """Pair consecutive answers by index if both sides have equally many, or else join them.

    Joined answers would pass even if two of them were swapped.
    """
    expected_answers, actual_answers = _split_answers(expected), _split_answers(actual)
    if len(expected_answers) != len(actual_answers):
        return [(expected, actual)]
    return list(zip(expected_answers, actual_answers, strict=True))


def _split_answers(steps: list[Turn]) -> list[list[Turn]]:
    """Split `steps` after every step without tool calls."""
    boundaries = [index + 1 for index, step in enumerate(steps[:-1]) if not step.calls]
    return [steps[start:end] for start, end in pairwise([0, *boundaries, len(steps)])]


def _remove_unpaired_steps(steps: list[Turn], unpaired_call_ids: set[int]) -> list[Turn]:
    """Remove the steps, except the last, whose calls are all unpaired.

    Their text belongs to the difference that reports the added or dropped call.
    """
    earlier_steps = [
        step
        for step in steps[:-1]
        if not step.calls or any(id(call) not in unpaired_call_ids for call in step.calls)
    ]
    return earlier_steps + steps[-1:]


def _list_texts(steps: list[Turn]) -> list[str]:
    return [step.text for step in steps if step.text.strip()]


def _redact_exchange(exchange: Exchange, redaction: Redaction) -> Exchange:
    return Exchange(
        exchange.user and redact_turn(exchange.user, redaction),
        [redact_turn(turn, redaction) for turn in exchange.steps],
        [redact_turn(turn, redaction) for turn in exchange.system],
    )
