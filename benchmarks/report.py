"""Prints the results of compare_tools.py as Markdown tables, and plots error against time."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from metrics import (
    compute_balanced_error_interval,
    compute_metrics,
    compute_rate_interval,
    compute_time_ratio,
)
from plot import save_plot


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")


def format_error_rate(is_wrong):
    if not len(is_wrong):
        return "none tried"
    low, high = (100 * bound for bound in compute_rate_interval(is_wrong))
    percent = 100 * is_wrong.mean()
    return f"{is_wrong.sum()} in {len(is_wrong)}, {percent:.1f}% ({low:.0f}–{high:.0f})"


def format_balanced_error_rate(metrics):
    if not metrics.has_both_labels:
        return ""
    low, high = 100 * compute_balanced_error_interval(metrics)
    return f"{100 * metrics.balanced_error_rate:.1f}% ({low:.0f}–{high:.0f})"


def print_errors_and_times(metrics_by_file):
    rows = [
        [
            file_name if tool == "semdiff" else "",
            tool,
            format_error_rate(metrics.false_negatives),
            format_error_rate(metrics.false_positives),
            format_balanced_error_rate(metrics),
            f"{metrics.mean_milliseconds:,.0f}",
            f"{compute_time_ratio(metrics, metrics_by_tool['semdiff']):.2f}",
            f"{metrics.peak_bytes / 1e9:.1f}",
        ]
        for file_name, metrics_by_tool in metrics_by_file.items()
        for tool, metrics in metrics_by_tool.items()
    ]
    header = ["Pairs", "Tool", "Misses", "False alarms", "Error", "ms per pair", "× semdiff", "GB"]
    print_table("Errors and times", header, rows)


def print_errors_by_kind(file_name, metrics_by_tool):
    reference = metrics_by_tool["semdiff"]
    groups = sorted(set(zip(reference.is_same, map(str, reference.kinds), strict=True)))
    rows = []
    for is_same, kind in groups:
        cells = []
        for metrics in metrics_by_tool.values():
            has_kind = [str(pair_kind) == kind for pair_kind in metrics.kinds]
            mask = (metrics.is_same == is_same) & has_kind
            cells.append(f"{metrics.is_wrong[mask].sum()}/{mask.sum()}")
        rows.append([kind, "same" if is_same else "changed", *cells])
    print_table(f"Errors by kind: {file_name}", ["Kind", "Label", *metrics_by_tool], rows)


def print_layers(results_by_file):
    """Print the share of pairs that each layer decided, and the time of each model."""
    rows = []
    for file_name, file_results in results_by_file.items():
        results = file_results["tools"]["semdiff"]
        seconds_by_layer = defaultdict(list)
        seconds_by_model = Counter()
        for result in results:
            seconds_by_layer[result.get("layer", "no verdict")].append(result["seconds"])
            seconds_by_model.update(result.get("models", {}))
        total_seconds = sum(result["seconds"] for result in results)
        seconds_by_model["no model"] = total_seconds - seconds_by_model.total()
        layer_cells = (
            f"{layer} {len(seconds) / len(results):.0%}, {1000 * fmean(seconds):.0f} ms"
            for layer, seconds in sorted(seconds_by_layer.items(), key=lambda item: -len(item[1]))
        )
        model_cells = (
            f"{model.rpartition('/')[2]} {1000 * seconds / len(results):.0f}"
            for model, seconds in seconds_by_model.most_common()
        )
        rows.append([file_name, "; ".join(layer_cells), "; ".join(model_cells)])
    header = ["Pairs", "Share decided, and time of such a pair", "ms per pair, by model"]
    print_table("Layers", header, rows)


def print_startup_times(seconds_by_workload):
    rows = [
        [workload, tool, f"{seconds:.2f}", f"{seconds / seconds_by_tool['semdiff']:.1f}"]
        for workload, seconds_by_tool in seconds_by_workload.items()
        for tool, seconds in seconds_by_tool.items()
    ]
    print_table("From a new process", ["Work", "Tool", "Seconds", "× semdiff"], rows)


def main():
    path = Path(sys.argv[1])
    document = json.loads(path.read_bytes())
    print_startup_times(document["start-up"])
    metrics_by_file = {
        file_name: {
            tool: compute_metrics(file_results["pairs"], results)
            for tool, results in file_results["tools"].items()
        }
        for file_name, file_results in document["files"].items()
    }
    if metrics_by_file:
        print_errors_and_times(metrics_by_file)
        print_layers(document["files"])
        for file_name, metrics_by_tool in metrics_by_file.items():
            print_errors_by_kind(file_name, metrics_by_tool)
        save_plot(metrics_by_file, path.with_name("error-against-time.svg"))


if __name__ == "__main__":
    main()
