"""Renders a report as text for a terminal, with or without ANSI colors."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from semdiff.decisions import Difference, get_severity
from semdiff.escaping import escape_line, escape_unprintable
from semdiff.explanation import (
    Style,
    StyledLine,
    build_diff_lines,
    build_difference_lines,
    format_sides,
    join_blocks,
)
from semdiff.outcome import ReportItem
from semdiff.reports.model import Report, Table

_ANSI_CODES: dict[Style, str] = {
    "title": "\x1b[1;4m",
    "heading": "\x1b[1m",
    "removed": "\x1b[31m",
    "added": "\x1b[32m",
}
_ANSI_RESET = "\x1b[0m"
_MAX_LOW_DIFFERENCES = 10  # across all items
# These two limits apply to reports with a summary.
_MAX_DIFFERENCES_PER_ITEM = 3
_MAX_TABLE_ROWS = 40

_Block = list[StyledLine]


def render_terminal(report: Report, *, use_color: bool = False) -> str:
    """Return `report` as text that ends in a line break, with ANSI codes if `use_color`."""
    return render_lines(join_blocks(_build_blocks(report)), use_color=use_color) + "\n"


def render_lines(lines: Iterable[StyledLine], *, use_color: bool) -> str:
    """Join `lines`, and wrap each in the ANSI codes of its style if `use_color`."""
    return "\n".join(
        f"{_ANSI_CODES[style]}{text}{_ANSI_RESET}" if use_color and style != "plain" else text
        for text, style in lines
    )


def _build_blocks(report: Report) -> list[_Block]:
    if len(report.items) == 1 and not (report.has_conversations or report.summary):
        [item] = report.items
        if item.status in ("unchanged", "regressed"):
            verdict_block = [StyledLine(escape_line(f"{item.id}: {_format_verdict(item)}"))]
            if item.verdict.ok:
                return [verdict_block]
            return [build_difference_lines(item.verdict.differences), verdict_block]
    config_blocks = [
        [StyledLine(heading), *build_diff_lines(format_sides(difference), indent="  ")]
        for heading, difference in report.config_change_sections
    ]
    tables = list(map(_build_table_block, report.tables))
    if report.summary:
        tables = list(map(_truncate_table, tables))
        item_blocks = _build_summary_item_blocks(report.items, report.summary.max_detailed_items)
        blocks = [*item_blocks, *tables[:1], *config_blocks, *tables[1:]]
    else:
        blocks = [*config_blocks, *_build_diff_item_blocks(report.sorted_items), *tables]
    # The conclusion comes last, since a terminal scrolls to the end of the output.
    conclusion = [report.status_totals, *(finding.to_text() for finding in report.findings)]
    return [*blocks, [StyledLine(line) for line in conclusion]]


def _build_summary_item_blocks(
    items: Sequence[ReportItem], max_items: int | None
) -> Iterator[_Block]:
    """Yield a block for each of the first `max_items` items that have details or differences."""
    detailed_items = [item for item in items if item.details or item.verdict.differences]
    max_differences = None if max_items is None else _MAX_DIFFERENCES_PER_ITEM
    for item in detailed_items[:max_items]:
        title = f"{escape_line(item.id)}: {item.status}"
        yield _build_item_block(title, item, item.verdict.differences[:max_differences])
    if max_items is not None and (omitted_count := len(detailed_items) - max_items) > 0:
        notice = f"Not shown in full: {omitted_count} more. --report FILE.html has them all."
        yield [StyledLine(notice)]


def _build_diff_item_blocks(items: Sequence[ReportItem]) -> Iterator[_Block]:
    """Yield a block for each item with details or differences, and limit those of low severity."""
    remaining_count, omitted_count = _MAX_LOW_DIFFERENCES, 0
    for item in items:
        differences = [
            difference
            for difference in item.verdict.differences
            if get_severity(difference) != "low"
        ]
        low_differences = item.verdict.differences[len(differences) :]
        low_count = len(low_differences)
        # An item that fails on low differences alone prints all of them.
        if differences or not item.exit_code:
            low_count = min(low_count, remaining_count)
        remaining_count = max(remaining_count - low_count, 0)
        omitted_count += len(low_differences) - low_count
        differences += low_differences[:low_count]
        if item.details or differences:
            yield _build_item_block(escape_line(item.id), item, differences)
    if omitted_count:
        notice = f"Low differences not shown: {omitted_count}."
        yield [StyledLine(f"{notice} The other report formats have them all.")]


def _build_item_block(title: str, item: ReportItem, differences: Sequence[Difference]) -> _Block:
    block = [StyledLine(f"== {title}", "title")]
    if item.details:
        block += item.styled_details or [StyledLine(escape_unprintable(item.details))]
    return block + build_difference_lines(differences)


def _build_table_block(table: Table) -> _Block:
    """Align the first and the last column of `table` left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    rows = (
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:-1], widths[1:-1], strict=True), row[-1]]
        for row in table
    )
    return [StyledLine("  ".join(row).rstrip()) for row in rows]


def _truncate_table(lines: _Block) -> _Block:
    header, *rows = lines
    omitted_count = len(rows) - _MAX_TABLE_ROWS
    if omitted_count <= 1:  # the notice would take as much space as one row
        return lines
    return [header, *rows[:_MAX_TABLE_ROWS], StyledLine(f"and {omitted_count} more")]


def _format_verdict(item: ReportItem) -> str:
    decisions = item.verdict.decisions
    if count := len(item.verdict.differences):
        return f"the meaning changed ({count} {'difference' if count == 1 else 'differences'})"
    if len(decisions) == 1 and decisions[0].scorer:
        [decision] = decisions
        return (
            f"same meaning (layer {decision.layer} · score {decision.score:.3f}"
            f" · threshold {decision.threshold:g})"
        )
    layer_counts = Counter(decision.layer for decision in decisions)
    counts = ", ".join(f"{layer} {count}" for layer, count in layer_counts.items())
    return f"same meaning (fields by layer: {counts})"
