"""The three hypothesis tests of the `significant` gate, and their statistical power.

Each test rejects only on low statistics, and the statistics of different cases are independent.
By Harris's inequality, the probability that no test rejects is therefore at least the product of
the individual probabilities. The alphas below keep that product above 95%.
"""

from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple

from semdiff.suites.evidence import Evidence
from semdiff.suites.statistics import (
    TIE_FACTOR,
    adjust_p_values,
    compute_total_regression_p_value,
    pool_distributions,
)


class SignificanceLevels(NamedTuple):
    """The alpha of each test."""

    pooled: float = 0.025
    """For the sum of the statistics of all cases."""
    single_case: float = 0.025
    """For the adjusted p-value of each case."""
    several_cases: float = 0.0005
    """For the number of cases with a small unadjusted p-value."""


# A semantic total regression in four attempts has p = 2/70, not 1/70. The pooled alpha is lowered
# to compensate for the higher single-case alpha that this requires.
_SEMANTIC_LEVELS = SignificanceLevels(pooled=0.02, single_case=0.03)
_MIN_PER_CASE_ALPHA = 0.005  # The several-cases test counts a case with a p-value up to this.
_POWER_SAMPLE_SIZE = 50


class Significance(NamedTuple):
    """The results of the three tests. Each list has one entry per tested case."""

    levels: SignificanceLevels
    p_pooled: float
    p_adjusted: list[float]
    p_several: float
    significant_cases: list[bool]
    """Whether each case contributes to a significant result."""
    is_pooled_significant: bool
    """Whether the pooled test rejects without the individually significant cases."""


def compute_significance(
    cases: Sequence[Evidence], tail: Literal["lower", "upper"] = "lower"
) -> Significance:
    """Test `cases` for a regression (lower `tail`) or an improvement (upper `tail`)."""
    has_semantic_case = any(case.is_semantic for case in cases)
    levels = _SEMANTIC_LEVELS if has_semantic_case else SignificanceLevels()
    distributions = [case.distribution for case in cases]
    if tail == "upper":
        distributions = [distribution.reverse_tails() for distribution in distributions]
    p_values = [distribution.p_value for distribution in distributions]
    p_adjusted = adjust_p_values(p_values, distributions)

    # Improvements cancel regressions in the pooled test, and every case that changes reduces the
    # power of the adjusted test. The several-cases test is affected by neither.
    per_case_alpha = min(
        max(_compute_max_total_regression_p_value(cases), _MIN_PER_CASE_ALPHA), levels.single_case
    )
    indicators = [distribution.to_indicator(per_case_alpha) for distribution in distributions]
    p_several = pool_distributions(indicators).p_value
    outlier_flags = [
        _is_significant(adjusted_p_value, levels.single_case)
        or (p_several <= levels.several_cases and _is_significant(p_value, per_case_alpha))
        for p_value, adjusted_p_value in zip(p_values, p_adjusted, strict=True)
    ]

    # A semantic statistic counts a candidate attempt once per baseline attempt that it matches,
    # so pass counts are scaled to the same unit.
    weighted = [
        distribution.scale_statistic(case.sizes[0])
        if has_semantic_case and not case.is_semantic
        else distribution
        for distribution, case in zip(distributions, cases, strict=True)
    ]
    p_pooled = p_without_outliers = pool_distributions(weighted).p_value
    if any(outlier_flags):  # Otherwise one total regression would flag unrelated noisy cases.
        p_without_outliers = pool_distributions(
            [
                distribution
                for distribution, is_outlier in zip(weighted, outlier_flags, strict=True)
                if not is_outlier
            ]
        ).p_value
    is_pooled_significant = _is_significant(p_without_outliers, levels.pooled)
    significant_cases = [
        is_outlier or (is_pooled_significant and distribution.is_below_mean)
        for is_outlier, distribution in zip(outlier_flags, distributions, strict=True)
    ]
    return Significance(
        levels, p_pooled, p_adjusted, p_several, significant_cases, is_pooled_significant
    )


def estimate_required_attempts(cases: Sequence[Evidence], levels: SignificanceLevels) -> int | None:
    """Return the attempts per run at which a total regression of one case is significant.

    Returns:
        None if the attempts in `cases` already suffice.
    """
    competing_cases = [case for case in cases if len(case.distribution.pmf) > 1]
    if regressed_case := next((case for case in competing_cases if case.is_total_regression), None):
        competing_cases.remove(regressed_case)
    p_value = _compute_max_total_regression_p_value(cases)
    [p_competing] = adjust_p_values([p_value], [case.distribution for case in competing_cases])
    if _is_significant(1 - (1 - p_value) * (1 - p_competing), levels.single_case):
        return None
    is_semantic = any(case.is_semantic for case in cases)
    test_count = 1 + len(competing_cases)
    return next(
        size
        for size in count(min(min(case.sizes) for case in cases) + 1)
        if test_count * compute_total_regression_p_value(size, size, is_semantic=is_semantic)
        <= levels.single_case
    )


def has_power(cases: Sequence[Evidence]) -> bool:
    """Return whether any candidate with the same number of attempts could fail the tests."""
    # A regression is never harder to detect in more cases, and a small sample usually suffices.
    for sample in (cases[:_POWER_SAMPLE_SIZE], cases):
        worst_outcome = [case.assume_total_regression() for case in sample]
        if any(compute_significance(worst_outcome).significant_cases):
            return True
    return False


def _compute_max_total_regression_p_value(cases: Sequence[Evidence]) -> float:
    designs = {(case.sizes, case.is_semantic) for case in cases}
    p_values = (
        compute_total_regression_p_value(*sizes, is_semantic=is_semantic)
        for sizes, is_semantic in designs
    )
    return max(p_values, default=1)


def _is_significant(p_value: float, alpha: float) -> bool:
    return p_value <= alpha * TIE_FACTOR
