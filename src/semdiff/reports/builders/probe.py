"""Builds the report of `semdiff probe`: one table of packs and models."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from semdiff.decisions import ABSENT, CheckFailure
from semdiff.escaping import escape_line
from semdiff.messages.run_file import TRUNCATION_FAILURE, Attempt, Run
from semdiff.outcome import ReportItem
from semdiff.redaction import Redaction
from semdiff.reports.builders.number_format import (
    format_count,
    format_metric_rows,
    format_rate_change,
)
from semdiff.reports.model import Finding, Report, Summary, Table
from semdiff.suites.evidence import describe_missing_verdicts
from semdiff.suites.failures import format_output
from semdiff.suites.probe_scores import ALL_PACKS, PackScore, ScoreChange, is_inconclusive
from semdiff.suites.response_metrics import average_metrics, compute_case_metrics
from semdiff.verdict import Verdict

_STATUS_ORDER = ("regressed", "improved", "unchanged")
_MAX_LISTED_ERRORS = 3


def build_probe_report(
    scores: Sequence[PackScore],
    runs: Sequence[Run],
    *,
    include_responses: bool,
    has_drop_limits: bool,
) -> Report:
    """Return the report on a probe.

    Args:
        scores: The result of `compute_pack_scores`.
        runs: One run for each model. The first is the baseline.
        include_responses: Whether the details of each pack list the models' responses.
        has_drop_limits: Whether `--max-drop` is set, which makes a small probe conclusive.
    """
    labels = list(map(_get_run_label, runs))
    pack_items = [
        _build_pack_item(score, labels, _format_responses(score, runs) if include_responses else "")
        for score in scores
    ]
    error_items = list(_build_error_items(runs))
    mean_metrics = [average_metrics(compute_case_metrics(run.cases)) for run in runs]
    table = _build_score_table(scores, labels)
    table += [[label, "", *cells, ""] for label, *cells in format_metric_rows(mean_metrics)]
    findings = list(_describe_drops(scores, labels))
    if error_items:
        findings.append(Finding("Cases without a verdict are left out for all models.", 2))
    elif not (findings or has_drop_limits) and is_inconclusive(scores):
        text = "A score fell, but no drop could be significant in so few attempts."
        findings.append(Finding(f"{text} Raise --repeat, or set --max-drop.", 2))
    elif not findings:
        findings.append(Finding("No drop is significant."))
    if truncated_count := _count_truncated_attempts(runs):
        answers = format_count(truncated_count, "answer")
        findings.append(Finding(f"The length limit failed {answers}. --max-tokens raises it."))
    extra_fields = {"models": labels, "behaviour": dict(zip(labels, mean_metrics, strict=True))}
    summary = Summary(findings, [table], extra_fields, max_detailed_items=None)
    return Report("probe", [*error_items, *pack_items], summary)


def _get_run_label(run: Run) -> str:
    return run.header.label or run.name


def _get_pack_status(score: PackScore) -> str:
    return min((change.status for change in score.changes), key=_STATUS_ORDER.index)


def _count_truncated_attempts(runs: Sequence[Run]) -> int:
    return sum(
        TRUNCATION_FAILURE in attempt.failures
        for run in runs
        for attempts in run.cases.values()
        for attempt in attempts
    )


def _build_score_table(scores: Sequence[PackScore], labels: list[str]) -> Table:
    header = ["pack", "cases", labels[0]]
    for label in labels[1:]:
        header += [label, "change (95%)"]
    return [[*header, "result"], *map(_format_score_row, scores)]


def _format_score_row(score: PackScore) -> list[str]:
    rates, status = score.rates, _get_pack_status(score)
    row = [score.name, str(len(score.pass_counts)), f"{rates[0]:.0%}"]
    for rate, change in zip(rates[1:], score.changes, strict=True):
        row += [f"{rate:.0%}", format_rate_change(change.change, *change.interval)]
    if status == "unchanged" and len(set(rates)) > 1:
        status = "not significant"
    return [*row, status]


def _build_pack_item(score: PackScore, labels: list[str], details: str) -> ReportItem:
    rates = score.rates
    models = [{"model": label, "score": rate} for label, rate in zip(labels, rates, strict=True)]
    differences = []
    for model_index, change in enumerate(score.changes, 1):
        models[model_index] |= _serialize_change(change)
        if change.status != "regressed" or score.name == ALL_PACKS:
            continue
        pass_counts = [counts[model_index] for counts in score.pass_counts.values()]
        differences.append(
            CheckFailure(
                expected=ABSENT,
                actual=ABSENT,
                check=score.name,
                failed=sum(count.total - count.passed for count in pass_counts),
                attempts=sum(count.total for count in pass_counts),
                reason=(
                    f"{labels[model_index]} fell from {rates[0]:.0%} to {rates[model_index]:.0%}"
                ),
                note=Finding("worse in", names=change.fallen).to_text(),
            )
        )
    return ReportItem(
        score.name,
        _get_pack_status(score),
        Verdict(tuple(differences)),
        details=details,
        extra_fields={"cases": len(score.pass_counts), "models": models},
    )


def _serialize_change(change: ScoreChange) -> dict[str, Any]:
    return {
        "status": change.status,
        "change": change.change,
        "interval": change.interval,
        "p_value": change.p_value,
        "p_adjusted": change.p_adjusted,
        "is_significant": change.is_significant,
        "is_over_limit": change.is_over_limit,
        "has_risen": change.has_risen,
        "fallen": change.fallen,
    }


def _describe_drops(scores: Sequence[PackScore], labels: list[str]) -> Iterator[Finding]:
    def list_packs(predicate: Callable[[ScoreChange], bool]) -> list[str]:
        return [
            f"{score.name} in {label}" if len(labels) > 2 else score.name
            for score in scores
            for label, change in zip(labels[1:], score.changes, strict=True)
            if predicate(change)
        ]

    if significant_packs := list_packs(lambda change: change.is_significant):
        yield Finding("A significant drop", 1, significant_packs)
    if over_limit_packs := list_packs(lambda change: change.is_over_limit):
        yield Finding("Past --max-drop", 1, over_limit_packs)


def _build_error_items(runs: Sequence[Run]) -> Iterator[ReportItem]:
    """Yield an item for each run that has cases without a verdict."""
    for run in runs:
        incomplete_cases = [
            attempts for attempts in run.cases.values() if describe_missing_verdicts(attempts, run)
        ]
        if not incomplete_cases:
            continue
        errors = [
            f"{attempt.id}: {attempt.error}"
            for attempts in incomplete_cases
            for attempt in attempts
            if attempt.error
        ]
        heading = f"No verdict on {format_count(len(incomplete_cases), 'case')}."
        details = "\n".join(map(escape_line, [heading, *errors[:_MAX_LISTED_ERRORS]]))
        yield ReportItem(_get_run_label(run), "error", details=details)


def _format_responses(score: PackScore, runs: Sequence[Run]) -> str:
    lines = []
    for case in score.pack.cases if score.pack else ():
        run_attempts = [
            (run, attempt) for run in runs for attempt in run.cases[case.id] if attempt.has_output
        ]
        if run_attempts:
            _, first_attempt = run_attempts[0]
            lines.append(escape_line(f"{case.id}: {first_attempt.question}"))
        for run, attempt in run_attempts:
            lines.append(escape_line(f"  {run.header.label} · {_format_attempt_result(attempt)}"))
            lines += [f"    {line}" for line in format_output(attempt, Redaction()).split("\n")]
    return "\n".join(lines)


def _format_attempt_result(attempt: Attempt) -> str:
    status = "passed" if attempt.passed else "failed"
    if attempt.error:
        status = "error"
    return f"{status} · {attempt.failures[0]['reason']:.100}" if attempt.failures else status
