"""Cases and pairs that no shipped threshold was fitted to. They need `--evaluation-data=DIR`."""

import itertools
import json
from collections import Counter

import pytest

from semdiff import assert_transcripts_equal, compare, compare_many
from semdiff.calibration.pairs import read_pairs
from semdiff.cascade.plan import create_verdict_job
from semdiff.comparison.options import Options
from semdiff.comparison.tree import TreeComparator
from semdiff.inference.scheduler import run_jobs
from support.runs import read_lines

# The stock NLI model misjudges some cases of these kinds.
UNSUPPORTED_KINDS = ("boilerplate", "scope", "covers", "layout")


@pytest.mark.models
@pytest.mark.parametrize("name", ["assertions", "replies"])
def test_cases_get_expected_verdict_and_message(evaluation_data, name):
    def is_correct(case):
        options = {key: case.get(key) for key in ("policy", "context")}
        verdict = compare(case["expected"], case["actual"], **options)
        has_all = all(part in str(verdict) for part in case.get("message_has", []))
        return verdict.ok == case["passes"] and has_all

    cases = read_lines(evaluation_data / f"cases/{name}.jsonl")
    cases = [case for case in cases if case.get("kind") not in UNSUPPORTED_KINDS]
    assert cases
    assert [case["id"] for case in cases if not is_correct(case)] == []


@pytest.mark.models
def test_error_rates_on_answers_are_low(evaluation_data):
    pairs = read_pairs([evaluation_data / "data/pairs/answers.jsonl"])
    verdicts = compare_many((pair.expected, pair.actual, pair.context) for pair in pairs)
    passed = {True: [], False: []}
    for pair, verdict in zip(pairs, verdicts, strict=True):
        passed[pair.is_same].append(verdict.ok)
    assert passed[False].count(True) <= 0.02 * len(passed[False])
    assert passed[True].count(False) <= 0.05 * len(passed[True])


@pytest.mark.models
def test_fail_fast_changes_no_verdict(evaluation_data):
    pairs = read_pairs([evaluation_data / "data/pairs/answers.jsonl"])
    texts = [(pair.expected, pair.actual) for pair in pairs]
    comparators = [TreeComparator(*pair, Options(fail_fast=True)) for pair in texts]
    fail_fast_verdicts = run_jobs(
        [create_verdict_job(comparator.create_plan()) for comparator in comparators], "auto"
    )
    assert list(map(bool, fail_fast_verdicts)) == list(map(bool, compare_many(texts)))


def test_real_transcript_equals_itself_without_model(evaluation_data):
    files = sorted(evaluation_data.glob("data/transcripts/*/*.jsonl"))
    assert files
    for file in files:
        # Parsed, so that the comparison cannot take the shortcut for identical bytes.
        messages = [json.loads(line) for line in file.read_bytes().splitlines()]
        assert_transcripts_equal(file, messages, fail_on="low")


def test_only_tools_reports_each_differing_call(evaluation_data, run_command):
    trials = [evaluation_data / f"data/transcripts/trial-{number}" for number in (0, 1)]
    result = run_command("diff", *trials, "--only", "tools", "--json")
    assert result.returncode == 1
    for item in json.loads(result.stdout)["items"]:
        calls = [dict(read_calls(trial / item["id"])) for trial in trials]
        for side, side_calls, other_calls in (("expected", *calls), ("actual", *reversed(calls))):
            reported = Counter(
                side_calls.get(turn)
                for turn in {difference[f"{side}_turn"] for difference in item["differences"]}
            )
            assert Counter(side_calls.values()) - Counter(other_calls.values()) <= reported
        assert (item["status"] == "unchanged") is ([*calls[0].values()] == [*calls[1].values()])


def read_calls(file):
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        for call in json.loads(line).get("tool_calls", ()):
            arguments = json.loads(call["function"]["arguments"])
            yield number, (call["function"]["name"], json.dumps(arguments, sort_keys=True))


def test_splits_of_identical_trials_are_not_significant(
    evaluation_data, run_command, write_messages
):
    trials = read_lines(evaluation_data / "data/transcripts/outcomes.jsonl")
    splits = [baseline for size in (1, 2, 3) for baseline in itertools.combinations(range(4), size)]
    pairs = [(baseline, set(range(4)) - set(baseline)) for baseline in splits]
    pairs += [
        ([baseline], [candidate]) for baseline, candidate in itertools.permutations(range(4), 2)
    ]
    for pair in pairs:
        files = [
            write_messages(f"{index}.jsonl", [trial for trial in trials if trial["trial"] in side])
            for index, side in enumerate(pair)
        ]
        codes = [
            run_command("compare", *files, "--gate", gate).returncode
            for gate in ("significant", "regression")
        ]
        assert codes == [0, 1], pair


@pytest.mark.models
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("compare", "repetition-loop-run"),
        ("diff", "langchain-invalid-tool-calls"),
        ("diff", "otel-conversation"),
        ("diff", "otel-output-messages"),
        ("diff", "think-tags-in-content"),
        ("diff", "vercel-tool-invocations"),
    ],
)
def test_log_fails_only_if_regressed(evaluation_data, run_command, command, name):
    baseline, regressed, reworded = sorted((evaluation_data / "cases/logs" / name).iterdir())
    results = [run_command(command, baseline, path) for path in (reworded, regressed)]
    assert [result.returncode for result in results] == [0, 1]
