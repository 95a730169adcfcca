"""Averages response metrics, such as word and refusal counts, over attempts and cases."""

from collections.abc import Mapping
from functools import cache

from semdiff.messages.run_file import Attempt
from semdiff.text.response_metrics import ResponseMetrics, measure_response

MetricMeans = dict[str, float]
"""The mean of each field of `ResponseMetrics`."""


def compute_case_metrics(cases: Mapping[str, list[Attempt]]) -> dict[str, MetricMeans]:
    """Return the means by case ID, omitting cases that store neither outputs nor metrics."""
    measure_cached = cache(measure_response)
    metrics_by_case = {}
    for case_id, attempts in cases.items():
        rows = [
            attempt.response_metrics
            or measure_cached(attempt.reply.answer, attempt.reply.finish_reason)
            for attempt in attempts
            if attempt.response_metrics or attempt.has_output
        ]
        if rows:
            means = (sum(column) / len(rows) for column in zip(*rows, strict=True))
            metrics_by_case[case_id] = dict(zip(ResponseMetrics._fields, means, strict=True))
    return metrics_by_case


def average_metrics(metrics_by_case: Mapping[str, MetricMeans]) -> MetricMeans | None:
    """Return the unweighted mean over the cases, or None if there are none."""
    if not metrics_by_case:
        return None
    return {
        name: sum(means[name] for means in metrics_by_case.values()) / len(metrics_by_case)
        for name in ResponseMetrics._fields
    }


def find_new_refusals(
    baseline: Mapping[str, MetricMeans], candidate: Mapping[str, MetricMeans]
) -> list[str]:
    """Return the IDs of the cases whose refusal rate rose from 0 to at least 50%."""
    return [
        case_id
        for case_id, means in baseline.items()
        if means["refusals"] == 0 and case_id in candidate and candidate[case_id]["refusals"] >= 0.5
    ]
