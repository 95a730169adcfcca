"""Permutation tests, stratified by case.

Under the null hypothesis, the attempts of a case are exchangeable between the two runs. Cases are
permuted independently, so the joint null distribution follows from the per-case PMFs and the
tests are exact. Only a case with too many permutations of its distinct outputs is sampled.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import comb, prod, sqrt
from typing import NamedTuple

import numpy as np

TIE_FACTOR = 1 + 1e-9  # Equal p-values differ by rounding if they are summed in another order.
_MAX_PERMUTATIONS = 20_000
_MIN_PROBABILITY = 1e-40
_Z_95 = 1.96

MatchMatrix = tuple[tuple[bool, ...], ...]
"""`matrix[i][j]` is whether output `j` passes with output `i` as the expected value."""


class PermutationDistribution(NamedTuple):
    """An observed integer statistic, which is low if the candidate is worse, and its null PMF."""

    statistic: int
    pmf: tuple[float, ...]
    """The probability of each value of the statistic, starting at 0."""

    @property
    def p_value(self) -> float:
        """The lower-tail probability. For pass counts, this is Fisher's exact test."""
        return min(max(sum(self.pmf[: self.statistic + 1]), _MIN_PROBABILITY), 1.0)

    @property
    def is_below_mean(self) -> bool:
        mean = sum(value * probability for value, probability in enumerate(self.pmf))
        return self.statistic * TIE_FACTOR < mean

    def reverse_tails(self) -> PermutationDistribution:
        """Return the mirror image, whose `p_value` tests whether the candidate is better."""
        return PermutationDistribution(len(self.pmf) - 1 - self.statistic, self.pmf[::-1])

    def to_indicator(self, alpha: float) -> PermutationDistribution:
        """Return the distribution of a statistic that is 0 if `p_value <= alpha`, and else 1."""
        threshold = alpha * TIE_FACTOR
        tail_probability = max((p for p in accumulate(self.pmf) if p <= threshold), default=0.0)
        if not tail_probability:
            return _DEGENERATE_DISTRIBUTION
        indicator = 1 if self.p_value > threshold else 0
        return PermutationDistribution(indicator, (tail_probability, 1 - tail_probability))

    def scale_statistic(self, factor: int) -> PermutationDistribution:
        """Return the distribution of `statistic * factor`."""
        pmf = [0.0] * ((len(self.pmf) - 1) * factor + 1)
        pmf[::factor] = self.pmf
        return PermutationDistribution(self.statistic * factor, tuple(pmf))


_DEGENERATE_DISTRIBUTION = PermutationDistribution(0, (1.0,))


class PassCount(NamedTuple):
    passed: int
    total: int

    @property
    def rate(self) -> float:
        return self.passed / self.total


def compute_pass_distribution(baseline: PassCount, candidate: PassCount) -> PermutationDistribution:
    """Return the distribution of the candidate's pass count, offset so that its minimum is 0."""
    pass_count = baseline.passed + candidate.passed
    return PermutationDistribution(
        candidate.passed - max(pass_count - baseline.total, 0),
        _compute_hypergeometric_pmf(baseline.total, candidate.total, pass_count),
    )


def compute_match_distribution(
    matches: MatchMatrix, baseline_counts: Sequence[int], candidate_counts: Sequence[int]
) -> PermutationDistribution:
    """Return the distribution of the number of matching (baseline, candidate) attempt pairs.

    Args:
        matches: The match matrix of a case's distinct outputs.
        baseline_counts: The number of baseline attempts with each output.
        candidate_counts: The number of candidate attempts with each output.
    """
    observed = int(
        np.array(baseline_counts) @ np.array(matches, dtype=int) @ np.array(candidate_counts)
    )
    output_counts = tuple(map(sum, zip(baseline_counts, candidate_counts, strict=True)))
    weights, is_sampled = _compute_match_weights(matches, output_counts, sum(baseline_counts))
    if is_sampled:  # A Monte Carlo p-value is valid only if it includes the observed permutation.
        weights = weights + Counter([observed])
    minimum, total_weight = min(weights), sum(weights.values())
    pmf = tuple(weights[value] / total_weight for value in range(minimum, max(weights) + 1))
    return PermutationDistribution(observed - minimum, pmf)


def pool_distributions(distributions: Sequence[PermutationDistribution]) -> PermutationDistribution:
    """Return the distribution of the sum of the statistics, with negligible tails truncated."""
    statistic, pmf = 0, np.ones(1)
    for distribution in distributions:
        if len(distribution.pmf) > 1:
            pmf = np.convolve(pmf, distribution.pmf)
            support = np.flatnonzero(pmf > _MIN_PROBABILITY)
            statistic += distribution.statistic - int(support[0])
            pmf = pmf[support[0] : support[-1] + 1]
    # Pad with zeros if the observed statistic is in a truncated tail.
    lower_padding = (0.0,) if statistic < 0 else ()
    upper_padding = (0.0,) * max(statistic - len(pmf) + 1, 0)
    return PermutationDistribution(
        max(statistic, 0), lower_padding + tuple(pmf.tolist()) + upper_padding
    )


