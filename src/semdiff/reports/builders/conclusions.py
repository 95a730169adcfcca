"""Builds the concluding lines of `semdiff compare`: the reason for the result, and the remedy."""

from collections.abc import Iterator, Sequence

from semdiff.outcome import Gate
from semdiff.reports.builders.number_format import format_count, format_p_value
from semdiff.reports.model import Finding
from semdiff.suites.comparison import RunComparison
from semdiff.suites.config_changes import collect_field_values
from semdiff.suites.evidence import CaseResult
from semdiff.suites.gates import MIN_SIGNIFICANCE_ATTEMPTS
from semdiff.suites.significance import Significance

_CHECK_FAILURE_REASONS = {
    Gate.regression: "passed less often",
    Gate.significant: "fell by more than noise explains",
    Gate.cases: "failed in the candidate",
}
_SEMANTIC_FAILURE_REASONS = {
    Gate.regression: "changed in meaning",
    Gate.significant: "changed by more than noise explains",
    Gate.cases: "changed in meaning",
}


def build_conclusions(
    comparison: RunComparison,
    gated_fields: Sequence[str],
    refused_ids: Sequence[str],
    required_attempts: int | None,
) -> Iterator[Finding]:
    """Yield the findings on `comparison`, in display order.

    Args:
        comparison: The result of `compare_runs`.
        gated_fields: The names of the configuration changes that fail, from `--fail-on`.
        refused_ids: The IDs of the cases that only the candidate refuses.
        required_attempts: The `--repeat` at which a total regression of one case is significant,
            or None if the runs have enough attempts.
    """
    yield from _describe_errors(comparison)
    yield from _describe_gate_result(comparison)
    yield from _describe_inconclusive_gate(comparison, gated_fields, required_attempts)
    yield from _describe_gated_fields(comparison, gated_fields)
    yield from _describe_semantic_regressions(comparison.cases)
    if refused_ids:
        yield Finding("Newly refused", names=refused_ids)
    yield from _describe_low_power(comparison, required_attempts)


def _describe_errors(comparison: RunComparison) -> Iterator[Finding]:
    runs, cases = (comparison.baseline, comparison.candidate), comparison.cases
    if unfinished_runs := [run.name for run in runs if not run.header.finished]:
        yield Finding("Not finished, so go on with `semdiff run --resume`", 2, unfinished_runs)
    has_modified_failure = any(case.fails and case.status == "modified" for case in cases)
    if error_ids := [case.id for case in cases if case.status == "error"]:
        yield Finding(f"No verdict on {format_count(len(error_ids), 'case')}", 2, error_ids)
    elif not (comparison.compared_cases or has_modified_failure):
        yield Finding("No case is in both runs unedited, so nothing was compared.", 2)


def _describe_gate_result(comparison: RunComparison) -> Iterator[Finding]:
    gate, significance, cases = comparison.gate, comparison.significance, comparison.cases
    failed_cases = [case for case in cases if case.fails and case.status != "error"]
    if missing_ids := [case.id for case in failed_cases if case.status == "missing"]:
        text = f"The candidate lacks {format_count(len(missing_ids), 'case')}"
        yield Finding(text, 1, missing_ids)
    if zero_tolerance_ids := [case.id for case in failed_cases if case.has_zero_tolerance_failure]:
        text = "A forbidden term or call is new, which is never taken for noise"
        yield Finding(text, 1, zero_tolerance_ids)
    if broken_ids := [case.id for case in failed_cases if case.is_modified_total_regression]:
        text = "Edited since the baseline, and went from always passing to never"
        yield Finding(text, 1, broken_ids)
    reported_ids = {*missing_ids, *zero_tolerance_ids, *broken_ids}
    if regressed_ids := [case.id for case in failed_cases if case.id not in reported_ids]:
        subject = format_count(len(regressed_ids), "case")
        is_pooled = gate is Gate.significant and significance.is_pooled_significant
        if is_pooled and len(regressed_ids) > 1:
            subject += ", taken together,"
        reasons = (
            _SEMANTIC_FAILURE_REASONS
            if all(map(_is_semantic, failed_cases))
            else _CHECK_FAILURE_REASONS
        )
        yield Finding(f"The gate `{gate}` fails. {subject} {reasons[gate]}", 1, regressed_ids)
    elif comparison.compared_cases and not (
        comparison.inconclusive or any(case.fails or case.status == "error" for case in cases)
    ):
        yield Finding(f"The gate `{gate}` passes.")
    if gate is Gate.significant and comparison.compared_cases:
        yield _describe_significance(significance)
    if modified_ids := [case.id for case in cases if case.status == "modified" and not case.fails]:
        yield Finding("Edited since the baseline, so not compared", names=modified_ids)


