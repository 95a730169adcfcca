"""Renders a report as Markdown, for a pull request or a job summary.

User text appears only in code spans and code blocks, where links, mentions and HTML are inert.
"""

import re
from collections.abc import Iterable, Iterator

from semdiff import explanation
from semdiff.decisions import Difference, get_severity
from semdiff.escaping import escape_line, escape_unprintable
from semdiff.outcome import ReportItem
from semdiff.reports.model import Report, Table

# GitHub discards the summary of a step if it exceeds 1 MiB.
_MAX_TABLE_BYTES = 200_000
_MAX_SECTIONS_BYTES = 700_000
_MAX_CODE_BLOCK_LENGTH = 20_000
# Matches numbers and semdiff's own labels, which need no code span.
_SAFE_CELL_PATTERN = re.compile(r"(?:[a-z0-9 %+,()→-]|[./](?=\d)|<(?=\d))*")


def render_markdown(report: Report) -> str:
    tables = [
        "\n".join(_truncate_blocks(_format_table_rows(table), _MAX_TABLE_BYTES))
        for table in reversed(report.tables)
    ]
    blocks = [
        f"## semdiff {report.command} {report.result_label}",
        report.status_totals,
        *(finding.to_text(quote=_format_code_span) for finding in report.findings),
        *tables,
        *_truncate_blocks(_format_sections(report), _MAX_SECTIONS_BYTES),
    ]
    return "\n\n".join(blocks) + "\n"


def _format_table_rows(table: Table) -> Iterator[str]:
    header, *body = table
    rows = [list(map(_format_cell, header)), ["---", *["--:"] * (len(header) - 2), "---"]]
    # The first column has the user's IDs, so it is always quoted.
    rows += [[_quote_cell(row[0]), *map(_format_cell, row[1:])] for row in body]
    return (f"| {' | '.join(row)} |" for row in rows)


def _format_cell(cell: str) -> str:
    return cell if _SAFE_CELL_PATTERN.fullmatch(cell) else _quote_cell(cell)


def _quote_cell(cell: str) -> str:
    return _format_code_span(cell).replace("|", r"\|")


def _format_sections(report: Report) -> Iterator[str]:
    for item in report.sorted_items:
        if item.details or item.verdict.differences:
            yield f"### {_format_code_span(item.id)}: {item.status}"
            yield from _format_item_body(item)
    for heading, difference in report.config_change_sections:
        code_block = _format_code_block(_format_diff_lines(difference), "diff")
        yield f"### {_format_code_span(heading)}\n\n{code_block}"


def _format_item_body(item: ReportItem) -> Iterator[str]:
    if item.details:
        yield _format_code_block([escape_unprintable(item.details)])
    for differences in explanation.group_by_field(item.verdict.differences):
        text = "\n\n".join(map(_format_difference, differences))
        if get_severity(differences[0]) == "low" and not item.exit_code:
            yield _format_collapsible("A low difference", text)
        elif full_texts := explanation.format_full_texts(differences[0]):
            collapsible = _format_collapsible("Both texts in full", _format_code_block(full_texts))
            yield f"{text}\n\n{collapsible}"
        else:
            yield text


def _format_difference(difference: Difference) -> str:
    question = explanation.format_question(difference)
    lines = [f"  user: {question}"] if question else []
    lines += _format_diff_lines(difference)
    lines += [f"  {line}" for line in explanation.format_evidence(difference)]
    heading = _format_code_span(f"{difference.place}: {difference.reason}")
    return f"{heading}\n\n{_format_code_block(lines, 'diff')}" if lines else heading


def _format_diff_lines(difference: Difference) -> list[str]:
    sides = explanation.format_sides(difference)
    return [line.text for line in explanation.build_diff_lines(sides)]


def _format_collapsible(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _format_code_span(text: str) -> str:
    text = escape_line(text)
    delimiter = "`" * (_count_consecutive_backticks(text) + 1)
    return f"{delimiter} {text} {delimiter}" if len(delimiter) > 1 else f"`{text}`"


def _format_code_block(lines: list[str], language: str = "text") -> str:
    text = "\n".join(lines)
    if (omitted_count := len(text) - _MAX_CODE_BLOCK_LENGTH) > 0:
        text = f"{text[:_MAX_CODE_BLOCK_LENGTH]}\n… and {omitted_count:,} more characters"
    fence = "`" * max(_count_consecutive_backticks(text) + 1, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _count_consecutive_backticks(text: str) -> int:
    """Return the length of the longest sequence of backticks in `text`."""
    return max(map(len, re.findall("`+", text)), default=0)


def _truncate_blocks(blocks: Iterable[str], max_bytes: int) -> Iterator[str]:
    """Yield the leading `blocks` that fit in `max_bytes`, and a notice if any are omitted."""
    byte_count = 0
    for block in blocks:
        byte_count += len(block.encode()) + len("\n\n")
        if byte_count > max_bytes:
            yield "\n**The rest is left out for size.** The HTML and JSON reports have it all."
            return
        yield block