def adjust_p_values(
    p_values: Sequence[float], distributions: Sequence[PermutationDistribution]
) -> list[float]:
    """Apply the Westfall–Young min-p adjustment for multiple testing.

    Each result is the null probability that any of `distributions` yields a p-value at most as
    large. A case that always passes cannot yield a small one, so unlike the Bonferroni correction
    this loses no power to it.
    """
    thresholds = np.array(p_values) * TIE_FACTOR
    log_no_rejection = np.zeros(len(p_values))
    for pmf, case_count in Counter(distribution.pmf for distribution in distributions).items():
        cdf = np.array([0.0, *accumulate(pmf)])
        rejection_probability = cdf[np.searchsorted(cdf, thresholds, side="right") - 1]
        log_no_rejection += case_count * np.log1p(-np.minimum(rejection_probability, 1 - 1e-16))
    return list((-np.expm1(log_no_rejection)).tolist())


def estimate_rate_change(
    pairs: Sequence[tuple[PassCount, PassCount]],
) -> tuple[float, float, float]:
    """Return the mean change in pass rate, and the bounds of its 95% confidence interval.

    The variance is that of the permutation distribution, plus a pseudo-count of two failures.
    Without it, a few attempts with identical verdicts would give an interval of zero width.

    Args:
        pairs: The (baseline, candidate) pass counts of each case. Must not be empty.
    """
    change = sum(candidate.rate - baseline.rate for baseline, candidate in pairs) / len(pairs)
    variance = 0.0
    for baseline, candidate in pairs:
        size = baseline.total + candidate.total
        pass_count = baseline.passed + candidate.passed
        weight = 1 / baseline.total + 1 / candidate.total
        variance += weight * pass_count * (size - pass_count) / (size * (size - 1))
        variance += 2 * (weight / 2) ** 2 / len(pairs)
    margin = _Z_95 * sqrt(variance) / len(pairs)
    return change, max(change - margin, -1), min(change + margin, 1)


def compute_total_regression_p_value(
    baseline_size: int, candidate_size: int, *, is_semantic: bool
) -> float:
    """Return the p-value of a case that went from always passing, or matching, to never."""
    # Swapping two runs of equal size does not change the number of matches between them.
    extreme_count = 2 if is_semantic and baseline_size == candidate_size else 1
    return min(extreme_count / comb(baseline_size + candidate_size, baseline_size), 1.0)


@lru_cache(maxsize=4096)
def _compute_hypergeometric_pmf(
    baseline_size: int, candidate_size: int, pass_count: int
) -> tuple[float, ...]:
    support = range(max(pass_count - baseline_size, 0), min(pass_count, candidate_size) + 1)
    permutation_count = comb(baseline_size + candidate_size, pass_count)
    return tuple(
        comb(candidate_size, k) * comb(baseline_size, pass_count - k) / permutation_count
        for k in support
    )


@lru_cache(maxsize=4096)
def _compute_match_weights(
    matches: MatchMatrix, output_counts: tuple[int, ...], baseline_size: int
) -> tuple[Counter[int], bool]:
    """Return the null weight of each match count, and whether the weights are sampled."""
    # Each row of `permutations` holds the number of baseline attempts with each output.
    shape = [count + 1 for count in output_counts]
    is_sampled = prod(shape) > _MAX_PERMUTATIONS
    if is_sampled:
        permutations = np.random.default_rng(0).multivariate_hypergeometric(
            output_counts, baseline_size, _MAX_PERMUTATIONS, "count"
        )
        permutation_weights = np.ones(len(permutations))
    else:
        permutations = np.indices(shape).reshape(len(shape), -1).T
        permutations = permutations[permutations.sum(axis=1) == baseline_size]
        permutation_count = comb(sum(output_counts), baseline_size)
        permutation_weights = np.array(
            [
                prod(map(comb, output_counts, permutation, strict=True)) / permutation_count
                for permutation in permutations.tolist()
            ]
        )
    matches_by_output = permutations @ np.array(matches, dtype=float)
    match_counts = (matches_by_output * (output_counts - permutations)).sum(axis=1).astype(int)
    weights = np.bincount(match_counts, permutation_weights)
    support = np.flatnonzero(weights)
    return Counter({int(value): weights[value].item() for value in support}), is_sampled
