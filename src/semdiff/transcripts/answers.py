"""Comparison of the text and the finish reasons of the assistant's steps in one exchange."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from semdiff.comparison.answers import extract_answers, list_ignored_spans
from semdiff.comparison.policy import TEXT_MODES
from semdiff.decisions import ABSENT, TurnDifference
from semdiff.inference.jobs import InferenceJob, gather_jobs
from semdiff.messages.turns import UNFINISHED_REASONS, Turn
from semdiff.reasoning import split_reasoning
from semdiff.transcripts.turn_comparator import TurnComparator, parse_json_or_text
from semdiff.transcripts.turn_location import TurnLocation

_MAX_SHORT_ANSWER_TOKENS = 8  # words and punctuation marks


def compare_answers(
    expected: Sequence[Turn],
    actual: Sequence[Turn],
    question: str | None,
    comparator: TurnComparator,
) -> InferenceJob[list[TurnDifference]]:
    """Compare the text of all steps, regardless of which step contains it, without reasoning."""
    if differences := (yield from _check_reference(expected, actual, question, comparator)):
        return differences
    differences = yield from _compare_announced_steps(
        [step.without_reasoning() for step in expected],
        [step.without_reasoning() for step in actual],
        question,
        comparator,
    )
    ignored = list_ignored_spans(
        *([split_reasoning(step.text) for step in steps] for steps in (expected, actual))
    )
    return [
        replace(difference, ignored=(*ignored, *difference.ignored)) for difference in differences
    ]


def compare_finish_reasons(
    expected: Sequence[Turn], actual: Sequence[Turn], question: str | None
) -> Iterator[TurnDifference]:
    """Yield at most one difference between the finish reasons of two sequences of steps.

    Raw messages have no finish reason, so None in `actual` does not count as a change.
    """
    if not (expected and actual):
        return
    expected_reason, actual_reason = expected[-1].finish_reason, actual[-1].finish_reason
    if actual_reason in UNFINISHED_REASONS and actual_reason != expected_reason:
        yield TurnLocation(expected[-1], actual[-1], question).create_difference(
            "high",
            "changed",
            "the answer is unfinished",
            "$.finish_reason",
            expected_reason,
            actual_reason,
        )
        return
    expected_step, actual_step = _select_abnormal_step(expected), _select_abnormal_step(actual)
    if (
        actual_step.finish_reason is None
        or actual_step.abnormal_finish_reason == expected_step.abnormal_finish_reason
    ):
        return
    is_truncated = actual_step.finish_reason == "length"
    yield TurnLocation(expected_step, actual_step, question).create_difference(
        "high" if is_truncated else "medium",
        "changed",
        "the answer is cut off by the length limit"
        if is_truncated
        else "the finish reason changed",
        "$.finish_reason",
        expected_step.finish_reason,
        actual_step.finish_reason,
    )


def select_context(question: str | None, *answers: str) -> str | None:
    """Return `question` as the context for comparing `answers` if one is short, or else None.

    Only a short answer needs its question. With longer answers, the user's text would entail
    claims that the other answer never made.
    """
    from semdiff.text.sentences import estimate_token_count

    has_short_answer = any(
        estimate_token_count(answer[:200]) <= _MAX_SHORT_ANSWER_TOKENS for answer in answers
    )
    return question if has_short_answer else None


def _check_reference(
    expected: Sequence[Turn],
    actual: Sequence[Turn],
    question: str | None,
    comparator: TurnComparator,
) -> InferenceJob[list[TurnDifference]]:
    """Return the differences of the last steps if the baseline's has only reasoning and no call."""
    if not (expected and actual) or expected[-1].calls:
        return []
    texts = expected[-1].text, actual[-1].text
    if not extract_answers(*texts).lacks_reference:
        return []
    verdict = yield from comparator.compare_replies(*texts)
    location = TurnLocation(expected[-1], actual[-1], question)
    return [location.locate_difference("high", difference) for difference in verdict.differences]


