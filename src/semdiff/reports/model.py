"""The format-independent content of a report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from semdiff.decisions import ABSENT, Difference, Severity
from semdiff.escaping import escape_line
from semdiff.outcome import ConfigChange, ReportItem

Table = list[list[str]]
"""A header row, followed by the body rows."""

_MAX_LISTED_NAMES = 8
_SEVERITY_COLUMNS: tuple[Severity, ...] = ("high", "medium", "low")


class ConfigChangeSection(NamedTuple):
    """A configuration change, reported once for all scenarios that have it."""

    heading: str
    difference: Difference


class Finding(NamedTuple):
    """A conclusion about the entire report.

    `names` come from the user, and are separate from `text` so that a renderer can quote them.
    """

    text: str
    exit_code: int = 0
    names: Sequence[str] = ()

    def to_text(self, quote: Callable[[str], str] = escape_line) -> str:
        """Return `text`, followed by the first few `names`, each passed through `quote`."""
        name_list = ", ".join(map(quote, self.names[:_MAX_LISTED_NAMES]))
        if (omitted_count := len(self.names) - _MAX_LISTED_NAMES) > 0:
            name_list += f" and {omitted_count} more"
        return f"{self.text}: {name_list}" if name_list else self.text


class Summary(NamedTuple):
    """The content of a report besides its items. A builder that adds one sorts the items itself."""

    findings: Sequence[Finding] = ()
    tables: Sequence[Table] = ()
    extra_fields: Mapping[str, Any] = {}
    """Additional top-level fields for the JSON report."""
    config_changes: Sequence[ConfigChange] = ()
    max_detailed_items: int | None = 10
    """The number of items whose details the terminal prints. None removes all truncation."""


@dataclass(frozen=True)
class Report:
    """The result of one command, as input for the renderers."""

    command: str
    items: list[ReportItem]
    summary: Summary | None = None

    @property
    def exit_code(self) -> int:
        exit_codes = [item.exit_code for item in self.items]
        exit_codes += [finding.exit_code for finding in self.findings]
        return max(exit_codes, default=0)

    @property
    def findings(self) -> Sequence[Finding]:
        return self.summary.findings if self.summary else ()

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def result_label(self) -> str:
        return ("passed", "failed", "reached no verdict")[self.exit_code]

    @property
    def has_conversations(self) -> bool:
        return any(item.turn_counts for item in self.items)

    @cached_property
    def sorted_items(self) -> list[ReportItem]:
        """The items, most severe first."""
        if self.summary:
            return self.items
        return sorted(self.items, key=_get_severity_key, reverse=True)

    @property
    def status_totals(self) -> str:
        """The number of items with each status, such as "1 regressed, 4 unchanged"."""
        counts = Counter(item.status for item in self.sorted_items)
        return ", ".join(f"{count} {status}" for status, count in counts.items()) or "no items"

    @property
    def tables(self) -> list[Table]:
        """The tables that have body rows, with escaped cells."""
        if self.summary:
            tables = self.summary.tables
        elif self.has_conversations:
            tables = [_build_scenario_table(self.sorted_items)]
        else:
            tables = [_build_item_table(self.sorted_items)]
        return [[list(map(escape_line, row)) for row in table] for table in tables if table[1:]]

    @property
    def config_change_sections(self) -> list[ConfigChangeSection]:
        if self.summary:
            return [_build_change_section(change, []) for change in self.summary.config_changes]
        scenario_ids: defaultdict[ConfigChange, list[str]] = defaultdict(list)
        for item in self.items:
            for change in item.config_changes:
                scenario_ids[change].append(item.id)
        return [_build_change_section(change, ids) for change, ids in scenario_ids.items()]


def format_turn_counts(item: ReportItem) -> str:
    """Return the turn counts of `item` as "4 → 6", or as one number if they are equal."""
    return " → ".join(map(str, dict.fromkeys(item.turn_counts or ())))


def _get_severity_key(item: ReportItem) -> tuple[int, ...]:
    return item.exit_code, item.status == "missing", *item.severity_counts.values()


def _build_item_table(items: Sequence[ReportItem]) -> Table:
    rows = [[item.id, str(len(item.verdict.differences)), item.status] for item in items]
    return [["item", "differences", "result"], *rows]


def _build_scenario_table(items: Sequence[ReportItem]) -> Table:
    table = [["scenario", "turns", *_SEVERITY_COLUMNS, "result"]]
    for item in items:
        counts = [str(item.severity_counts[severity]) for severity in _SEVERITY_COLUMNS]
        result = "harness error" if item.severity_counts["harness-error"] else item.status
        table.append([item.id, format_turn_counts(item), *counts, result])
    return table


def _build_change_section(change: ConfigChange, scenario_ids: Sequence[str]) -> ConfigChangeSection:
    heading = f"under test: the {change.name} changed"
    if len(scenario_ids) > 1:
        heading += f" in {len(scenario_ids)} scenarios"
    elif scenario_ids:
        heading += f" in {scenario_ids[0]}"
    expected, actual = change.expected, change.actual
    if change.name == "system prompt":
        from semdiff.text.document import find_changed_sentences

        expected, actual = find_changed_sentences(expected, actual)
    difference = Difference(
        path="$",
        mode="free",
        kind="changed",
        reason="",
        expected=expected or ABSENT,
        actual=actual or ABSENT,
        texts=(change.expected, change.actual),
    )
    return ConfigChangeSection(escape_line(heading), difference)
