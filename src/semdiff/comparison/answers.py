"""Removes the reasoning blocks from both sides of a comparison, and lists them in its findings."""

from dataclasses import replace
from typing import Any, NamedTuple

from semdiff.decisions import Decision, Difference, IgnoredSpan
from semdiff.reasoning import SplitReply, split_reasoning

REASONING_BLOCK = "reasoning block"


class AnswerPair(NamedTuple):
    """Two values without their reasoning blocks."""

    expected: Any
    actual: Any
    ignored: tuple[IgnoredSpan, ...] = ()
    lacks_reference: bool = False
    """Whether the expected text is only reasoning, and the actual one is neither equal nor blank.

    Such a pair must fail. As an empty answer, the expected text would match any other reasoning,
    and under `covers` any answer.
    """
    is_unanswered: bool = False
    """Whether the actual text is only reasoning."""

    def annotate_finding(self, finding: Decision) -> Decision:
        """Return `finding` with the blocks in `ignored`, and a note if they explain a failure."""
        if self.is_unanswered and isinstance(finding, Difference):
            finding = replace(finding, note="the actual text has no answer after its reasoning")
        return replace(finding, ignored=(*self.ignored, *finding.ignored))


def extract_answers(expected: Any, actual: Any) -> AnswerPair:
    """Remove the reasoning from each side that is a string. Any other value is unchanged."""
    expected_reply, actual_reply = (
        split_reasoning(value if isinstance(value, str) else "") for value in (expected, actual)
    )
    if not (expected_reply.reasoning or actual_reply.reasoning):
        return AnswerPair(expected, actual)
    is_equal_or_blank = isinstance(actual, str) and (
        not actual.strip() or actual.strip() == expected_reply.reasoning.strip()
    )
    return AnswerPair(
        expected_reply.answer if expected_reply.reasoning else expected,
        actual_reply.answer if actual_reply.reasoning else actual,
        list_ignored_spans([expected_reply], [actual_reply]),
        lacks_reference=expected_reply.is_reasoning_only and not is_equal_or_blank,
        is_unanswered=actual_reply.is_reasoning_only,
    )


def list_ignored_spans(
    expected: list[SplitReply], actual: list[SplitReply]
) -> tuple[IgnoredSpan, ...]:
    """Return one span for each reply that has reasoning."""
    spans = [
        *(IgnoredSpan("expected", reply.reasoning.strip(), REASONING_BLOCK) for reply in expected),
        *(IgnoredSpan("actual", reply.reasoning.strip(), REASONING_BLOCK) for reply in actual),
    ]
    return tuple(span for span in spans if span.text)
