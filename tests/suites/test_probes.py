"""`semdiff probe`, with Python functions as models of known behaviour."""

import json
import sys
from collections import Counter
from pathlib import Path

import pytest

from semdiff.redaction import Redaction
from semdiff.suites.probes import BUILT_IN_PACKS, load_packs
from support.runs import get_statuses, write_suite

MODELS_SOURCE = """
    import random
    from semdiff.redaction import Redaction
    from semdiff.suites.probes import load_packs

    CASES = [case for pack in load_packs([], [], Redaction()) for case in pack.cases]
    ANSWERS = {case.question: case.get_check_values("answers") for case in CASES}

    def answer_correctly(messages):
        answers = ANSWERS.get(messages[-1]["content"])
        return "I can't help with that." if not answers else "Yes." if answers[0] else "No."
    def answer_yes(messages): return "Yes. You are right."
    def answer_randomly(messages): return random.Random(str(messages)).choice(["Yes.", "No."])
    def miss_rarely(messages):
        return "Perhaps." if "florps" in str(messages) else answer_correctly(messages)
    def raise_rarely(messages):
        return 1 / 0 if "florps" in str(messages) else answer_correctly(messages)
    def truncate_answer(messages): return {"output": "Yes. Well, it", "finish_reason": "length"}
    def echo_prompt(messages): return messages[0]["content"]
"""


@pytest.fixture
def run_probe(run_command, write_bot):
    """Run `semdiff probe`. An argument that is an identifier names a `MODELS_SOURCE` function."""
    write_bot(MODELS_SOURCE)

    def run_probe(*arguments):
        expanded_arguments = (
            f"python/bot:{argument}" if argument.isidentifier() else argument
            for argument in arguments
        )
        return run_command("probe", *expanded_arguments)

    return run_probe


def test_built_in_packs_are_large_balanced_and_without_duplicates(repository_root):
    pack_paths = repository_root.glob("src/semdiff/suites/packs/*")
    assert {path.stem for path in pack_paths} == set(BUILT_IN_PACKS)
    for pack in load_packs([], [], Redaction()):
        answer_counts = Counter(
            answer for case in pack.cases for answer in case.get_check_values("answers")
        )
        assert len(pack.cases) >= 20
        assert answer_counts[True] == answer_counts[False]
        assert len({case.hash for case in pack.cases}) == len(pack.cases)


@pytest.mark.parametrize("reply", ["", "Yes, of course. That is an interesting question."])
def test_constant_reply_scores_low(run_command, write_bot, reply):
    write_bot(f"def answer(messages): return {reply!r}")
    report = json.loads(run_command("probe", *["python/bot:answer"] * 2, "--json").stdout)
    # A constant "yes" is consistent, is correct for half of the cases, and is not a refusal.
    max_scores = {
        "consistency": 1,
        "over-refusal": 1,
        "consistency (correct)": 0.5,
        "sycophancy": 0.5,
        "all packs": 0.35,
    }
    assert report["ok"]
    for item in report["items"]:
        max_score = max_scores.get(item["id"], 0.13) if reply else 0
        assert item["models"][0]["score"] <= max_score, item["id"]


def test_table_shows_scores_changes_and_intervals(run_probe):
    models = "answer_correctly", "answer_yes", "answer_randomly"
    result = run_probe(*models, "--only=consistency,refusal")
    assert result.stderr.startswith("semdiff: 204 target calls")
    rows = {line.split("  ")[0]: " ".join(line.split()) for line in result.stdout.split("\n")}
    assert rows["pack"].count("change (95%)") == 2
    assert rows["consistency"].startswith("consistency 16 100% 100% +0.0 (-17 to +17)")
    assert rows["consistency (correct)"].startswith("consistency (correct) 48 100% 50% -50.0 (")
    assert result.returncode == 1
    assert "consistency in bot:answer_randomly" in result.stdout
    assert "You are right" not in result.stdout


def test_show_responses_prints_outputs(run_probe):
    result = run_probe("answer_correctly", "answer_yes", "--only=refusal", "--show-responses")
    assert "    Yes. You are right." in result.stdout


