"""Gates: the rules that assign each case its status and decide whether it fails."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from semdiff.outcome import Gate
from semdiff.suites.evidence import CaseResult, Evidence
from semdiff.suites.significance import Significance, compute_significance, has_power

MIN_SIGNIFICANCE_ATTEMPTS = 4


class Inconclusive(NamedTuple):
    """The reason that a gate has no verdict although no case fails it."""

    cause: Literal["no passes", "no power", "undecided cases"]
    case_ids: Sequence[str] = ()


def select_default_gate(cases: Sequence[CaseResult]) -> Gate:
    has_enough_attempts = all(
        case.min_attempt_count >= MIN_SIGNIFICANCE_ATTEMPTS for case in cases if case.evidence
    )
    return Gate.significant if has_enough_attempts else Gate.regression


def apply_gate(cases: Sequence[CaseResult], gate: Gate) -> tuple[list[CaseResult], Significance]:
    """Return `cases` with `status`, `p_adjusted` and `fails` set, and the regression tests."""
    compared_cases = [(case, case.evidence) for case in cases if case.evidence]
    all_evidence = [evidence for _, evidence in compared_cases]
    regression = compute_significance(all_evidence)
    improvement = compute_significance(all_evidence, tail="upper")
    status_gate = select_default_gate(cases) if gate in (Gate.cases, Gate.none) else gate
    results = {case.id: case for case in cases}
    for index, (case, evidence) in enumerate(compared_cases):
        is_regression = regression.significant_cases[index]
        if status_gate is Gate.significant:
            is_improvement = improvement.significant_cases[index]
            status = _classify_by_significance(evidence, is_regression, is_improvement)
        else:
            status = _classify_by_rate(evidence)
        if gate is Gate.significant:
            fails = is_regression
        else:
            fails = status == "regressed" and (gate is Gate.regression or evidence.is_semantic)
        p_adjusted = regression.p_adjusted[index]
        results[case.id] = case._replace(status=status, p_adjusted=p_adjusted, fails=fails)
    return [_apply_overrides(case, gate) for case in results.values()], regression


def find_inconclusive_cause(cases: Sequence[CaseResult], gate: Gate) -> Inconclusive | None:
    """Return why `gate` may not pass on the results of `apply_gate`.

    Returns:
        None if the gate fails, or if a pass is valid.
    """
    all_evidence = [case.evidence for case in cases if case.evidence]
    if gate is Gate.none or not all_evidence or any(case.fails for case in cases):
        return None
    if not any(evidence.baseline.passed for evidence in all_evidence):
        # A candidate with any pass is better than a baseline with none.
        is_improvement = any(evidence.candidate.passed for evidence in all_evidence)
        return None if is_improvement else Inconclusive("no passes")
    if gate is not Gate.significant:
        return None
    if not has_power(all_evidence):
        return Inconclusive("no power")
    case_ids = [case.id for case in cases if case.evidence and _is_undecided(case.evidence)]
    return Inconclusive("undecided cases", case_ids) if case_ids else None


def _apply_overrides(case: CaseResult, gate: Gate) -> CaseResult:
    """Apply the rules that depend on neither pass rates nor p-values."""
    has_zero_tolerance_failure = case.has_zero_tolerance_failure
    status = "regressed" if has_zero_tolerance_failure and case.evidence else case.status
    fails = gate is not Gate.none and (
        case.fails
        or has_zero_tolerance_failure
        or case.status == "missing"
        or case.is_modified_total_regression
        or (gate is Gate.cases and any(attempt.passed is False for attempt in case.candidate))
    )
    if (status, fails) == (case.status, case.fails):  # The common case needs no copy.
        return case
    return case._replace(status=status, fails=fails)


def _is_undecided(evidence: Evidence) -> bool:
    # A semantic case with one output per run contributes to no test. A checked case with fewer
    # than MIN_SIGNIFICANCE_ATTEMPTS is exempt: an unchanged system has total regressions of that
    # size in most runs, and the pooled test counts them.
    is_untested = evidence.is_semantic and evidence.sizes == (1, 1)
    return evidence.is_total_regression and (
        is_untested or min(evidence.sizes) >= MIN_SIGNIFICANCE_ATTEMPTS
    )


def _classify_by_rate(evidence: Evidence) -> str:
    if evidence.has_rate_drop:
        return "regressed"
    if evidence.candidate.rate > evidence.baseline.rate and not evidence.is_semantic:
        return "improved"
    return "flaky" if evidence.is_noisy else "unchanged"


def _classify_by_significance(evidence: Evidence, is_regression: bool, is_improvement: bool) -> str:
    if is_regression:
        return "regressed"
    if is_improvement and not evidence.is_semantic:
        return "improved"
    return "flaky" if evidence.is_noisy else _classify_by_rate(evidence)
