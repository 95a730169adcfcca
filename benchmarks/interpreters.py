"""Runs semdiff on several Python interpreters alternately, and prints their times and verdicts."""

import argparse
import subprocess
import tempfile
from contextlib import ExitStack
from itertools import batched
from pathlib import Path

from compare_tools import BATCH_SIZE, WARM_UP_PAIRS, read_shuffled_pairs, sum_seconds
from tool_process import start_tool


def collect_results(interpreters, pairs, directory):
    """Return each interpreter's seconds to its first verdict, and its result for each pair."""
    results = {interpreter: [] for interpreter in interpreters}
    first_call_seconds = {}
    with ExitStack() as stack:
        comparers = {
            interpreter: stack.enter_context(
                start_tool("semdiff", Path(directory, str(index)), interpreter)
            )
            for index, interpreter in enumerate(interpreters)
        }
        for interpreter, compare_pair in comparers.items():
            warm_up_results = list(map(compare_pair, WARM_UP_PAIRS))
            first_call_seconds[interpreter] = warm_up_results[0]["seconds"]
        for batch in batched(pairs, BATCH_SIZE, strict=False):
            for interpreter, compare_pair in comparers.items():
                results[interpreter] += (
                    compare_pair([pair.expected, pair.actual, pair.context]) for pair in batch
                )
    return [(first_call_seconds[interpreter], results[interpreter]) for interpreter in interpreters]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="A JSONL file of labelled pairs.")
    parser.add_argument(
        "interpreters", type=Path, nargs="+", help="Python executables with semdiff installed."
    )
    arguments = parser.parse_args()
    pairs = read_shuffled_pairs(arguments.pairs)
    interpreters = [path.absolute() for path in arguments.interpreters]
    with tempfile.TemporaryDirectory() as directory:
        measurements = collect_results(interpreters, pairs, directory)
    reference_verdicts = [result["ok"] for result in measurements[0][1]]
    print("| Python | Misses | False alarms | Other verdicts | ms per pair | First call, s | GB |")
    print("|---|---|---|---|---|---|---|")
    for interpreter, (first_call_seconds, results) in zip(interpreters, measurements, strict=True):
        if errors := [result["error"] for result in results if "error" in result]:
            parser.exit(1, f"{interpreter} failed: {errors[0]}\n")
        verdicts = [result["ok"] for result in results]
        labels_and_verdicts = list(zip((pair.is_same for pair in pairs), verdicts, strict=True))
        disagreement_count = sum(
            verdict != reference
            for verdict, reference in zip(verdicts, reference_verdicts, strict=True)
        )
        cells = [
            subprocess.check_output([interpreter, "--version"], text=True).split()[1],
            labels_and_verdicts.count((False, True)),
            labels_and_verdicts.count((True, False)),
            disagreement_count,
            round(1000 * sum_seconds(results) / len(results)),
            round(first_call_seconds, 1),
            round(results[-1]["peak_bytes"] / 1e9, 1),
        ]
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
