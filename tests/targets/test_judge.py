"""Parsing a judge's grade, and measuring a judge with `semdiff calibrate --judge`."""

import json
from pathlib import Path

import pytest

from semdiff.targets.judge import parse_grade
from support.fake_server import RawResponse
from support.message_builders import build_text_step


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('```json\n{"Verdict": "FAIL", "reason": "It would pass if..."}\n```', False),
        ('<think>fail?</think>{"pass": true}', True),
        ("**Verdict: pass**", True),
        ("", None),
        ("It does not pass.", None),
        ("PASS or FAIL", None),
        ('The answer says {"verdict": "pass"}', None),
        ('{"verdict": "pass", "passed": false}', None),
        ('{"verdict": "fail", "verdict": "pass"}', None),
        ('{"pass": "false"}', None),
        ('{"score": 0.9}', None),
        ("true", None),
    ],
)
def test_parse_grade_accepts_only_unambiguous_verdicts(reply, passed):
    grade = parse_grade(reply)
    assert (grade and grade.passed) is passed


def test_calibrate_reports_judge_error_rates(run_command, server, write_file):
    rows = ["a,a,same", "a,b,same", "a,a,different", "a,c,contradicts", "a,d,different"]
    pairs_path = write_file("pairs.csv", "\n".join(["expected,actual,label", *rows]))

    def grade_by_equality(body):
        judge_input = json.loads(body["messages"][1]["content"])
        is_equal = judge_input["answer"] == judge_input["reference"]
        return build_text_step("pass" if is_equal else "fail")

    arguments = "calibrate", pairs_path, "--judge", "openai/j", "--base-url", server.url, "--json"
    server.set_responses(grade_by_equality)
    result = run_command(*arguments)
    report = json.loads(result.stdout)
    assert (result.returncode, report["agreement"]) == (0, 0.6)
    assert "5 judge calls" in result.stderr
    assert (report["misses"]["count"], report["misses"]["of"]) == (1, 3)
    assert (report["false_alarms"]["count"], report["false_alarms"]["of"]) == (1, 2)
    assert not Path("semdiff-profile.json").exists()

    server.set_responses(
        build_text_step("Maybe."),
        RawResponse(400),
        build_text_step("pass", "length"),
        grade_by_equality,
    )
    result = run_command(*arguments)
    assert (result.returncode, json.loads(result.stdout)["ungraded"]) == (2, 3)
