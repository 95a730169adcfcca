"""Builds the report of `semdiff run`. There is no baseline, so only an error fails the command."""

from collections.abc import Iterator, Sequence

from semdiff.messages.run_file import Attempt, Run
from semdiff.outcome import ReportItem
from semdiff.redaction import Redaction
from semdiff.reports.builders.number_format import format_count, format_pass_count
from semdiff.reports.model import Finding, Report, Summary
from semdiff.suites.evidence import count_passes, describe_missing_verdicts
from semdiff.suites.failures import collect_check_failures
from semdiff.verdict import Verdict

_TABLE_STATUSES = ("error", "failed", "flaky")
_STATUS_ORDER = (*_TABLE_STATUSES, "passed", "recorded")


def build_run_report(run: Run) -> Report:
    """Return a report with one item for each case of `run`, most severe first."""
    items = [_build_case_item(case_id, attempts, run) for case_id, attempts in run.cases.items()]
    items.sort(key=lambda item: _STATUS_ORDER.index(item.status))
    rows = [
        [item.id, format_pass_count(count_passes(run.cases[item.id])), item.status]
        for item in items
        if item.status in _TABLE_STATUSES
    ]
    table = [["case", "passed", "result"], *rows]
    return Report("run", items, Summary(list(_describe_run(run, items)), [table]))


def _describe_run(run: Run, items: Sequence[ReportItem]) -> Iterator[Finding]:
    attempt_count = sum(map(len, run.cases.values()))
    yield Finding(f"Wrote {format_count(attempt_count, 'attempt')} to", names=[run.name])
    if run.preserved_path:
        yield Finding("The run has errors, so it did not replace", 2, [run.preserved_path])
    if not run.header.finished:
        yield Finding("It stopped early, after many errors in a row.", 2)
    if any(item.exit_code for item in items):
        flag = "--resume in place of --overwrite" if run.preserved_path else "--resume"
        yield Finding(f"The same command with {flag} repeats only what failed.", 2)
    unchecked_ids = [item.id for item in items if item.status == "recorded"]
    if unchecked_ids and run.header.compact:
        yield Finding("With no checks and no text, these cannot be compared", names=unchecked_ids)
    elif unchecked_ids:
        yield Finding("A case without checks is `recorded`; `compare` judges it by meaning.")


def _build_case_item(case_id: str, attempts: list[Attempt], run: Run) -> ReportItem:
    extra_fields = {"attempts": len(attempts), "passed": count_passes(attempts).passed}
    if error_message := describe_missing_verdicts(attempts, run):
        return ReportItem(case_id, "error", details=error_message, extra_fields=extra_fields)
    outcomes = {attempt.passed for attempt in attempts}
    if False not in outcomes:
        status = "passed" if True in outcomes else "recorded"
        return ReportItem(case_id, status, extra_fields=extra_fields)
    if run.header.compact:  # the text must not reach a CI log either
        attempts = [attempt.remove_text() for attempt in attempts]
    verdict = Verdict(tuple(collect_check_failures(attempts, [], Redaction())))
    status = "failed" if len(outcomes) == 1 else "flaky"
    return ReportItem(case_id, status, verdict, extra_fields=extra_fields)
