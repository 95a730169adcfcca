"""`semdiff compare` on cases without checks, whose outputs are compared by meaning."""

import json

import pytest

from support.runs import get_statuses

APPROVALS = [
    "The refund is approved.",
    "We have approved the refund.",
    "The refund has been approved.",
]
REJECTIONS = ["The refund is not approved.", "We have rejected the refund."]


@pytest.mark.models
def test_single_outputs_are_compared_with_contradictions_first(compare_cases):
    details = "The parcel left on Monday. It weighs a lot. A neighbour signed for it."
    baseline = {
        "extended": ["The parcel left on Monday."],
        "same": APPROVALS[:1],
        "denied": [f"{details} {APPROVALS[0]}"],
    }
    candidate = {
        "extended": [details],
        "same": APPROVALS[1:2],
        "denied": [f"Our shop is in Leeds. {REJECTIONS[0]}"],
    }
    report = compare_cases(baseline, candidate)
    assert list(get_statuses(report).items()) == [
        ("denied", "regressed"),
        ("extended", "regressed"),
        ("same", "unchanged"),
    ]
    first_difference = report["items"][0]["differences"][0]
    assert (first_difference["kind"], first_difference["actual"]) == ("contradicted", REJECTIONS[0])
    report = compare_cases(baseline, candidate, "--policy", "consistent")
    assert get_statuses(report)["extended"] == "unchanged"


@pytest.mark.models
def test_repeated_outputs_fail_on_distribution_shift_but_not_on_paraphrase(compare_cases):
    baseline = {"a": (APPROVALS * 2)[:5]}
    assert compare_cases(baseline, {"a": (APPROVALS * 2)[1:]})["exit_code"] == 0
    report = compare_cases(
        {"a": [*APPROVALS, *REJECTIONS]}, {"a": [*APPROVALS, APPROVALS[0], REJECTIONS[0]]}
    )
    assert get_statuses(report) == {"a": "flaky"}
    assert compare_cases(baseline, {"a": (REJECTIONS * 3)[:5]})["exit_code"] == 1


def test_inconsistent_baseline_is_error(compare_cases):
    replies = [json.dumps({"ticket": number, "ok": True}) for number in range(8)]
    runs = {"a": replies[:4], "b": ["[1]"] * 4}, {"a": replies[4:], "b": ["[1]"] * 4}
    report = compare_cases(*runs)
    assert report["exit_code"] == 2
    assert "--policy consistent" in report["items"][0]["details"]
    assert compare_cases(*runs, "--policy", "$.ticket=present")["exit_code"] == 0


def test_tool_calls_and_code_fences_are_compared(compare_cases, run_command):
    def build_run(**args):
        return {"a": [{"output": None, "tool_calls": [{"name": "refund", "args": args}]}]}

    assert compare_cases(build_run(x=1, y=2), build_run(y=2, x=1))["exit_code"] == 0
    assert compare_cases({"a": ["[1]"] * 5}, {"a": ["```json\n[1]\n```"] * 5})["exit_code"] == 1
    runs = build_run(x=1), build_run(x=2)
    assert compare_cases(*runs)["exit_code"] == 1
    assert compare_cases(*runs, "--policy", "$.tools.refund.x=present")["exit_code"] == 0
    result = run_command("compare", "baseline.jsonl", "candidate.jsonl", "--policy=$.typo=present")
    assert result.returncode == 2
    assert "matches nothing" in result.stderr


@pytest.mark.models
def test_suite_flag_supplies_question_as_context(compare_cases, write_messages):
    suite_path = write_messages(
        "prompts.jsonl", [{"id": "a", "input": "What is Australia's capital?"}]
    )
    runs = {"a": ["Canberra"]}, {"a": ["The capital of Australia is Canberra."]}
    assert compare_cases(*runs)["exit_code"] == 1
    assert compare_cases(*runs, "--suite", suite_path)["exit_code"] == 0


def test_outputs_are_compared_and_measured_without_reasoning(compare_cases):
    report = compare_cases(
        {"same": ["Pay $5."], "changed": ["Pay $5."], "unanswered": ["<think>Pay $5."]},
        {
            "same": ["<think>I cannot say $6.</think>Pay $5."],
            "changed": ["<think>Pay $5.</think>Pay $6."],
            "unanswered": ["<think>Pay $6."],
        },
    )
    statuses = {"same": "unchanged", "changed": "regressed", "unanswered": "regressed"}
    assert get_statuses(report) == statuses
    baseline_metrics, candidate_metrics = report["behaviour"].values()
    assert baseline_metrics == candidate_metrics
