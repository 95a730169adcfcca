"""The statistical evidence on one case of two runs, and the result of comparing it."""

from collections.abc import Sequence
from typing import NamedTuple

from semdiff.decisions import Difference
from semdiff.escaping import escape_line
from semdiff.messages.run_file import Attempt, Run
from semdiff.suites.statistics import (
    PassCount,
    PermutationDistribution,
    compute_match_distribution,
    compute_pass_distribution,
)

ZERO_TOLERANCE_CHECKS = ("forbidden", "never_calls")
_TWO_DISTINCT_OUTPUTS = ((True, False), (False, True))


class Evidence(NamedTuple):
    """The counts and the null distribution of one case that both runs have."""

    baseline: PassCount
    """Passing attempts or, if `is_semantic`, matching pairs of baseline attempts."""
    candidate: PassCount
    """Passing attempts or, if `is_semantic`, matching (baseline, candidate) pairs."""
    distribution: PermutationDistribution
    sizes: tuple[int, int]
    """The number of attempts in the baseline and in the candidate."""
    is_semantic: bool = False
    """Whether the case has no checks, so that its outputs are compared by meaning."""

    @classmethod
    def from_pass_counts(cls, baseline: PassCount, candidate: PassCount) -> Evidence:
        distribution = compute_pass_distribution(baseline, candidate)
        return cls(baseline, candidate, distribution, (baseline.total, candidate.total))

    @property
    def has_rate_drop(self) -> bool:
        return self.candidate.rate < self.baseline.rate

    @property
    def has_inconsistent_baseline(self) -> bool:
        """Whether no two outputs of the baseline match."""
        return self.is_semantic and not self.baseline.passed

    @property
    def is_noisy(self) -> bool:
        return self.has_inconsistent_baseline or any(
            0 < count.passed < count.total for count in (self.baseline, self.candidate)
        )

    @property
    def is_total_regression(self) -> bool:
        """Whether the case went from always passing, or matching, to never."""
        return self.has_rate_drop and not self.is_noisy

    def assume_total_regression(self) -> Evidence:
        """Return the evidence that a candidate with no passing or matching attempt would give."""
        no_passes = PassCount(0, self.candidate.total)
        if not self.is_semantic:
            return Evidence.from_pass_counts(self.baseline, no_passes)
        baseline_size, candidate_size = self.sizes
        distribution = compute_match_distribution(
            _TWO_DISTINCT_OUTPUTS, (baseline_size, 0), (0, candidate_size)
        )
        return self._replace(candidate=no_passes, distribution=distribution)


class CaseResult(NamedTuple):
    """The attempts of one case in both runs, and the outcome of their comparison."""

    id: str
    baseline: list[Attempt]
    candidate: list[Attempt]
    status: str = "unchanged"
    evidence: Evidence | None = None
    """None if the case is not compared."""
    differences: tuple[Difference, ...] = ()
    details: str = ""
    consistency: float | None = None
    """For changed prose: the lowest score of a claim that contradicts the baseline, else 1."""
    p_adjusted: float | None = None
    fails: bool = False
    """Whether the case fails the gate."""

    @property
    def min_attempt_count(self) -> int:
        return min(len(self.baseline), len(self.candidate))

    @property
    def question(self) -> str | None:
        attempts = (*self.candidate, *self.baseline)
        return next((attempt.question for attempt in attempts if attempt.question), None)

    @property
    def is_contradicted(self) -> bool:
        return self.consistency is not None and self.consistency < 1

    @property
    def is_modified_total_regression(self) -> bool:
        """Whether a modified case passed every baseline attempt and fails every candidate one."""
        return (
            self.status == "modified"
            and all(attempt.passed for attempt in self.baseline)
            and all(attempt.passed is False for attempt in self.candidate)
        )

    @property
    def has_zero_tolerance_failure(self) -> bool:
        """Whether one of `ZERO_TOLERANCE_CHECKS` fails in the candidate only.

        A single leak is a regression, so no significance test applies.
        """
        is_modified = self.status == "modified"  # Editing a case renumbers its checks.
        baseline_failures, candidate_failures = (
            {
                (failure["check"], None if is_modified else failure.get("number"))
                for attempt in attempts
                for failure in attempt.failures
                if failure["check"] in ZERO_TOLERANCE_CHECKS
            }
            for attempts in (self.baseline, self.candidate)
        )
        return bool(candidate_failures - baseline_failures)

    def with_error(self, details: str) -> CaseResult:
        """Return a copy that has the status `error` and is excluded from the tests."""
        return self._replace(status="error", details=details, evidence=None)


def count_passes(attempts: list[Attempt]) -> PassCount:
    return PassCount(sum(attempt.passed is True for attempt in attempts), len(attempts))


def describe_missing_verdicts(attempts: Sequence[Attempt], run: Run) -> str | None:
    """Return a message if one case's `attempts` have errors or are fewer than `run` planned."""
    planned_count = run.header.repeat or len(attempts)
    if errors := [attempt.error for attempt in attempts if attempt.error]:
        cause = escape_line(errors[0])  # A server's text must not inject lines into the report.
        return f"{len(errors)} of {planned_count} attempts in {run.name} have no verdict: {cause}"
    if len(attempts) < planned_count:
        return f"{run.name} has {len(attempts)} of its {planned_count} attempts"
    return None
