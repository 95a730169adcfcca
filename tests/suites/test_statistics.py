"""The p-values of the permutation tests, against SciPy and against exhaustive enumeration."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from semdiff.suites.matching import _merge_equivalent_outputs
from semdiff.suites.statistics import (
    PassCount,
    _compute_match_weights,
    adjust_p_values,
    compute_match_distribution,
    compute_pass_distribution,
    estimate_rate_change,
    pool_distributions,
)

OUTPUT_INDICES = st.lists(st.integers(0, 3), min_size=2, max_size=4)


def generate_pass_counts(max_total):
    return st.integers(1, max_total).flatmap(
        lambda total: st.builds(PassCount, st.integers(0, total), st.just(total))
    )


def enumerate_permutations(baseline, candidate):
    """Yield the pass counts of every assignment of a case's attempts to the two runs."""
    pass_count = baseline.passed + candidate.passed
    verdicts = [1] * pass_count + [0] * (baseline.total + candidate.total - pass_count)
    for candidate_verdicts in itertools.combinations(verdicts, candidate.total):
        passed = sum(candidate_verdicts)
        yield PassCount(pass_count - passed, baseline.total), PassCount(passed, candidate.total)


def compute_fisher_p_value(baseline, candidate, alternative):
    table = [[count.passed, count.total - count.passed] for count in (baseline, candidate)]
    return stats.fisher_exact(table, alternative=alternative).pvalue


def compute_scipy_p_value(matches, baseline, candidate, **options):
    def count_matches(baseline, candidate):
        return np.array(matches)[np.ix_(baseline, candidate)].sum()

    samples = baseline, candidate
    return stats.permutation_test(samples, count_matches, alternative="less", **options).pvalue


def count_outputs(output_indices, output_count):
    return [output_indices.count(index) for index in range(output_count)]


@given(generate_pass_counts(60), generate_pass_counts(60))
def test_case_p_value_equals_fisher_exact_test(baseline, candidate):
    distribution = compute_pass_distribution(baseline, candidate)
    lower_tail = compute_fisher_p_value(baseline, candidate, "greater")
    upper_tail = compute_fisher_p_value(baseline, candidate, "less")
    assert distribution.p_value == pytest.approx(lower_tail, rel=1e-9)
    assert distribution.reverse_tails().p_value == pytest.approx(upper_tail, rel=1e-9)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(generate_pass_counts(3), generate_pass_counts(3)), min_size=1, max_size=3)
)
def test_pooled_and_adjusted_p_values_equal_enumeration(cases):
    def sum_candidate_passes(cases):
        return sum(candidate.passed for _, candidate in cases)

    def compute_p_values(cases):
        return [compute_pass_distribution(*case).p_value for case in cases]

    distributions = [compute_pass_distribution(*case) for case in cases]
    permutations = list(itertools.product(*(enumerate_permutations(*case) for case in cases)))
    null_statistics = np.array(list(map(sum_candidate_passes, permutations)))
    expected_pooled = np.mean(null_statistics <= sum_candidate_passes(cases))
    assert pool_distributions(distributions).p_value == pytest.approx(expected_pooled)
    p_values = compute_p_values(cases)
    null_minima = np.array([min(compute_p_values(permutation)) for permutation in permutations])
    expected_adjusted = [np.mean(null_minima <= p_value + 1e-12) for p_value in p_values]
    assert adjust_p_values(p_values, distributions) == pytest.approx(expected_adjusted)


def test_pooled_single_attempts_equal_sign_test():
    verdict_pairs = [(1, 0)] * 40 + [(0, 1)] * 22 + [(1, 1)] * 500
    distributions = [
        compute_pass_distribution(PassCount(baseline, 1), PassCount(candidate, 1))
        for baseline, candidate in verdict_pairs
    ]
    expected = stats.binomtest(22, 62, alternative="less").pvalue
    assert pool_distributions(distributions).p_value == pytest.approx(expected)


@pytest.mark.parametrize(("passed", "p_value"), [(0, 0), (10, 1)])
def test_p_value_of_statistic_in_truncated_tail(passed, p_value):
    distribution = compute_pass_distribution(PassCount(10 - passed, 10), PassCount(passed, 10))
    pooled = pool_distributions([distribution] * 300)
    assert pooled.p_value == pytest.approx(p_value, abs=1e-12)
    assert pooled.reverse_tails().p_value == pytest.approx(1 - p_value, abs=1e-12)


@settings(max_examples=40)
@given(st.lists(st.booleans(), min_size=16, max_size=16), OUTPUT_INDICES, OUTPUT_INDICES)
def test_match_p_value_equals_scipy_permutation_test(cells, baseline, candidate):
    matches = tuple(tuple(cells[4 * i + j] or i == j for j in range(4)) for i in range(4))
    counts = count_outputs(baseline, 4), count_outputs(candidate, 4)
    expected = compute_scipy_p_value(matches, baseline, candidate, n_resamples=np.inf)
    assert compute_match_distribution(matches, *counts).p_value == pytest.approx(expected)
    merged = _merge_equivalent_outputs(matches, *counts)
    assert compute_match_distribution(*merged).p_value == pytest.approx(expected)


def test_many_distinct_outputs_are_sampled_with_fixed_seed():
    rng, size = random.Random(1), 24
    matches = tuple(
        tuple(i == j or rng.random() < (0.6 if i // 12 == j // 12 else 0.5) for j in range(size))
        for i in range(size)
    )
    baseline, candidate = list(range(12)), list(range(12, 24))
    counts = count_outputs(baseline, size), count_outputs(candidate, size)
    p_value = compute_match_distribution(matches, *counts).p_value
    expected = compute_scipy_p_value(matches, baseline, candidate, random_state=0)
    assert p_value == pytest.approx(expected, abs=0.015)
    _compute_match_weights.cache_clear()
    assert compute_match_distribution(matches, *counts).p_value == p_value


@pytest.mark.parametrize(("case_count", "attempt_count"), [(20, 1), (5, 4), (10, 10)])
@pytest.mark.parametrize(("baseline_rate", "candidate_rate"), [(0.5, 0.5), (0.95, 0.9), (0.9, 0.6)])
def test_confidence_interval_coverage(case_count, attempt_count, baseline_rate, candidate_rate):
    rates = baseline_rate, candidate_rate
    trials = np.random.default_rng(0).binomial(attempt_count, rates, (600, case_count, 2))
    coverage = []
    for trial in trials.tolist():
        pairs = [tuple(PassCount(passed, attempt_count) for passed in case) for case in trial]
        _, lower_bound, upper_bound = estimate_rate_change(pairs)
        coverage.append(lower_bound <= candidate_rate - baseline_rate <= upper_bound)
        assert upper_bound - lower_bound < 1.2
    assert np.mean(coverage) >= 0.94
