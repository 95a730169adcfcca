"""Construction of `TurnDifference` objects, which have a severity and turn numbers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from semdiff.decisions import ABSENT, Decision, Kind, Severity, TurnDifference
from semdiff.io.jsonpath import format_path
from semdiff.messages.turns import ToolCall, Turn
from semdiff.verdict import Verdict


class TurnLocation(NamedTuple):
    """The two turns that a difference refers to. A side without such a turn is None."""

    expected: Turn | None
    actual: Turn | None
    question: str | None = None
    """The text of the preceding user turn."""

    def locate_difference(
        self, severity: Severity, decision: Decision, **overrides: Any
    ) -> TurnDifference:
        """Return a copy of `decision` with `severity` and this location.

        Args:
            severity: The severity of the result.
            decision: A `Difference`, or a `Decision` if `overrides` has `kind` and `reason`.
            **overrides: The fields of `Difference` to set or replace.
        """
        return TurnDifference(
            **vars(decision) | overrides,  # unlike `to_dict`, `vars` includes `scorers`
            severity=severity,
            expected_turn=self.expected.number if self.expected else None,
            actual_turn=self.actual.number if self.actual else None,
            question=self.question,
        )

    def create_difference(
        self,
        severity: Severity,
        kind: Kind,
        reason: str,
        path: str,
        expected: Any = ABSENT,
        actual: Any = ABSENT,
        *,
        note: str | None = None,
    ) -> TurnDifference:
        """Return a structural difference, which has the mode `identical` and no score."""
        decision = Decision(path=path, mode="identical", expected=expected, actual=actual)
        return self.locate_difference(severity, decision, kind=kind, reason=reason, note=note)

    def create_unresolved_call_difference(
        self, call: ToolCall, recorded_call: ToolCall | None, cause: str
    ) -> TurnDifference:
        """Return the difference for a candidate that ends at `call`, which has no result.

        Args:
            call: The candidate's call.
            recorded_call: The baseline's corresponding call, if any.
            cause: The clause of the reason that explains the missing result.
        """
        return self.create_difference(
            "high",
            "changed" if recorded_call else "added",
            f"the conversation ends at a call to {call.name}: {cause}",
            format_call_path(call),
            recorded_call.args if recorded_call else ABSENT,
            call.args,
        )

    def find_rewordings(self, verdict: Verdict) -> Iterator[TurnDifference]:
        """Yield a difference of low severity for each text that passed but is not identical.

        Fields in the modes `free` and `present` are skipped.
        """
        for decision in verdict.decisions:
            expected, actual = decision.expected, decision.actual
            if decision.mode in ("free", "present") or expected == actual:
                continue
            if isinstance(expected, str) and isinstance(actual, str):
                from semdiff.text.document import find_changed_sentences  # slow to import

                expected_sentences, actual_sentences = find_changed_sentences(expected, actual)
                is_whitespace_change = "".join(expected.split()) == "".join(actual.split())
                yield self.locate_difference(
                    "low",
                    decision,
                    kind="changed",
                    reason="the spacing changed" if is_whitespace_change else "the wording changed",
                    expected=expected_sentences or ABSENT,
                    actual=actual_sentences or ABSENT,
                    texts=(expected, actual),
                )


def format_call_path(call: ToolCall) -> str:
    """Return the JSONPath of the arguments of `call`, such as `$.tools.search`."""
    return format_path(("tools", call.name))
