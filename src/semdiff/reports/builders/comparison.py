"""Builds the report of `semdiff compare`."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from semdiff.messages.run_file import Attempt
from semdiff.outcome import ReportItem
from semdiff.reports.builders.conclusions import build_conclusions
from semdiff.reports.builders.number_format import (
    format_metric_rows,
    format_p_value,
    format_pass_count,
    format_rate_change,
)
from semdiff.reports.model import Report, Summary, Table
from semdiff.suites.comparison import RunComparison
from semdiff.suites.evidence import CaseResult, count_passes
from semdiff.suites.response_metrics import average_metrics, compute_case_metrics, find_new_refusals
from semdiff.suites.significance import estimate_required_attempts
from semdiff.suites.statistics import estimate_rate_change
from semdiff.verdict import Verdict

_MAX_LISTED_CAUSES = 3


class _PassRates(NamedTuple):
    """The mean pass rates of the cases with checks. The field names are keys of the JSON report."""

    baseline: float
    candidate: float
    change: float
    interval: tuple[float, float]


def build_comparison_report(comparison: RunComparison, gated_fields: Sequence[str]) -> Report:
    """Return the report on `comparison`.

    Args:
        comparison: The result of `compare_runs`.
        gated_fields: The names of the configuration changes that fail, from `--fail-on`.
    """
    cases, significance = comparison.compared_cases, comparison.significance
    evidence = [case.evidence for case in cases if case.evidence]
    required_attempts = (
        estimate_required_attempts(evidence, significance.levels) if evidence else None
    )
    baseline_metrics = compute_case_metrics({case.id: case.baseline for case in cases})
    candidate_metrics = compute_case_metrics({case.id: case.candidate for case in cases})
    mean_metrics = [average_metrics(baseline_metrics), average_metrics(candidate_metrics)]
    refused_ids = find_new_refusals(baseline_metrics, candidate_metrics)
    pass_rates = _compute_pass_rates(cases)
    behaviour_table = [["behaviour", *_get_run_labels(comparison), "change"]]
    if pass_rates:
        behaviour_table.append(_format_pass_rate_row(pass_rates))
    behaviour_table += format_metric_rows(mean_metrics)
    summary = Summary(
        findings=list(build_conclusions(comparison, gated_fields, refused_ids, required_attempts)),
        tables=[_build_case_table(comparison.cases), behaviour_table],
        extra_fields={
            "gate": comparison.gate,
            "p_pooled": significance.p_pooled,
            "p_smallest": min(significance.p_adjusted, default=1.0),
            "p_several": significance.p_several,
            "attempts_needed": required_attempts,
            "pass_rate": pass_rates._asdict() if pass_rates else None,
            "changes": [change._asdict() for change in comparison.config_changes],
            "behaviour": dict(zip(("baseline", "candidate"), mean_metrics, strict=True)),
        },
        config_changes=comparison.config_changes,
    )
    return Report("compare", list(map(_build_case_item, comparison.cases)), summary)


def _get_run_labels(comparison: RunComparison) -> tuple[str, str]:
    baseline_label = comparison.baseline.header.label
    candidate_label = comparison.candidate.header.label
    if baseline_label and candidate_label and baseline_label != candidate_label:
        return baseline_label, candidate_label
    return "baseline", "candidate"


def _are_checked(attempts: list[Attempt]) -> bool:
    return bool(attempts) and all(attempt.is_checked for attempt in attempts)


def _build_case_item(case: CaseResult) -> ReportItem:
    extra_fields: dict[str, Any] = {}
    for key, attempts in (("baseline", case.baseline), ("candidate", case.candidate)):
        passed_count = count_passes(attempts).passed if _are_checked(attempts) else None
        extra_fields[key] = {"attempts": len(attempts), "passed": passed_count}
    if evidence := case.evidence:
        extra_fields |= {"p_value": evidence.distribution.p_value, "p_adjusted": case.p_adjusted}
        if evidence.is_semantic:
            extra_fields["agreement"] = {
                "within_baseline": evidence.baseline.rate,
                "across": evidence.candidate.rate,
            }
    return ReportItem(
        case.id,
        case.status,
        Verdict(case.differences),
        details=case.details,
        fails_gate=case.fails,
        extra_fields=extra_fields,
    )


def _build_case_table(cases: Sequence[CaseResult]) -> Table:
    """Return a table of the cases that changed or fail, without its empty columns."""
    header = ["case", "baseline", "candidate", "p", "result"]
    rows = [_format_case_row(case) for case in cases if case.status != "unchanged" or case.fails]
    column_indices = [index for index in range(len(header)) if any(row[index] for row in rows)]
    return [[row[index] for index in column_indices] for row in (header, *rows)]


def _format_case_row(case: CaseResult) -> list[str]:
    # One attempt in each run gives no meaningful match rate or p-value.
    evidence = case.evidence if len(case.baseline) + len(case.candidate) > 2 else None
    if evidence and evidence.is_semantic:
        run_cells = [f"{count.rate:.0%} match" for count in (evidence.baseline, evidence.candidate)]
    else:
        run_cells = [
            format_pass_count(count_passes(attempts)) if _are_checked(attempts) else ""
            for attempts in (case.baseline, case.candidate)
        ]
    p_value = format_p_value(evidence.distribution.p_value) if evidence else ""
    return [case.id, *run_cells, p_value, _format_case_result(case)]


def _format_case_result(case: CaseResult) -> str:
    """Return the status of `case`, followed by its failed checks or kinds of difference."""
    causes = dict.fromkeys(
        getattr(difference, "check", difference.kind) for difference in case.differences
    )
    labels = [cause.replace("_", " ") for cause in causes if cause != "passed"]
    if case.status == "error" or not labels:
        return case.status
    return f"{case.status} ({', '.join(labels[:_MAX_LISTED_CAUSES])})"


def _compute_pass_rates(cases: Sequence[CaseResult]) -> _PassRates | None:
    pass_counts = [
        (case.evidence.baseline, case.evidence.candidate)
        for case in cases
        if case.evidence and not case.evidence.is_semantic
    ]
    if not pass_counts:
        return None
    change, low, high = estimate_rate_change(pass_counts)
    return _PassRates(
        baseline=fmean(baseline.rate for baseline, _ in pass_counts),
        candidate=fmean(candidate.rate for _, candidate in pass_counts),
        change=change,
        interval=(low, high),
    )


def _format_pass_rate_row(rates: _PassRates) -> list[str]:
    change = format_rate_change(rates.change, *rates.interval)
    return ["pass rate", f"{rates.baseline:.1%}", f"{rates.candidate:.1%}", change]
