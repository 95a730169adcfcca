"""The findings of a comparison: a decision that a field passes, or a difference."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

Kind = Literal["contradicted", "changed", "dropped", "added", "reordered"]
Severity = Literal["harness-error", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The most severe first."""


class _Absent:
    def __repr__(self) -> str:
        return "(absent)"

    def __reduce__(self) -> str:
        return "ABSENT"  # unpickles to the singleton


ABSENT: Any = _Absent()
"""The value of a side that lacks a field or claim. It differs from None, which is JSON's null."""


class IgnoredSpan(NamedTuple):
    """A part of a text that was not compared, because it makes no claim."""

    side: Literal["expected", "actual"]
    text: str
    reason: str
    """What the span is, such as "reasoning block" or "citation"."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """The evidence on which one field was decided.

    Attributes:
        path: The field's JSONPath.
        mode: The policy mode that applied.
        expected: The expected value, after redaction.
        actual: The actual value, after redaction.
        layer: The name of the layer that decided.
        score: The lowest score of any claim, or None for an exact layer.
        threshold: The value that `score` was compared with.
        scorer: The models that gave `score`, each as ID@REVISION, joined by " and ".
        scorers: The same models, one per item. Stored files do not keep it.
        ignored: The spans of the field that were not compared. Stored files do not keep them.
    """

    path: str
    mode: str
    expected: Any
    actual: Any
    layer: str = "structural"
    score: float | None = None
    threshold: float | None = None
    scorer: str | None = None
    scorers: tuple[str, ...] = field(default=(), compare=False, repr=False)
    ignored: tuple[IgnoredSpan, ...] = field(default=(), compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes that reports, runs and pending changes store, by name."""
        return {
            name: value for name, value in vars(self).items() if name not in ("scorers", "ignored")
        }


@dataclass(frozen=True, kw_only=True)
class Difference(Decision):
    """One change. In a text field, `expected` and `actual` are the claims that differ.

    Attributes:
        kind: "contradicted", "changed", "dropped", "added" or "reordered".
        reason: A one-line description.
        texts: The whole expected and actual text, for a text field.
        note: Advice, such as the policy that would allow the change.
    """

    kind: Kind
    reason: str
    texts: tuple[str, str] | None = None
    note: str | None = None

    @property
    def place(self) -> str:
        return f"{self.path} ({self.mode})"


@dataclass(frozen=True, kw_only=True)
class TurnDifference(Difference):
    """A change in a conversation. Turns count from 1, and are None for a side without the turn."""

    severity: Severity
    expected_turn: int | None = None
    actual_turn: int | None = None
    question: str | None = None
    """The text of the preceding user turn."""

    @property
    def turn(self) -> str:
        numbers = dict.fromkeys(filter(None, (self.expected_turn, self.actual_turn)))
        if not self.expected_turn:
            return f"candidate's turn {self.actual_turn}" if numbers else ""
        return "turn " + " → ".join(map(str, numbers))

    @property
    def place(self) -> str:
        return " · ".join(filter(None, (self.severity, self.turn, super().place)))


@dataclass(frozen=True, kw_only=True)
class CheckFailure(Difference):
    """A failed check of a suite's case.

    `expected` is a passing output, or the expected claim if the cascade decided.
    """

    path: str = "$"
    mode: str = "identical"
    layer: str = "check"
    kind: Kind = "changed"
    check: str
    failed: int
    attempts: int
    question: str | None = None

    @property
    def place(self) -> str:
        summary = f"check {self.check} · {self.failed} of {self.attempts} failed"
        return summary if self.layer == "check" else f"{summary} · {super().place}"


def get_severity(difference: Difference) -> Severity:
    """Return the severity of a turn's difference, and "high" for any other."""
    return difference.severity if isinstance(difference, TurnDifference) else "high"
