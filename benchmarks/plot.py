"""Plots each tool's error rate against its time, with one subplot per file of pairs."""

import math

import matplotlib
from matplotlib.figure import Figure

from metrics import compute_balanced_error_interval

COLUMN_COUNT = 4
MARKERS = "osD^vP*X"


def save_plot(metrics_by_file, path):
    """Write the plot to `path`. `metrics_by_file` maps a file name and a tool to `ToolMetrics`."""
    row_count = math.ceil(len(metrics_by_file) / COLUMN_COUNT)
    figure = Figure(figsize=(11, 2.8 * row_count + 0.6), layout="constrained")
    grid = figure.subplots(row_count, COLUMN_COUNT, sharex=True, sharey=True, squeeze=False)
    subplots = list(grid.flat)
    tools = list(dict.fromkeys(tool for by_tool in metrics_by_file.values() for tool in by_tool))
    handles = {}
    for axes, (file_name, metrics_by_tool) in zip(subplots, metrics_by_file.items(), strict=False):
        axes.set(title=file_name, xscale="log", ylim=(0, 65))
        axes.grid(alpha=0.25)
        for tool, metrics in metrics_by_tool.items():
            if metrics.has_both_labels:
                index = tools.index(tool)
                low, high = 100 * compute_balanced_error_interval(metrics)
                axes.vlines(metrics.mean_milliseconds, low, high, color=f"C{index}")
                [handles[tool]] = axes.plot(
                    metrics.mean_milliseconds,
                    100 * metrics.balanced_error_rate,
                    f"{MARKERS[index]}C{index}",
                )
    for axes in subplots[len(metrics_by_file) :]:
        axes.remove()
    figure.legend(handles.values(), handles, loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel("milliseconds per pair")
    figure.supylabel("error, % (mean of misses and false alarms)")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "semdiff"}):
        figure.savefig(path, metadata={"Date": None})
