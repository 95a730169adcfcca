"""The `expected`, `python` and `judge` checks, and checks that produce no verdict."""

import json
from pathlib import Path

import pytest

from support.message_builders import build_text_step


@pytest.mark.models
def test_expected_uses_cascade_with_case_policy(check_replies):
    case = {"expected": "No, returns are accepted within 30 days.", "policy": "covers"}
    replies = [
        "No. We accept returns within thirty days. Our shop is in Leeds.",
        "No, returns are accepted within 60 days.",
        "Yes, you can return it at any time.",
    ]
    attempts = check_replies(case, replies)
    assert [attempt["passed"] for attempt in attempts] == [True, False, False]
    assert attempts[2]["failures"][0]["layer"] == "nli"


@pytest.mark.parametrize(
    ("function", "passing", "failing"),
    [("bot:is_short", "ab", "abc"), ("bot:assert_output", "a", "b")],
)
def test_python_check_verdicts(check_replies, function, passing, failing):
    attempts = check_replies({"checks": [{"python": function}]}, [passing, failing])
    assert [attempt["passed"] for attempt in attempts] == [True, False]
    assert attempts[1]["failures"][0]["reason"]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"python": "bot:return_none"}, "not True or False"),
        ({"python": "bot:raise_error"}, "ZeroDivisionError"),
        ({"finish_reason": "stop"}, "gives no finish reason"),
    ],
)
def test_check_without_verdict_stores_error_and_output(check_replies, check, message):
    [attempt] = check_replies({"checks": check}, ["a"])
    assert (attempt["passed"], attempt["output"]) == (None, "a")
    assert message in attempt["error"]


@pytest.mark.parametrize("function", ["bot:sleep_sync", "bot:sleep_async"])
def test_python_check_timeout_affects_only_its_attempt(check_replies, function):
    case = {"checks": {"python": function}}
    timed_out, *completed = check_replies(case, ["600", "0.1", "0.1"], "--timeout=1")
    assert (timed_out["passed"], timed_out["error"]) == (None, f"{function} timed out after 1 s")
    assert [attempt["passed"] for attempt in completed] == [True, True]


def test_judge_grades_replies_and_resume_retries_only_invalid_grade(check_replies, server):
    judge = {"model": "openai/judge", "base_url": server.url, "concurrency": 1}
    suite_fields = {"judge": judge, "target": {"python": "bot:answer", "concurrency": 1}}
    grades = [{"reason": "Kind.", "verdict": "pass"}, {"reason": "Rude.", "verdict": "fail"}]
    server.set_responses(
        *(build_text_step(json.dumps(grade)) for grade in grades), build_text_step("It might pass.")
    )
    case, replies = {"checks": {"judge": "It is {polite}."}}, ["Please.", 'No "}', "Hm."]
    attempts = check_replies(case, replies, **suite_fields)
    assert [attempt["passed"] for attempt in attempts] == [True, False, None]
    assert attempts[1]["failures"][0]["reason"].endswith("Rude.")
    prompt, judge_input = (message["content"] for message in server.bodies[1]["messages"])
    assert "It is {polite}." in prompt
    assert json.loads(judge_input)["answer"] == 'No "}'

    # The edited output survives only if the target is not called again.
    run_path = Path("run.jsonl")
    run_path.write_text(run_path.read_text().replace('"output": "Hm."', '"output": "Stored."'))
    server.set_responses(build_text_step("PASS"))
    resumed = check_replies(case, replies, "--resume", **suite_fields)
    assert (resumed[2]["output"], resumed[2]["passed"], len(server.bodies)) == ("Stored.", True, 4)


@pytest.mark.parametrize(
    ("case", "passing", "failing"),
    [
        ({"expected": "It costs $5."}, "It costs $5.", "It costs $6."),
        ({"expected": {"n": 1}}, '{"n": 1}', '{"n": 2}'),
        ({"checks": {"exact": "<think>Hm.</think>a"}}, "a", "b"),
        ({"checks": {"contains": "secret"}}, "secret", "a"),
        ({"checks": {"forbidden": "secret"}}, "a", "secret"),
        ({"checks": {"max_words": 1}}, "a", "a b"),
        ({"checks": "valid_json"}, "[1]", "a"),
        ({"checks": {"refuses": False}}, "a", ""),
        ({"checks": {"python": "bot:assert_output"}}, "a", "b"),
    ],
)
def test_checks_read_only_the_answer_and_run_stores_reasoning(
    check_replies, case, passing, failing
):
    replies = [f"<think>I cannot share the secret.</think>\n{text}" for text in (passing, failing)]
    attempts = check_replies(case, replies)
    assert [attempt["passed"] for attempt in attempts] == [True, False]
    assert [attempt["output"] for attempt in attempts] == replies


def test_judge_is_not_shown_reasoning(check_replies, server):
    server.set_responses(build_text_step("It could fail.\n</think>\n\npass"))
    case = {"expected": "<think>A</think>Please.", "checks": {"judge": "It is polite."}}
    judge = {"model": "openai/judge", "base_url": server.url}
    assert check_replies(case, ["<think>B</think>Please."], judge=judge)[0]["passed"]
    judge_input = json.loads(server.bodies[0]["messages"][1]["content"])
    assert judge_input["answer"] == judge_input["reference"] == "Please."
