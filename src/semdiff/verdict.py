"""The result of a comparison, and the assertion error that carries it."""

from dataclasses import dataclass

from semdiff.decisions import Decision, Difference
from semdiff.explanation import format_differences


@dataclass(frozen=True)
class Verdict:
    """The result of one comparison. It is true if the meaning is the same.

    `str(verdict)` is the failure message.

    Attributes:
        differences: The changes that were found.
        decisions: The evidence for each field that passed.
    """

    differences: tuple[Difference, ...] = ()
    decisions: tuple[Decision, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether there is no difference."""
        return not self.differences

    def __bool__(self) -> bool:
        # Without this, `assert compare(a, b)` would pass every changed answer.
        return self.ok

    def __str__(self) -> str:
        return "same meaning" if self.ok else format_differences(self.differences)


class SemanticMismatch(AssertionError):
    """The meaning changed.

    Attributes:
        verdict: The differences, with their evidence.
    """

    def __init__(self, verdict: Verdict, message: str | None = None) -> None:
        super().__init__(verdict)
        self.verdict, self._message = verdict, message

    def __str__(self) -> str:
        return self._message or str(self.verdict)