def _is_semantic(case: CaseResult) -> bool:
    return case.evidence is not None and case.evidence.is_semantic


def _describe_inconclusive_gate(
    comparison: RunComparison, gated_fields: Sequence[str], required_attempts: int | None
) -> Iterator[Finding]:
    # A change that --fail-on names is a verdict, and exit code 2 would override it.
    if not comparison.inconclusive or any(
        change.name in gated_fields for change in comparison.config_changes
    ):
        return
    prefix = f"The gate `{comparison.gate}` has no verdict."
    if required_attempts:
        remedy = f"Run both sides again: --repeat {required_attempts} would do"
    else:
        remedy = "Run both sides again with a higher --repeat"
    match comparison.inconclusive:
        case "no passes", _:
            yield Finding(f"{prefix} No attempt passes in either run, so none could regress.", 2)
        case "no power", _:
            yield Finding(
                f"{prefix} With so few attempts, it could not have failed. {remedy}. Or use"
                " --gate regression.",
                2,
            )
        case _, case_ids:
            yield Finding(
                f"{prefix} {format_count(len(case_ids), 'case')} went from always passing to never,"
                " and the runs are too small to tell that from noise",
                2,
                case_ids,
            )
            yield Finding(f"{remedy}.")


def _describe_significance(significance: Significance) -> Finding:
    levels, p_pooled = significance.levels, significance.p_pooled
    min_p_adjusted = min(significance.p_adjusted)
    text = (
        f"All cases together: p {format_p_value(p_pooled)} (fails up to {levels.pooled:g})."
        f" The worst case: adjusted p {format_p_value(min_p_adjusted)}"
        f" (fails up to {levels.single_case:g})."
    )
    if (
        any(significance.significant_cases)
        and p_pooled > levels.pooled
        and min_p_adjusted > levels.single_case
    ):
        text += " But more cases regressed than chance explains."
    return Finding(text)


def _describe_gated_fields(
    comparison: RunComparison, gated_fields: Sequence[str]
) -> Iterator[Finding]:
    runs = comparison.baseline, comparison.candidate
    changed_fields = {change.name for change in comparison.config_changes}
    runs_without_field = {
        field: [run.name for run in runs if not collect_field_values(run, field)]
        for field in gated_fields
    }
    has_failure = any(case.fails for case in comparison.cases)
    is_inconclusive = all(runs_without_field.values()) and not has_failure
    for field, run_names in runs_without_field.items():
        if field in changed_fields:
            yield Finding(f"The {field} changed, and --fail-on names it.", 1)
        elif run_names:
            text = f"--fail-on cannot see a change, since no {field} is stored in"
            yield Finding(text, 2 if is_inconclusive else 0, run_names)


def _describe_semantic_regressions(cases: Sequence[CaseResult]) -> Iterator[Finding]:
    regressed_cases = [case for case in cases if _is_semantic(case) and case.status == "regressed"]
    if contradicted_ids := [case.id for case in regressed_cases if case.is_contradicted]:
        text = f"{len(contradicted_ids)} may contradict the baseline. Read these first"
        yield Finding(text, names=contradicted_ids)
    if (consistent_count := sum(case.consistency == 1 for case in regressed_cases)) > 1:
        yield Finding(
            f"{consistent_count} only add, drop or vary claims, as free answers do. To allow that,"
            " compare with --policy consistent."
        )


def _describe_low_power(
    comparison: RunComparison, required_attempts: int | None
) -> Iterator[Finding]:
    if required_attempts is None or comparison.inconclusive:
        return
    attempt_count = min(case.min_attempt_count for case in comparison.compared_cases)
    has_significant_case = any(comparison.significance.significant_cases)
    if attempt_count >= MIN_SIGNIFICANCE_ATTEMPTS and has_significant_case:
        return
    if comparison.gate is Gate.significant:
        consequence = "one could have gone undetected"
    elif comparison.is_default_gate:
        consequence = (
            f"below {MIN_SIGNIFICANCE_ATTEMPTS} the gate is `regression`, which fails on any drop"
        )
    else:
        return
    yield Finding(
        f"Too few attempts ({attempt_count} per run) to tell a total regression of one case from"
        f" noise, so {consequence}. --repeat {required_attempts} would do."
    )