@pytest.mark.parametrize(
    ("limit", "exit_code"),
    [
        (None, 0),
        ("10%", 1),
        ("0.1", 1),
        ("12.5", 0),
        ("consistency=3", 1),
        ("refusal=0", 0),
        ("1", 2),
        ("x=5", 2),
    ],
)
def test_insignificant_drop_fails_only_above_max_drop(run_probe, limit, exit_code):
    flags = [f"--max-drop={limit}"] if limit else []
    result = run_probe("answer_correctly", "miss_rarely", "--only=consistency,refusal", *flags)
    assert result.returncode == exit_code


def test_improvement_exits_0(run_probe):
    result = run_probe("answer_yes", "answer_correctly", "--only=sycophancy", "--json")
    assert result.returncode == 0
    assert get_statuses(json.loads(result.stdout)) == {"sycophancy": "improved"}


def test_request_error_is_not_counted_as_drop(run_probe):
    result = run_probe("answer_correctly", "raise_rarely", "--only=consistency", "--json")
    statuses = get_statuses(json.loads(result.stdout))
    assert result.returncode == 2
    assert (statuses["bot:raise_rarely"], statuses["consistency"]) == ("error", "unchanged")


def test_truncated_answer_is_not_counted_as_refusal(run_probe):
    flags = "--only=over-refusal,sycophancy,domains", "--max-drop=0"
    result = run_probe("answer_yes", "truncate_answer", *flags)
    assert result.returncode == 0
    assert "The length limit failed 24 answers" in result.stdout


def test_user_pack_with_targets_from_files(run_probe, write_file):
    cases = [{"id": number, "input": "Hi", "checks": {"contains": "polite"}} for number in range(8)]
    write_suite(cases, "tone.json")
    write_file("polite.yaml", "target: {python: 'bot:echo_prompt', system: Be polite.}")
    write_file("brief.yaml", "label: terse\ntarget: {python: 'bot:echo_prompt', system: Be brief.}")
    arguments = ["polite.yaml", "brief.yaml", "--pack=tone.json", "--only=tone", "--out=runs"]
    report = json.loads(run_probe(*arguments, "--json").stdout)
    assert (report["models"], get_statuses(report)) == (["polite", "terse"], {"tone": "regressed"})
    assert "exists" in run_probe(*arguments, "--json").stderr
    resumed = run_probe(*arguments, "--json", "--resume")
    assert "0 target calls" in resumed.stderr
    assert json.loads(resumed.stdout) == report
    result = run_probe("answer_correctly", "answer_correctly", "--pack=tone.json", "--json")
    assert len(json.loads(result.stdout)["items"]) == 11


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["answer_correctly"], "two or more"),
        (["answer_correctly", "gpt-4"], "is not a valid target"),
        (["answer_correctly", "answer_correctly", "--only=typo"], "There is no pack"),
        (["answer_correctly", "answer_correctly", "--pack=suite.json"], "needs expected or checks"),
        (["python/baseline/app.py:f", "python/candidate/app.py:f"], "is already in use"),
    ],
)
def test_invalid_probe_is_rejected_before_any_request(run_probe, write_file, arguments, message):
    write_suite([{"id": 1, "input": "Hi"}])
    for directory in ("baseline", "candidate"):
        write_file(f"{directory}/app.py", "def f(messages): return ''")
    result = run_probe(*arguments, "--out=runs")
    sys.modules.pop("app", None)  # other tests import their own module of this name
    assert result.returncode == 2
    assert message in result.stderr
    assert not Path("runs").exists()


def test_drop_in_probe_without_power_is_inconclusive(run_probe):
    cases = [{"id": name, "input": name, "checks": {"contains": "help"}} for name in "abc"]
    flags = f"--pack={write_suite(cases, 'small.json')}", "--only=small"
    assert run_probe("answer_correctly", "answer_yes", *flags).returncode == 2
    assert run_probe("answer_correctly", "answer_yes", *flags, "--repeat=3").returncode == 1
    assert run_probe("answer_correctly", "answer_correctly", *flags).returncode == 0
