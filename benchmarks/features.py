"""Measures each feature of the library, plugin and command, at a typical size and ten times that.

Optional arguments are keywords: only the rows whose label contains all of them are measured.
"""

import csv
import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from commands import (
    build_cli_command,
    build_library_command,
    build_pytest_command,
    run_setup_command,
)
from inputs import (
    REWORDED_TEMPLATE,
    SUITE_CHECKS,
    build_conversation,
    generate_prose,
    generate_records,
    generate_scenario,
    generate_sentences,
    sample_reply_pairs,
    write_file,
)
from resource_usage import measure_resource_usage

GOLDEN_TESTS_SOURCE = """
import json, pytest
REPLIES = json.load(open("replies.json"))

@pytest.mark.parametrize("index", range(len(REPLIES)))
def test_reply(index, semantic_golden):
    semantic_golden(REPLIES[index])
"""
DASK_CLUSTER_SOURCE = """
import distributed, subprocess, sys
with distributed.LocalCluster(**cluster_options, dashboard_address="127.0.0.1:0") as cluster:
    result = subprocess.run([sys.executable, *arguments, "--scheduler", cluster.scheduler_address])
sys.exit(result.returncode)
"""


class Workload(NamedTuple):
    interface: str
    description: str
    typical_size: int
    exit_codes: tuple[int, ...]
    prepare: Callable[[int], list[str]]
    """See `measure_resource_usage`."""


WORKLOADS = []


def register_workload(interface, description, typical_size, exit_codes=(0,)):
    def register_function(prepare):
        WORKLOADS.append(Workload(interface, description, typical_size, exit_codes, prepare))
        return prepare

    return register_function


def write_scenarios(count, **changes):
    """Write two directories of transcripts, and return their names. `changes` apply to `actual`."""
    for seed in range(count):
        write_file(f"expected/{seed}.jsonl", generate_scenario(seed))
        write_file(f"actual/{seed}.jsonl", generate_scenario(seed, variant="b", **changes))
    return "expected", "actual"


def write_golden_tests(replies):
    write_file("pyproject.toml", "[tool.pytest.ini_options]")
    write_file("test_bot.py", GOLDEN_TESTS_SOURCE)
    write_file("replies.json", replies)


def record_goldens(expected_replies, actual_replies):
    """Record goldens from `expected_replies`, and make the tests return `actual_replies`."""
    write_golden_tests(expected_replies)
    run_setup_command(build_pytest_command("--semdiff-record"))
    write_file("replies.json", actual_replies)


def generate_price_replies(count, price):
    return [
        f"Order {index} costs ${price}. It left our warehouse on Monday." for index in range(count)
    ]


def write_target():
    """Write a target that returns immediately, so that only semdiff is timed. Return its name."""
    write_file("bot.py", "def answer(question):\n    return 'Your order is on its way.'")
    return "python/bot:answer"


