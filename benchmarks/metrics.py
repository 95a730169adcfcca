"""Computes error rates, confidence intervals and timings from the results of a tool."""

from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

POSTERIOR_SAMPLE_COUNT = 2000


class ToolMetrics(NamedTuple):
    """One tool on one file of pairs. The arrays and lists have one item per completed pair."""

    is_same: np.ndarray
    is_wrong: np.ndarray
    kinds: list
    seconds: list
    peak_bytes: int

    @property
    def false_negatives(self):
        """For each changed pair, whether it passed."""
        return self.is_wrong[~self.is_same]

    @property
    def false_positives(self):
        """For each pair with the same meaning, whether it failed."""
        return self.is_wrong[self.is_same]

    @property
    def has_both_labels(self):
        return 0 < self.is_same.sum() < len(self.is_same)

    @property
    def balanced_error_rate(self):
        return (self.false_negatives.mean() + self.false_positives.mean()) / 2

    @property
    def mean_milliseconds(self):
        return 1000 * fmean(self.seconds)


def compute_metrics(pairs, results):
    """Return the metrics of the first `len(results)` pairs, which the tool completed."""
    pairs = pairs[: len(results)]
    is_same = np.array([pair["is_same"] for pair in pairs])
    if any("score" in result for result in results):
        scores = np.array([result.get("score", -1) for result in results])
        is_passed = scores >= find_best_threshold(scores, is_same)
    else:
        is_passed = np.array([result["ok"] for result in results])
    return ToolMetrics(
        is_same=is_same,
        is_wrong=is_passed != is_same,
        kinds=[pair["kind"] for pair in pairs],
        seconds=[result["seconds"] for result in results],
        peak_bytes=results[-1]["peak_bytes"],
    )


def find_best_threshold(scores, is_same):
    """Minimize the balanced error rate on the evaluated pairs, which favours the peer."""
    weights = np.where(is_same, 1 / max(is_same.sum(), 1), 1 / max((~is_same).sum(), 1))
    return min(scores, key=lambda threshold: weights[(scores >= threshold) != is_same].sum())


def compute_rate_interval(is_wrong):
    """Return the 95% Clopper–Pearson interval of the error rate."""
    return binomtest(int(is_wrong.sum()), len(is_wrong)).proportion_ci()


def compute_balanced_error_interval(metrics):
    """Return the 95% interval of the balanced error rate, from each rate's Jeffreys posterior."""
    generator = np.random.default_rng(0)
    samples = [
        generator.beta(is_wrong.sum() + 0.5, (~is_wrong).sum() + 0.5, POSTERIOR_SAMPLE_COUNT)
        for is_wrong in (metrics.false_negatives, metrics.false_positives)
    ]
    return np.quantile(np.mean(samples, axis=0), [0.025, 0.975])


def compute_time_ratio(metrics, reference):
    """Return the time of `metrics` divided by that of `reference`, on the pairs both completed."""
    pair_count = min(len(metrics.seconds), len(reference.seconds))
    return sum(metrics.seconds[:pair_count]) / sum(reference.seconds[:pair_count])
