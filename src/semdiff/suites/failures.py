"""Converts the failed checks that a run stores into differences for a report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from semdiff.comparison.answers import list_ignored_spans
from semdiff.decisions import ABSENT, CheckFailure
from semdiff.messages.run_file import TRUNCATION_FAILURE, Attempt
from semdiff.reasoning import split_reasoning
from semdiff.redaction import Redaction
from semdiff.suites.evidence import ZERO_TOLERANCE_CHECKS
from semdiff.transcripts.redaction import redact_turn

_COPIED_FIELDS = ("path", "mode", "kind", "layer", "score", "threshold", "scorer", "note")

_CheckKey = tuple[str, Any]
"""The name and the number of a check."""


def collect_check_failures(
    candidate: list[Attempt], baseline: list[Attempt], redaction: Redaction
) -> Iterator[CheckFailure]:
    """Yield the redacted failures of each check that fails in one case's `candidate` attempts.

    Zero-tolerance checks come first, and then those that fail most often. The `actual` of a
    failure is the check's most common failing output, omitted if it repeats the previous one.
    The first `expected` is the most common passing output of `baseline`, which may be empty.
    """
    attempts_by_check: defaultdict[_CheckKey, list[Attempt]] = defaultdict(list)
    for attempt in candidate:
        if attempt.passed is False:
            for key in dict.fromkeys(map(_get_check_key, _get_failures(attempt))):
                attempts_by_check[key].append(attempt)
    if not attempts_by_check:
        return
    passing_attempts = [attempt for attempt in baseline if attempt.passed]
    reference = _select_most_common(passing_attempts) if passing_attempts else None
    previous_attempt = None
    sorted_keys = sorted(
        attempts_by_check,
        key=lambda key: (key[0] not in ZERO_TOLERANCE_CHECKS, -len(attempts_by_check[key])),
    )
    for key in sorted_keys:
        attempt = _select_most_common(attempts_by_check[key])
        reply = split_reasoning(redact_turn(attempt.reply, redaction).text)
        for failure in _get_failures(attempt):
            if _get_check_key(failure) != key:
                continue
            if "layer" in failure:  # A failure from the cascade stores its own pair of claims.
                expected = redaction.redact_value(failure.get("expected", ABSENT))
                actual = redaction.redact_value(failure.get("actual", ABSENT))
            elif attempt is previous_attempt:
                expected = actual = ABSENT
            else:
                expected = ABSENT if previous_attempt else format_output(reference, redaction)
                actual = format_output(attempt, redaction)
                previous_attempt = attempt
            yield CheckFailure(
                **{name: failure[name] for name in _COPIED_FIELDS if failure.get(name) is not None},
                expected=expected,
                actual=actual,
                reason=redaction.redact_text(failure.get("reason") or "the run does not store why"),
                check=failure["check"],
                failed=len(attempts_by_check[key]),
                attempts=len(candidate),
                ignored=list_ignored_spans([], [reply]),
                question=redaction.redact_value(attempt.question),
            )


def format_output(attempt: Attempt | None, redaction: Redaction) -> Any:
    """Return the redacted text and tool calls of `attempt`, or `ABSENT` if it has no output.

    The reasoning is omitted, unless the text has nothing else.
    """
    if attempt is None or not attempt.has_output:
        return ABSENT
    reply = redact_turn(attempt.reply, redaction)
    calls = (f"{call.name}({call.arguments})" for call in reply.calls)
    return "\n".join([reply.answer or reply.text, *calls]).strip() or '""'


def _select_most_common(attempts: list[Attempt]) -> Attempt:
    text_counts = Counter(attempt.reply.answer for attempt in attempts)
    return max(attempts, key=lambda attempt: text_counts[attempt.reply.answer])


def _get_check_key(failure: dict[str, Any]) -> _CheckKey:
    return failure["check"], failure.get("number")


def _get_failures(attempt: Attempt) -> list[dict[str, Any]]:
    """Return the stored failures, or a placeholder for another tool's run, which stores none."""
    is_truncated = attempt.reply.finish_reason == "length"
    return attempt.failures or [TRUNCATION_FAILURE if is_truncated else {"check": "passed"}]