@register_workload("Library", "`compare`: fields of data, under a policy", 5000)
def prepare_data_comparison(size):
    return build_library_command(
        "assert semdiff.compare(expected, actual, policy={'$[*].price': 'present'}).ok",
        expected=generate_records(size // 5),
        actual=generate_records(size // 5, price=6),
    )


@register_workload("Library", "The same, with `redact`", 5000)
def prepare_redacted_comparison(size):
    write_file("pyproject.toml", r"tool.semdiff.redact = ['$[*].name', 'sk-\w+']")
    return prepare_data_comparison(size)


@register_workload("Library", "`compare`: items of an `unordered` list", 1000)
def prepare_unordered_comparison(size):
    code = "assert semdiff.compare(expected, expected[::-1], policy='unordered').ok"
    return build_library_command(code, expected=generate_records(size))


@register_workload("Library", "`compare`: sentences, the last one changed", 200)
def prepare_changed_sentence(size):
    prefix = " ".join(generate_sentences(size))
    return build_library_command(
        "assert not semdiff.compare(expected, actual).ok",
        expected=f"{prefix} Staff may use the roof.",
        actual=f"{prefix} The roof is off limits to staff.",
    )


@register_workload("Library", "`compare`: sentences, all reworded", 10)
def prepare_reworded_sentences(size):
    return build_library_command(
        "assert semdiff.compare(expected, actual).ok",
        expected=" ".join(generate_sentences(size)),
        actual=" ".join(generate_sentences(size, REWORDED_TEMPLATE)),
    )


@register_workload("Library", "`Means`: replies, one at a time", 20)
def prepare_means_comparison(size):
    code = "for expected, actual, _ in pairs: {'a': actual} == {'a': semdiff.Means(expected)}"
    return build_library_command(code, pairs=sample_reply_pairs(size))


@register_workload("Library", "`compare_many`: replies", 20)
def prepare_compare_many(size):
    return build_library_command("semdiff.compare_many(pairs)", pairs=sample_reply_pairs(size))


@register_workload("Library", "The same, in a pool of 2 processes", 20)
def prepare_process_pool(size):
    code = (
        "from concurrent.futures import ProcessPoolExecutor\n"
        "with ProcessPoolExecutor(2) as pool: semdiff.compare_many(pairs, executor=pool)"
    )
    return build_library_command(code, pairs=sample_reply_pairs(size))


@register_workload("Library", "The same, from the score cache", 20)
def prepare_cached_scores(size):
    arguments = prepare_compare_many(size)
    run_setup_command(arguments)
    return arguments


@register_workload("Library", "`record`: turns", 300)
def prepare_turn_recording(size):
    code = "recorder = semdiff.record('log.jsonl')\nfor turn in turns: recorder.add(turn)"
    return build_library_command(code, turns=generate_scenario(0, size))


@register_workload("Library", "`assert_transcripts_equal`: scenarios of 30 turns", 100)
def prepare_transcript_assertion(size):
    code = "semdiff.assert_transcripts_equal(*directories)"
    return build_library_command(code, directories=write_scenarios(size))


@register_workload("Plugin", "`--semdiff-record`: goldens", 100)
def prepare_golden_recording(size):
    write_golden_tests(generate_price_replies(size, 5))
    return build_pytest_command("--semdiff-record")


@register_workload("Plugin", "Unchanged goldens", 100)
def prepare_unchanged_goldens(size):
    record_goldens(generate_price_replies(size, 5), generate_price_replies(size, 5))
    return build_pytest_command()


@register_workload("Plugin", "Goldens that fail on an amount", 100, exit_codes=(1,))
def prepare_failing_goldens(size):
    record_goldens(generate_price_replies(size, 5), generate_price_replies(size, 6))
    return build_pytest_command()


@register_workload("Plugin", "`--semdiff-update`: goldens", 100)
def prepare_golden_update(size):
    return [*prepare_failing_goldens(size), "--semdiff-update"]


@register_workload("Plugin", "`--semdiff-prune-all`: goldens", 100)
def prepare_golden_pruning(size):
    record_goldens(generate_price_replies(size + 1, 5), generate_price_replies(1, 5))
    return build_pytest_command("--semdiff-prune-all")


@register_workload(
    "Plugin", "Goldens of replies that all changed or were reworded", 20, exit_codes=(1,)
)
def prepare_reworded_goldens(size):
    expected_replies, actual_replies, _ = zip(*sample_reply_pairs(size), strict=True)
    record_goldens(expected_replies, actual_replies)
    return build_pytest_command()


@register_workload("Plugin", "The same, under `-n 2`", 20, exit_codes=(1,))
def prepare_xdist_goldens(size):
    return [*prepare_reworded_goldens(size), "-n", "2"]


@register_workload("Command", "`diff`: fields of JSON", 5000)
def prepare_json_diff(size):
    records = generate_records(size // 5)
    return build_cli_command("diff", write_file("a.json", records), write_file("b.json", records))


@register_workload("Command", "`diff`: fields of YAML", 5000)
def prepare_yaml_diff(size):
    text = "".join(f"- {json.dumps(record)}\n" for record in generate_records(size // 5))
    return build_cli_command("diff", write_file("a.yaml", text), write_file("b.yaml", text))


@register_workload("Command", "`diff`: text files of replies", 20, exit_codes=(1,))
def prepare_directory_diff(size):
    for index, (expected, actual, _) in enumerate(sample_reply_pairs(size)):
        write_file(f"expected/{index}.txt", expected)
        write_file(f"actual/{index}.txt", actual)
    return build_cli_command("diff", "expected", "actual")


@register_workload("Command", "The same, on 2 Dask workers that start with it", 20, exit_codes=(1,))
def prepare_dask_diff(size):
    return build_library_command(
        DASK_CLUSTER_SOURCE,
        arguments=prepare_directory_diff(size),
        cluster_options={"n_workers": 2, "threads_per_worker": 1},
    )


@register_workload("Command", "`diff`: reworded answers in one transcript", 10, exit_codes=(0, 1))
def prepare_conversation_diff(size):
    expected_replies, actual_replies, _ = zip(*sample_reply_pairs(size, "same"), strict=True)
    return build_cli_command(
        "diff",
        write_file("expected.jsonl", build_conversation(expected_replies)),
        write_file("actual.jsonl", build_conversation(actual_replies)),
    )


@register_workload("Command", "`diff`: scenarios with a changed amount", 100, exit_codes=(1,))
def prepare_scenario_diff(size):
    return build_cli_command("diff", *write_scenarios(size, fee=6))


@register_workload("Command", "The same, with all four report files", 100, exit_codes=(1,))
def prepare_report_files(size):
    flags = [f"--report=report.{suffix}" for suffix in ("json", "md", "xml", "html")]
    return [*prepare_scenario_diff(size), *flags]


@register_workload("Command", "`review --reject`: pending changes", 100)
def prepare_review(size):
    run_setup_command(prepare_failing_goldens(size))
    return build_cli_command("review", "--reject")


@register_workload("Command", "`calibrate`: pairs in a CSV file", 40)
def prepare_calibration(size):
    pairs = zip(generate_sentences(size), generate_sentences(size, REWORDED_TEMPLATE), strict=True)
    with Path("pairs.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["expected", "actual", "label"])
        for index, (expected, actual) in enumerate(pairs):
            if index % 2:
                writer.writerow([expected, actual.replace("we had", "we never had"), "different"])
            else:
                writer.writerow([expected, actual, "same"])
    return build_cli_command("calibrate", "pairs.csv")


@register_workload("Command", "`replay`: scenarios of 30 turns", 100)
def prepare_replay(size):
    directory, _ = write_scenarios(size)
    return build_cli_command("replay", directory, "--model", write_target(), "--out", "replayed")


@register_workload("Command", "`run`: cases with checks, 5 attempts each", 100)
def prepare_suite_run(size):
    cases = [
        {"id": index, "input": generate_prose(random.Random(index), 60)} for index in range(size)
    ]
    suite = write_file("suite.json", {"repeat": 5, "checks": SUITE_CHECKS, "cases": cases})
    return build_cli_command("run", suite, "--model", write_target(), "--out", "run.jsonl")


@register_workload("Command", "`compare`: those runs", 100)
def prepare_checked_run_comparison(size):
    run_setup_command(prepare_suite_run(size))
    return build_cli_command("compare", "run.jsonl", "run.jsonl")


@register_workload("Command", "`compare`: cases by meaning, one reply a side", 20, exit_codes=(1,))
def prepare_semantic_run_comparison(size):
    expected_replies, actual_replies, _ = zip(*sample_reply_pairs(size), strict=True)
    for name, replies in ("baseline.jsonl", expected_replies), ("candidate.jsonl", actual_replies):
        write_file(name, [{"id": index, "output": reply} for index, reply in enumerate(replies)])
    return build_cli_command("compare", "baseline.jsonl", "candidate.jsonl")


@register_workload("Command", "`probe`: attempts at each case, on two models", 1)
def prepare_probe(size):
    write_file("other.py", "from bot import answer")
    return build_cli_command("probe", write_target(), "python/other:answer", "--repeat", size)


def main(keywords):
    print("| Through | Work | Size | Seconds | MB | At 10 ×, seconds | MB |")
    print("|---|---|---|---|---|---|---|")
    for interface, description, typical_size, exit_codes, prepare in WORKLOADS:
        if all(keyword in f"{interface} {description}" for keyword in keywords):
            cells = [interface, description, f"{typical_size:,}"]
            for size in (typical_size, 10 * typical_size):
                usage = measure_resource_usage(prepare, size)
                assert usage.exit_code in exit_codes, usage.output_tail
                cells += [f"{usage.seconds:.1f}", f"{usage.peak_megabytes:,.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
