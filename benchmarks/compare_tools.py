"""Runs semdiff and its peers on the same pairs and cores, and saves every result as JSON."""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import batched
from pathlib import Path

from inputs import REPLY_PAIRS_PATH
from semdiff.calibration.pairs import read_pairs
from semdiff.text.language import detect_language
from tool_process import start_tool

PEERS = ["pytest-semantic-assert", "llm-behave", "BERTScore F1", "whole-text NLI"]
# The tools alternate after each batch of pairs, so that variations in machine load affect them all.
BATCH_SIZE = 10
STARTUP_ROUND_COUNT = 5
EASY_PAIR = ["The shop is open on Sunday.", "On Sunday the shop is open.", None]
HARD_PAIR = [
    "All of the worker nodes have been upgraded to Kubernetes 1.29.",
    "The Kubernetes 1.29 upgrade is complete on every worker node.",
    None,
]
GERMAN_PAIR = ["Der Laden ist am Sonntag geöffnet.", "Am Sonntag hat der Laden geöffnet.", None]
# The hard pair loads every model of the cascade before the timing starts.
WARM_UP_PAIRS = [EASY_PAIR, HARD_PAIR]


def run_tools(pairs, peer_timeout_seconds):
    """Return each tool's results in the order of `pairs`. A peer stops at its timeout."""
    tools = ["semdiff", "semdiff, cosine last", *PEERS]
    if all(pair.context for pair in pairs):  # two correct answers need not be equivalent
        tools += ["semdiff, covers", "semdiff, consistent"]
    non_english_count = sum(detect_language(pair.expected) != "en" for pair in pairs)
    is_multilingual = non_english_count > len(pairs) / 2
    warm_up_pairs = [*WARM_UP_PAIRS, GERMAN_PAIR] if is_multilingual else WARM_UP_PAIRS
    results_by_tool = {tool: [] for tool in tools}
    with tempfile.TemporaryDirectory() as directory, ExitStack() as stack:
        comparers = {
            tool: stack.enter_context(start_tool(tool, Path(directory, tool))) for tool in tools
        }
        for compare_pair in comparers.values():
            for texts in warm_up_pairs:
                compare_pair(texts)
        for batch in batched(pairs, BATCH_SIZE, strict=False):
            for tool, results in results_by_tool.items():
                for pair in batch:
                    if tool in PEERS and sum_seconds(results) >= peer_timeout_seconds:
                        break
                    results.append(comparers[tool]([pair.expected, pair.actual, pair.context]))
    return results_by_tool


def sum_seconds(results):
    return sum(result["seconds"] for result in results)


def measure_new_process(tools, text_pairs, *, reuse_cache):
    """Return each tool's median seconds from process start to its last verdict."""
    seconds_by_tool = {tool: [] for tool in tools}
    with tempfile.TemporaryDirectory() as directory:
        # The additional first round fills the caches, and is excluded from the median.
        for round_index in range(STARTUP_ROUND_COUNT + 1):
            for tool in tools:
                cache_directory = Path(directory, f"{tool} {0 if reuse_cache else round_index}")
                start_time = time.perf_counter()
                with start_tool(tool, cache_directory) as compare_pair:
                    results = list(map(compare_pair, text_pairs))
                    seconds_by_tool[tool].append(time.perf_counter() - start_time)
                if errors := [result["error"] for result in results if "error" in result]:
                    sys.exit(f"{tool} failed: {errors[0]}")
    return {tool: statistics.median(seconds[1:]) for tool, seconds in seconds_by_tool.items()}


def measure_startup():
    pairs = read_shuffled_pairs(REPLY_PAIRS_PATH)[:100]
    text_pairs = [[pair.expected, pair.actual, None] for pair in pairs]
    tools = ["semdiff", "pytest-semantic-assert", "llm-behave"]
    return {
        "first verdict": measure_new_process(tools, [EASY_PAIR], reuse_cache=False),
        "first verdict, on a hard pair": measure_new_process(tools, [HARD_PAIR], reuse_cache=False),
        "100 pairs already scored": measure_new_process(tools[:2], text_pairs, reuse_cache=True),
    }


def read_shuffled_pairs(path):
    """Shuffle the pairs, so that those a peer completes before its timeout are a random sample."""
    pairs = read_pairs([path])
    return random.Random(0).sample(pairs, len(pairs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "directory", type=Path, nargs="?", help="A directory of JSONL files of labelled pairs."
    )
    parser.add_argument("--seconds", type=float, default=60, help="The timeout per peer and file.")
    parser.add_argument("--out", type=Path, required=True, help="The JSON file to write.")
    arguments = parser.parse_args()
    paths = sorted(arguments.directory.glob("*.jsonl")) if arguments.directory else []
    if not paths:
        print("Skipping the error rates. To measure them, pass a directory of labelled pairs.")
    results = {"start-up": measure_startup(), "files": {}}
    for path in paths:
        print(f"Comparing {path.name}", file=sys.stderr)
        pairs = read_shuffled_pairs(path)
        results["files"][path.stem] = {
            "pairs": [{"is_same": pair.is_same, "kind": pair.kind} for pair in pairs],
            "tools": run_tools(pairs, arguments.seconds),
        }
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    arguments.out.write_text(json.dumps(results), encoding="utf-8")


if __name__ == "__main__":
    main()
