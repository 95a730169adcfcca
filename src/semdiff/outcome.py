"""The result of a command for one text, file, scenario or case."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from semdiff.decisions import SEVERITIES, Severity, get_severity
from semdiff.explanation import StyledLine
from semdiff.verdict import Verdict

_EXIT_CODE_BY_STATUS = {"regressed": 1, "missing": 1, "error": 2}


class Gate(StrEnum):
    """The rule that decides whether a comparison of runs fails."""

    regression = "regression"
    significant = "significant"
    cases = "cases"
    none = "none"


class ConfigChange(NamedTuple):
    """A changed setting, such as the model or the system prompt. It fails no item.

    The field names are keys of the JSON report.
    """

    name: str
    expected: str
    actual: str


@dataclass(frozen=True)
class ReportItem:
    """One entry of a report: a text, file, scenario or case, and its status."""

    id: str
    status: str
    verdict: Verdict = field(default_factory=Verdict)
    turn_counts: tuple[int, int] | None = None
    """For a conversation, the number of turns in the baseline and in the candidate."""
    config_changes: tuple[ConfigChange, ...] = ()
    details: str = ""
    """Preformatted text, for information that is not a difference."""
    styled_details: Sequence[StyledLine] = ()
    """The same text as `details`, if the terminal is to print it with styles."""
    fails_gate: bool | None = None
    """The gate's decision. If None, `status` determines the exit code."""
    extra_fields: dict[str, Any] = field(default_factory=dict)
    """Additional fields for the JSON report."""

    @classmethod
    def from_verdict(cls, name: str, verdict: Verdict) -> ReportItem:
        """Return an item with the ID `name`, and the status `unchanged` or `regressed`."""
        return cls(name, "unchanged" if verdict.ok else "regressed", verdict)

    @property
    def exit_code(self) -> int:
        status_code = _EXIT_CODE_BY_STATUS.get(self.status, 0)
        if self.fails_gate is None or status_code == 2:
            return status_code
        return 1 if self.fails_gate else 0

    @cached_property
    def severity_counts(self) -> dict[Severity, int]:
        """The number of differences of each severity, most severe first."""
        counts = Counter(map(get_severity, self.verdict.differences))
        return {severity: counts[severity] for severity in SEVERITIES}
