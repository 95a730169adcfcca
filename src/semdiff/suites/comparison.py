"""Compares two runs: pairs their cases, collects the evidence on each, and applies the gate."""

from dataclasses import dataclass, replace
from typing import Any

from semdiff.comparison.options import Options
from semdiff.errors import SemdiffError
from semdiff.messages.run_file import Attempt, Run
from semdiff.outcome import ConfigChange, Gate
from semdiff.redaction import Redaction
from semdiff.suites.config_changes import find_config_changes
from semdiff.suites.evidence import CaseResult, Evidence, count_passes, describe_missing_verdicts
from semdiff.suites.failures import collect_check_failures
from semdiff.suites.gates import (
    MIN_SIGNIFICANCE_ATTEMPTS,
    Inconclusive,
    apply_gate,
    find_inconclusive_cause,
    select_default_gate,
)
from semdiff.suites.significance import Significance

_STATUS_ORDER = (
    "error",
    "missing",
    "regressed",
    "flaky",
    "modified",
    "added",
    "improved",
    "unchanged",
)
_INCONSISTENT_BASELINE_MESSAGE = (
    "No two of the baseline's outputs match, so a change cannot be detected. Compare with"
    " --policy consistent, or add checks to the case."
)


@dataclass(frozen=True)
class RunComparison:
    """The result of `compare_runs`."""

    baseline: Run
    candidate: Run
    cases: list[CaseResult]
    """Sorted by severity, the most severe first."""
    gate: Gate
    is_default_gate: bool
    significance: Significance
    config_changes: list[ConfigChange]
    inconclusive: Inconclusive | None

    @property
    def compared_cases(self) -> list[CaseResult]:
        return [case for case in self.cases if case.evidence]


def redact_case_ids(run: Run, redaction: Redaction) -> Run:
    """Return `run` with its case IDs redacted, so that they match those of a new run.

    A run has unredacted IDs if another tool wrote it, or if it predates a `redact` entry.
    """
    cases: dict[str, list[Attempt]] = {}
    for case_id, attempts in run.cases.items():
        cases.setdefault(redaction.redact_id(case_id), []).extend(attempts)
    return replace(run, cases=cases)


def compare_runs(
    baseline: Run,
    candidate: Run,
    options: Options,
    gate: Gate | None,
    *,
    use_stored_policies: bool = True,
) -> RunComparison:
    """Compare `candidate` with `baseline`, case by case.

    Args:
        baseline: The reference run.
        candidate: The run under test.
        options: The redaction, and the options for comparing cases without checks by meaning.
        gate: The rule that decides which cases fail. None selects it by the number of attempts.
        use_stored_policies: Whether a policy stored with a case overrides `options.rules`.

    Raises:
        SemdiffError: A run is empty, a policy path matches nothing, or there are too many pairs
            of outputs to compare.
    """
    for run in (baseline, candidate):
        if not run.cases:
            raise SemdiffError(f"{run.name} contains no attempts.")
    case_ids = baseline.cases | candidate.cases
    cases = [_pair_attempts(case_id, baseline, candidate) for case_id in case_ids]
    if unchecked := [case for case in cases if case.status == "unchanged" and not case.evidence]:
        from semdiff.suites.matching import match_outputs

        results = match_outputs(unchecked, options, use_stored_policies=use_stored_policies)
        cases = [results.get(case.id, case) for case in cases]
    selected_gate = gate or select_default_gate(cases)
    cases = _exclude_inconsistent_baselines(cases, selected_gate)
    cases, significance = apply_gate(cases, selected_gate)
    cases = sorted((_add_diagnostics(case, options.redaction) for case in cases), key=_get_sort_key)
    config_changes = [
        ConfigChange(name, *map(options.redaction.redact_text, values))
        for name, *values in find_config_changes(baseline, candidate, cases)
    ]
    return RunComparison(
        baseline,
        candidate,
        cases,
        selected_gate,
        is_default_gate=gate is None,
        significance=significance,
        config_changes=config_changes,
        inconclusive=find_inconclusive_cause(cases, selected_gate),
    )


def _pair_attempts(case_id: str, baseline: Run, candidate: Run) -> CaseResult:
    """Return the case's result before the gate is applied.

    A result with the default status and no evidence must still be compared by meaning.
    """
    case = CaseResult(case_id, baseline.cases.get(case_id, []), candidate.cases.get(case_id, []))
    if not case.candidate:
        return case._replace(status="missing", details="The candidate lacks this case.")
    sides = (case.baseline, case.candidate)
    for attempts, run in zip(sides, (baseline, candidate), strict=True):
        if attempts and (message := describe_missing_verdicts(attempts, run)):
            return case.with_error(message)
    if not case.baseline:
        return case._replace(status="added")
    hashes = [{attempt.case_hash for attempt in attempts} - {None} for attempts in sides]
    if all(hashes) and hashes[0] != hashes[1]:
        return case._replace(status="modified")
    checked_flags = [{attempt.is_checked for attempt in attempts} for attempts in sides]
    if checked_flags == [{True}, {True}]:
        return case._replace(evidence=Evidence.from_pass_counts(*map(count_passes, sides)))
    if {True, False} in checked_flags:
        return case.with_error('Only some attempts of this case have a "passed" field.')
    if not all(attempt.has_output for attempts in sides for attempt in attempts):
        return case.with_error(
            "This case needs verdicts in both runs, or outputs in both. --compact stores no output."
        )
    return case


def _exclude_inconsistent_baselines(cases: list[CaseResult], gate: Gate) -> list[CaseResult]:
    """Give the status `error` to the cases in which no two baseline outputs match.

    Two or three outputs can all differ by chance. Such a case still contributes to the pooled
    test of the `significant` gate, provided that some other baseline is consistent.
    """
    allow_small_cases = gate is Gate.significant and any(
        case.evidence and case.evidence.is_semantic and not case.evidence.has_inconsistent_baseline
        for case in cases
    )

    def is_excluded(case: CaseResult) -> bool:
        if not (case.evidence and case.evidence.has_inconsistent_baseline):
            return False
        return not (allow_small_cases and len(case.baseline) < MIN_SIGNIFICANCE_ATTEMPTS)

    return [
        case.with_error(_INCONSISTENT_BASELINE_MESSAGE) if is_excluded(case) else case
        for case in cases
    ]


def _add_diagnostics(case: CaseResult, redaction: Redaction) -> CaseResult:
    """Return `case` with its failed checks as `differences`, and with `details` redacted."""
    if case.status == "unchanged" and not case.fails:
        return case
    if case.evidence and case.evidence.is_semantic:
        differences = case.differences
    else:
        differences = tuple(collect_check_failures(case.candidate, case.baseline, redaction))
    return case._replace(differences=differences, details=redaction.redact_text(case.details))


def _get_sort_key(case: CaseResult) -> tuple[Any, ...]:
    return (
        case.status != "error",
        not case.fails,
        _STATUS_ORDER.index(case.status),
        not case.has_zero_tolerance_failure,
        case.consistency if case.is_contradicted else 1,
        case.evidence.distribution.p_value if case.evidence else 1,
    )
