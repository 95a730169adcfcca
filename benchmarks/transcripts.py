"""Times the diff of two transcript directories, alternating with the parsing of their JSON."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import semdiff
from commands import build_cli_command
from inputs import generate_scenario, write_file

ROUND_COUNT = 7


def parse_files(directories):
    for directory in directories:
        for path in directory.iterdir():
            for line in path.read_text(encoding="utf-8").splitlines():
                json.loads(line)


def diff_with_library(directories):
    """Return whether the transcripts are equal."""
    try:
        semdiff.assert_transcripts_equal(*directories)
    except semdiff.SemanticMismatch:
        return False
    return True


def diff_with_command(directories):
    """Return whether the transcripts are equal."""
    command = [sys.executable, *build_cli_command("diff", *directories)]
    return subprocess.run(command, capture_output=True).returncode == 0


def measure_ms(function, directories, expected_result):
    start_time = time.perf_counter()
    assert function(directories) is expected_result
    return 1000 * (time.perf_counter() - start_time)


def print_row(
    description,
    scenario_count,
    *,
    turn_count=30,
    word_count=60,
    variant="b",
    fee=5,
    use_recorder=False,
):
    """Measure one row. `variant`, `fee` and `use_recorder` apply to the actual transcripts."""
    with tempfile.TemporaryDirectory() as root:
        directories = [Path(root, "expected"), Path(root, "actual")]
        for directory in directories:
            directory.mkdir()
        for seed in range(scenario_count):
            expected_path, actual_path = (directory / f"{seed}.jsonl" for directory in directories)
            write_file(expected_path, generate_scenario(seed, turn_count, word_count))
            messages = generate_scenario(seed, turn_count, word_count, variant, fee)
            if use_recorder:
                for message in messages:
                    if message["role"] == "assistant":
                        message["finish_reason"] = "stop"
                semdiff.record(actual_path).add(*messages)
            else:
                write_file(actual_path, messages)
        are_equal = fee == 5
        diff_with_library(directories)  # warm-up, which excludes the lazy imports from the timing
        rounds = [
            (
                measure_ms(parse_files, directories, None),
                measure_ms(diff_with_library, directories, are_equal),
                measure_ms(diff_with_command, directories, are_equal),
            )
            for _ in range(ROUND_COUNT)
        ]
    parsing_ms, library_ms, command_ms = map(statistics.median, zip(*rounds, strict=True))
    ratio = library_ms / parsing_ms
    cells = f"{parsing_ms:,.1f} | {library_ms:,.1f} | {ratio:.1f} | {command_ms:,.0f}"
    print(f"| {description} | {cells} |", flush=True)


def main():
    print("| Scenarios | Parsing, ms | Library, ms | Ratio | Command, ms |")
    print("|---|---|---|---|---|")
    print_row("500 unchanged, the same bytes", 500, variant="a")
    print_row("500 unchanged, with other call IDs and another model", 500)
    print_row("The same, with answers of 6 words", 500, word_count=6)
    print_row("500 unchanged, raw messages against recorded ones", 500, use_recorder=True)
    print_row("1 unchanged", 1)
    print_row("5,000 unchanged", 5000)
    print_row("1 unchanged, of 30,000 turns", 1, turn_count=30_000)
    print_row("500, each with one changed amount", 500, fee=6)


if __name__ == "__main__":
    main()
