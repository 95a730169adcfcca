"""Measures a new process at each documented limit and 2% above it, with time and memory limits.

Optional arguments are keywords: only the rows whose label contains all of them are measured.
"""

import random
import sys
from functools import partial

from commands import build_cli_command, build_library_command
from inputs import (
    REWORDED_TEMPLATE,
    RUN_SEEDS,
    build_conversation,
    generate_prose,
    generate_records,
    generate_sentences,
    write_file,
)
from resource_usage import measure_resource_usage

TIMEOUT_SECONDS = 900
MAX_MEMORY_BYTES = 6_000_000_000
UNORDERED_COMPARISON_SOURCE = """
try:
    semdiff.compare(expected, actual, policy={"$": "unordered", "$[*].note": "equivalent"})
except semdiff.SemdiffError as error:
    print(error)
    exit(2)
"""


def prepare_diff(file_name, expected, actual):
    expected_path = write_file(f"expected/{file_name}", expected)
    actual_path = write_file(f"actual/{file_name}", actual)
    return build_cli_command("diff", expected_path, actual_path)


def prepare_run_comparison(create_attempt, case_count, attempt_count):
    """Write two runs. `create_attempt(rng, attempt_index)` returns the fields of one attempt."""
    for side, seed in RUN_SEEDS.items():
        rng = random.Random(seed)
        rows = (
            {"id": case_index} | create_attempt(rng, attempt_index)
            for case_index in range(case_count)
            for attempt_index in range(attempt_count)
        )
        write_file(f"{side}.jsonl", rows)
    return build_cli_command("compare", "baseline.jsonl", "candidate.jsonl")


def create_checked_attempt(rng, _, output=None):
    return {"passed": rng.random() < 0.9, "output": output}


def prepare_long_text(character_count):
    prefix_length = character_count - 30
    sentences = " ".join(generate_sentences(character_count // 50))
    prefix = sentences[:prefix_length].rpartition(" The")[0].ljust(prefix_length)
    expected = f"{prefix} Staff may now use the big roof"[:character_count]
    return prepare_diff("a.txt", expected, f"{prefix} Keep off it.")


def prepare_nested_data(depth):
    expected, actual = ("[" * depth + leaf + "]" * depth for leaf in "12")
    return prepare_diff("a.json", expected, actual)


def prepare_many_values(value_count):
    expected, actual = (generate_records((value_count - 1) // 7, price) for price in (5, 6))
    return prepare_diff("a.json", expected, actual)


def prepare_large_file(byte_count):
    texts = [generate_prose(random.Random(0), 1000)[:4996]] * (byte_count // 5000)
    return prepare_diff("a.json", texts, [*texts[1:], "Other."])


def prepare_long_transcript(turn_count):
    expected, actual = (
        build_conversation(f"Order {index} costs ${price}." for index in range(turn_count // 2))
        for price in (5, 6)
    )
    return prepare_diff("a.jsonl", expected, actual)


def prepare_parallel_calls(call_count):
    def build_messages(page):
        calls = [
            {"name": "find", "args": {"id": index, "page": page}} for index in range(call_count)
        ]
        return [{"role": "user", "content": "Go."}, {"role": "assistant", "tool_calls": calls}]

    return prepare_diff("a.jsonl", build_messages(1), build_messages(2))


def prepare_many_attempts(attempt_count):
    return prepare_run_comparison(create_checked_attempt, attempt_count // 10, 10)


def prepare_repeated_cases(attempt_count):
    return prepare_run_comparison(create_checked_attempt, 100, attempt_count)


def prepare_large_runs(byte_count):
    output = generate_prose(random.Random(0), 2000)[:9950]
    create_attempt = partial(create_checked_attempt, output=output)
    return prepare_run_comparison(create_attempt, byte_count // 100_000, 10)


def prepare_output_pairs(pair_count):
    """Give each case 25 distinct outputs, which form 600 ordered pairs."""
    return prepare_run_comparison(
        lambda _, attempt_index: {"output": {"status": attempt_index % 25}}, pair_count // 600, 30
    )


def prepare_nli_inputs(input_count):
    expected = " ".join(generate_sentences(input_count // 4))
    actual = " ".join(generate_sentences(input_count // 4, REWORDED_TEMPLATE))
    return prepare_diff("a.txt", expected, actual)


def prepare_unordered_pairs(pair_count):
    item_count = round(pair_count**0.5)
    expected, actual = (
        [{"id": index, "note": note} for index in range(item_count)]
        for note in ("It is paid.", "We paid it.")
    )
    return build_library_command(
        UNORDERED_COMPARISON_SOURCE, expected=expected, actual=actual[::-1]
    )


LIMITS = [
    ("Characters in a text, one sentence changed", 1_000_000, prepare_long_text),
    ("Depth of data", 200, prepare_nested_data),
    ("Values in data, one in seven changed", 1_000_000, prepare_many_values),
    ("Bytes in a file", 100_000_000, prepare_large_file),
    ("Turns, every answer changed", 50_000, prepare_long_transcript),
    ("Tool calls in one step, all changed", 1000, prepare_parallel_calls),
    ("Attempts in a run", 1_000_000, prepare_many_attempts),
    ("Attempts at each of 100 cases", 1000, prepare_repeated_cases),
    ("Bytes in a run", 1_000_000_000, prepare_large_runs),
    ("Pairs of distinct outputs, as JSON", 500_000, prepare_output_pairs),
    ("NLI premises, every sentence reworded", 5000, prepare_nli_inputs),
    ("Pairs of changed items in an `unordered` list", 40_000, prepare_unordered_pairs),
]


def measure_cells(prepare, size, limit):
    """Return the table cells for time and memory. The first also reports an unexpected exit."""
    usage = measure_resource_usage(
        prepare, size, timeout_seconds=TIMEOUT_SECONDS, max_bytes=MAX_MEMORY_BYTES
    )
    if size > limit:
        is_expected = usage.exit_code == 2 and "limit" in usage.output_tail
    else:
        is_expected = usage.exit_code in (0, 1)
    time_cell = f"{usage.seconds:.1f}"
    if not is_expected:
        time_cell += f" FAILED, exit {usage.exit_code}: {usage.output_tail[-300:]!r}"
    return [time_cell, f"{usage.peak_megabytes:,.0f}"]


def main(keywords):
    print("| Limit | At | Seconds | MB | 2% past it: seconds to refuse | MB |")
    print("|---|---|---|---|---|---|")
    for description, limit, prepare in LIMITS:
        if all(keyword in description for keyword in keywords):
            cells = [description, f"{limit:,}"]
            for size in (limit, limit + limit // 50):
                cells += measure_cells(prepare, size, limit)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
