"""The failure message."""

import re

import pytest

from semdiff import compare
from semdiff.decisions import TurnDifference
from semdiff.explanation import build_difference_lines


@pytest.mark.models
def test_scored_failure_has_evidence_and_full_texts():
    expected, actual = (
        f"We have read your letter. The loan was {verb}." for verb in ("granted", "refused")
    )
    message = str(compare({"why": expected}, {"why": actual}, policy={"$.why": "equivalent"}))
    assert re.sub(r"0\.\d+", "#", message).split("\n") == [
        "$.why (equivalent): a claim is contradicted",
        "  - The loan was granted.",
        "  + The loan was refused.",
        "  layer nli · score # · threshold #",
        "  scorer MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a",
        f"  expected: {expected}",
        f"  actual:   {actual}",
    ]


def test_exact_failure_lists_each_field_with_suggested_policy():
    assert str(compare({"state": "open", "n": 1}, {"state": "shut"})).split("\n") == [
        "$.state (identical): the value changed",
        '  - "open"',
        '  + "shut"',
        "  layer structural · exact, no model scored this",
        '  to relax this: policy={"$.state": "equivalent"}',
        "",
        "$.n (identical): it is missing",
        "  - 1",
        "  layer structural · exact, no model scored this",
        '  to relax this: policy={"$.n": "free"}',
    ]


def test_confusable_strings_are_escaped():
    assert '- "caf\\u00e9"\n  + "cafe\\u0301"' in str(compare(["caf\u00e9"], ["cafe\u0301"]))
    assert '- "café"\n  + "thé"' in str(compare(["café"], ["thé"]))


def test_control_characters_are_escaped():
    message = str(compare("It costs $4.", "It costs $5.\x1b[2J\u202e\ud800"))
    assert r"$5.\x1b[2J\u202e\ud800" in message
    assert message.replace("\n", "").isprintable()


@pytest.mark.parametrize(("severity", "heading_style"), [("high", "heading"), ("low", "plain")])
def test_line_styles_follow_role_and_severity(severity, heading_style):
    difference = TurnDifference(
        path="$",
        mode="equivalent",
        kind="changed",
        reason="the text changed",
        expected="a\nb",
        actual="c",
        texts=("a\nb", "c"),
        severity=severity,
        question="Why?",
    )
    styles = [line.style for line in build_difference_lines([difference])]
    assert styles == [heading_style, "plain", "removed", "removed", "added", "plain"]


def test_pytest_prints_long_failure_untruncated(run_python, write_file):
    text = "\n".join(f"Line {letter} stays." for letter in "abcdefghijklmnop")
    write_file(
        "test_reply.py",
        "from semdiff import assert_semantically_equal\n"
        f"TEXT = {text!r}\n"
        "def test_reply():\n"
        "    assert_semantically_equal('It costs $4. ' + TEXT, 'It costs $5. ' + TEXT)\n",
    )
    result = run_python("-m", "pytest", "test_reply.py", CI="", PYTEST_ADDOPTS="")
    assert result.returncode == 1
    assert "a fact changed: $4 became $5" in result.stdout
    assert result.stdout.count("Line p stays.") >= 2
    assert "raise SemanticMismatch" not in result.stdout