def _compare_announced_steps(
    expected: Sequence[Turn],
    actual: Sequence[Turn],
    question: str | None,
    comparator: TurnComparator,
) -> InferenceJob[list[TurnDifference]]:
    """If only announcements of tool calls differ, return one difference of low severity."""
    differences = yield from _compare_steps(expected, actual, question, comparator)
    has_semantic_failure = any(
        difference.severity == "high" and difference.mode in TEXT_MODES
        for difference in differences
    )
    if not (has_semantic_failure and comparator.has_nli):
        return differences
    from semdiff.transcripts.announcements import remove_announcements  # slow to import

    stripped_expected, stripped_actual = yield from gather_jobs(
        remove_announcements(steps, comparator) for steps in (expected, actual)
    )
    if stripped_expected == list(expected) and stripped_actual == list(actual):
        return differences
    differences = yield from _compare_steps(
        stripped_expected, stripped_actual, question, comparator
    )
    return differences or [_create_announcement_difference(expected, actual, question)]


def _compare_steps(
    expected: Sequence[Turn],
    actual: Sequence[Turn],
    question: str | None,
    comparator: TurnComparator,
) -> InferenceJob[list[TurnDifference]]:
    """Compare the joined texts. A final JSON answer is compared separately from its preamble."""
    expected_steps = [step for step in expected if step.text.strip()]
    actual_steps = [step for step in actual if step.text.strip()]
    location = TurnLocation(
        _get_last_step(expected_steps or expected), _get_last_step(actual_steps or actual), question
    )
    if not _has_json_answer(expected_steps):
        return (yield from _compare_texts(expected_steps, actual_steps, location, comparator))
    expected_preamble, actual_preamble = expected_steps[:-1], actual_steps[:-1]
    preamble_location = TurnLocation(
        _get_last_step(expected_preamble), _get_last_step(actual_preamble), question
    )
    differences = yield from _compare_texts(
        expected_preamble, actual_preamble, preamble_location, comparator
    )
    differences += yield from _compare_texts(
        expected_steps[-1:], actual_steps[-1:], location, comparator
    )
    return differences


def _compare_texts(
    expected_steps: Sequence[Turn],
    actual_steps: Sequence[Turn],
    location: TurnLocation,
    comparator: TurnComparator,
) -> InferenceJob[list[TurnDifference]]:
    expected, actual = _join_texts(expected_steps), _join_texts(actual_steps)
    if expected == actual:
        return []
    is_bare_json = not isinstance(parse_json_or_text(expected), str)
    parsed_expected = parse_json_or_text(expected, allow_fence=True)
    is_json = not isinstance(parsed_expected, str)
    # Bare JSON is passed as a string, which tells the comparison to reject a code fence.
    expected_value: Any = expected if is_bare_json else parsed_expected
    context = None if is_json else select_context(location.question, expected, actual)
    verdict = yield from comparator.compare_answers(expected_value, actual, context)
    if not verdict.ok:
        return [
            location.locate_difference("high", difference) for difference in verdict.differences
        ]
    differences = list(location.find_rewordings(verdict))
    if is_json and parsed_expected == parse_json_or_text(actual, allow_fence=True):
        reason = "the JSON's layout changed"
        differences.append(
            location.create_difference("low", "changed", reason, "$", expected, actual)
        )
    return differences


def _create_announcement_difference(
    expected: Sequence[Turn], actual: Sequence[Turn], question: str | None
) -> TurnDifference:
    expected_text, actual_text = (
        _join_texts([step for step in steps if step.calls]).strip() or ABSENT
        for steps in (expected, actual)
    )
    location = TurnLocation(next(iter(expected), None), next(iter(actual), None), question)
    reason = "only the words that announce a call changed"
    return location.create_difference("low", "changed", reason, "$", expected_text, actual_text)


def _select_abnormal_step(steps: Sequence[Turn]) -> Turn:
    """Return the last truncated step, or else the last abnormal one, or else the last one."""
    return max(
        reversed(steps),
        key=lambda step: (step.finish_reason == "length", bool(step.abnormal_finish_reason)),
    )


def _has_json_answer(steps: Sequence[Turn]) -> bool:
    return bool(steps) and not isinstance(parse_json_or_text(steps[-1].text, allow_fence=True), str)


def _get_last_step(steps: Sequence[Turn]) -> Turn | None:
    return steps[-1] if steps else None


def _join_texts(steps: Sequence[Turn]) -> str:
    return "\n\n".join(step.text for step in steps)
