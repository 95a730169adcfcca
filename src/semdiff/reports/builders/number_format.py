"""Formats the counts, rates and p-values in reports."""

from collections.abc import Iterator, Mapping, Sequence

from semdiff.suites.statistics import PassCount

# The row label and the format specification of each response metric.
_METRIC_FORMATS = {
    "words": ("words", ".1f"),
    "preamble_words": ("preamble words", ".1f"),
    "headers": ("headers", ".2f"),
    "refusals": ("refusals", ".1%"),
    "valid_json": ("valid JSON", ".1%"),
}


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, in the plural unless `count` is 1."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_pass_count(pass_count: PassCount) -> str:
    return f"{pass_count.passed}/{pass_count.total}"


def format_p_value(p_value: float) -> str:
    if p_value < 0.0001:
        return "<0.0001"
    return f"{p_value:.4f}" if p_value < 0.1 else f"{p_value:.2f}"


def format_rate_change(change: float, low: float, high: float) -> str:
    """Return the `change` of a rate and its interval from `low` to `high`, in percentage points."""
    bound_format = "+z.0f" if high - low > 0.02 else "+z.1f"
    return f"{100 * change:+z.1f} ({100 * low:{bound_format}} to {100 * high:{bound_format}})"


def format_metric_rows(run_metrics: Sequence[Mapping[str, float] | None]) -> Iterator[list[str]]:
    """Yield a table row for each response metric, or no rows if a run has no metrics.

    A row has the label, the mean of the first run, and the mean and the change of each other run.
    """
    available_metrics = [metrics for metrics in run_metrics if metrics]
    if len(available_metrics) < len(run_metrics):
        return
    for key, (label, specification) in _METRIC_FORMATS.items():
        baseline, *candidates = (metrics[key] for metrics in available_metrics)
        row = [label, format(baseline, specification)]
        for candidate in candidates:
            change = format(candidate - baseline, f"+z{specification}").removesuffix("%")
            row += [format(candidate, specification), change]
        yield row
