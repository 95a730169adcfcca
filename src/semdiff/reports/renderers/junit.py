"""Renders a report as JUnit XML, for a CI server: one test case for each item."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from semdiff.escaping import escape_line, escape_unprintable
from semdiff.explanation import (
    StyledLine,
    build_diff_lines,
    format_differences,
    format_sides,
    join_lines,
)
from semdiff.outcome import ReportItem
from semdiff.reports.model import Report, format_turn_counts


def render_junit(report: Report) -> str:
    suite_name = f"semdiff.{report.command}"
    items = list(report.items)
    if report.findings:
        items.append(_build_findings_item(report))
    exit_code_counts = Counter(item.exit_code for item in items)
    attributes = {
        "name": suite_name,
        "tests": str(len(items)),
        "failures": str(exit_code_counts[1]),
        "errors": str(exit_code_counts[2]),
    }
    root = Element("testsuites", attributes)
    skipped_count = sum(map(_is_skipped, items))
    suite = SubElement(root, "testsuite", attributes, skipped=str(skipped_count))
    suite.extend([_build_test_case(item, suite_name) for item in items])
    if sections := report.config_change_sections:
        SubElement(suite, "system-out").text = "\n\n".join(
            join_lines([StyledLine(heading), *build_diff_lines(format_sides(difference))])
            for heading, difference in sections
        )
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _build_findings_item(report: Report) -> ReportItem:
    """Return an item for the findings, since a gate can fail although no single case does."""
    exit_code = max(finding.exit_code for finding in report.findings)
    status = ("unchanged", "regressed", "error")[exit_code]
    details = "\n".join(finding.to_text() for finding in report.findings)
    return ReportItem("(the whole run)", status, details=details)


def _build_test_case(item: ReportItem, suite_name: str) -> Element:
    test_case = Element("testcase", classname=suite_name, name=escape_line(item.id))
    differences = item.verdict.differences
    counts = ", ".join(
        f"{count} {severity}" for severity, count in item.severity_counts.items() if count
    )
    summary = f"{format_turn_counts(item)} turns: {counts}" if item.turn_counts and counts else ""
    text = "\n\n".join(
        filter(None, (summary, escape_unprintable(item.details), format_differences(differences)))
    )
    if item.exit_code:
        message = f"{differences[0].place}: {differences[0].reason}" if differences else item.status
        tag = "failure" if item.exit_code == 1 else "error"
        SubElement(test_case, tag, message=escape_line(message), type=item.status).text = text
    elif _is_skipped(item):
        SubElement(test_case, "skipped", message="only one side has this, or it was edited")
    elif text:
        SubElement(test_case, "system-out").text = text
    return test_case


def _is_skipped(item: ReportItem) -> bool:
    return item.status in ("added", "skipped", "modified") and not item.exit_code
