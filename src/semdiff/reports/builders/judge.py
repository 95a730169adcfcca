"""Builds the report of `semdiff calibrate --judge`: the judge's agreement with the labels."""

from collections.abc import Sequence
from typing import Any

from semdiff.calibration.pairs import LabelledPair
from semdiff.escaping import escape_line
from semdiff.explanation import StyledLine, join_lines
from semdiff.outcome import ReportItem
from semdiff.reports.builders.calibration_statistics import compute_upper_bound, format_upper_bound
from semdiff.reports.builders.number_format import format_count
from semdiff.reports.model import Finding, Report, Summary
from semdiff.targets.judge import Grade
from semdiff.targets.target import RequestError


def build_judge_report(
    pairs: Sequence[LabelledPair], grades: Sequence[Grade | RequestError]
) -> Report:
    """Return the report on `grades`, which has one entry for each of `pairs`.

    A disagreement is a measurement, and does not fail. A pair without a grade is an error.
    """
    error_items, agreed_pairs, misjudged = [], [], []
    for pair, grade in zip(pairs, grades, strict=True):
        if isinstance(grade, RequestError):
            error_items.append(ReportItem(pair.location, "error", details=escape_line(str(grade))))
        elif grade.passed == pair.is_same:
            agreed_pairs.append(pair)
        else:
            misjudged.append((pair, grade))
    misjudged.sort(key=lambda entry: entry[0].is_same)

    findings = []
    if error_items:
        text = f"{format_count(len(error_items), 'pair')} got no verdict"
        findings.append(Finding(f"{text}, and count for neither side.", 2))
    agreement = None
    if graded_count := len(agreed_pairs) + len(misjudged):
        agreement = len(agreed_pairs) / graded_count
        text = f"The judge agrees with {len(agreed_pairs)} of {graded_count} labels"
        findings.append(Finding(f"{text} ({agreement:.1%})."))

    extra_fields: dict[str, Any] = {
        "pairs": len(pairs),
        "ungraded": len(error_items),
        "agreement": agreement,
    }
    table = [["error", "count", "of", "with 95% confidence"]]
    for key, is_same in (("misses", False), ("false_alarms", True)):
        error_count = sum(pair.is_same == is_same for pair, _ in misjudged)
        pair_count = error_count + sum(pair.is_same == is_same for pair in agreed_pairs)
        upper_bound = compute_upper_bound(error_count, pair_count)
        extra_fields[key] = {"count": error_count, "of": pair_count, "below": upper_bound}
        bound_cell = format_upper_bound(error_count, pair_count)
        table.append([key.replace("_", " "), str(error_count), str(pair_count), bound_cell])

    items = [
        *error_items,
        *(_build_misjudged_item(pair, grade) for pair, grade in misjudged),
        *(ReportItem(pair.location, "agreed") for pair in agreed_pairs),
    ]
    return Report("calibrate", items, Summary(findings, [table], extra_fields))


def _build_misjudged_item(pair: LabelledPair, grade: Grade) -> ReportItem:
    lines = [
        StyledLine(f"  - {escape_line(pair.expected)}", "removed"),
        StyledLine(f"  + {escape_line(pair.actual)}", "added"),
    ]
    if grade.reason:
        lines.append(StyledLine(f"  judge: {escape_line(grade.reason)}"))
    status = "false-alarm" if pair.is_same else "miss"
    return ReportItem(pair.location, status, details=join_lines(lines), styled_details=lines)
