"""Times `semdiff compare` and `semdiff run` in a new process, alternating small and large input."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import build_cli_command
from inputs import RUN_SEEDS, SUITE_CHECKS, generate_prose, write_file

ROUND_COUNT = 5
CASE_COUNTS = (10, 1000, 10_000)
ATTEMPTS_PER_CASE = 10
VOCABULARY = "the order refund card parcel week I will address account item price receipt".split()  # noqa: SIM905

ATTEMPT_FACTORIES = {
    "Verdicts alone": lambda rng, case_id: {"passed": rng.random() < 0.9},
    "Verdicts, and outputs of 60 words": lambda rng, case_id: {
        "passed": rng.random() < 0.9,
        "output": generate_prose(rng, 60, VOCABULARY),
    },
    "Verdicts, and outputs of 240 words": lambda rng, case_id: {
        "passed": rng.random() < 0.9,
        "output": generate_prose(rng, 240, VOCABULARY),
    },
    "Outputs alone, unchanged prose": lambda rng, case_id: {
        "output": generate_prose(random.Random(case_id), 60, VOCABULARY)
    },
    "Outputs alone, JSON that varies": lambda rng, case_id: {
        "output": {"order": case_id, "status": rng.choices(["sent", "lost", "held"], [8, 1, 1])[0]}
    },
}


def write_runs(directory, create_attempt, case_count):
    for side, seed in RUN_SEEDS.items():
        rng = random.Random(seed)
        rows = (
            {"id": case_id} | create_attempt(rng, case_id)
            for case_id in range(case_count)
            for _ in range(ATTEMPTS_PER_CASE)
        )
        write_file(Path(directory, f"{side}{case_count}.jsonl"), rows)


def write_suite(directory, case_count):
    write_file(Path(directory, "echo.py"), "def answer(text):\n    return text\n")
    suite = {
        "target": {"python": "echo:answer"},
        "repeat": ATTEMPTS_PER_CASE,
        "checks": SUITE_CHECKS,
        "cases": [
            {"id": case_id, "input": generate_prose(random.Random(case_id), 60, VOCABULARY)}
            for case_id in range(case_count)
        ],
    }
    write_file(Path(directory, f"suite{case_count}.json"), suite)


def measure_seconds(directory, command_template, case_count):
    """Time the semdiff command `command_template`, with `case_count` as its `{count}`."""
    arguments = build_cli_command(*command_template.format(count=case_count).split())
    start_time = time.perf_counter()
    result = subprocess.run([sys.executable, *arguments], cwd=directory, capture_output=True)
    assert result.returncode < 2, result.stderr or result.stdout
    return time.perf_counter() - start_time


def print_row(description, directory, command_template):
    """Print the times, and the target of `compare`: 1,000 cases in twice the time of 10 + 1 s."""
    small_count, medium_count, large_count = CASE_COUNTS
    rounds = [
        [
            measure_seconds(directory, command_template, count)
            for count in (small_count, medium_count)
        ]
        for _ in range(ROUND_COUNT)
    ]
    small_seconds, medium_seconds = map(statistics.median, zip(*rounds, strict=True))
    target = f"{2 * small_seconds + 1:.2f}" if command_template.startswith("compare") else "none"
    large_seconds = measure_seconds(directory, command_template, large_count)
    cells = f"{small_seconds:.2f} | {medium_seconds:.2f} | {target} | {large_seconds:.1f}"
    print(f"| {description} | {cells} |", flush=True)


def main():
    print("| 10 attempts per case | 10 cases, s | 1,000, s | Target, s | 10,000, s |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        for description, create_attempt in ATTEMPT_FACTORIES.items():
            for case_count in CASE_COUNTS:
                write_runs(directory, create_attempt, case_count)
            print_row(
                description, directory, "compare baseline{count}.jsonl candidate{count}.jsonl"
            )
        for case_count in CASE_COUNTS:
            write_suite(directory, case_count)
        print_row(
            "`run` on a function that returns at once",
            directory,
            "run suite{count}.json --out run{count}.jsonl --overwrite",
        )
        print_row("Those runs", directory, "compare run{count}.jsonl run{count}.jsonl")


if __name__ == "__main__":
    main()
