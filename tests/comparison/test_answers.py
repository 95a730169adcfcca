"""Comparing replies that start with a reasoning block."""

import json

import pytest

from semdiff import IgnoredSpan, Means, compare

BLOCK = "<think>Maybe 3 days? No.</think>"
ANSWER = "Delivery takes 2 days."
SPAN = IgnoredSpan("actual", BLOCK, "reasoning block")


@pytest.mark.parametrize("policy", ["equivalent", "covers", "consistent", "identical"])
def test_only_answers_are_compared_and_blocks_are_listed(policy):
    expected = f"Look it up.\n</think>\n\n{ANSWER}"
    [decision] = compare(expected, f"{BLOCK}\n{ANSWER}", policy=policy).decisions
    assert decision.ignored == (("expected", "Look it up.\n</think>", "reasoning block"), SPAN)
    [difference] = compare(ANSWER, f"{BLOCK}Delivery takes 3 days.", policy=policy).differences
    assert difference.ignored == (SPAN,)


@pytest.mark.models
def test_scored_layer_lists_block():
    [decision] = compare("It is free.", f"{BLOCK}It costs nothing.").decisions
    assert decision.score is not None
    assert decision.ignored == (SPAN,)


@pytest.mark.parametrize("policy", ["equivalent", "covers", "consistent", "identical"])
@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (ANSWER, f"<think>{ANSWER}"),
        (ANSWER, f"<think>{ANSWER}</think>\n"),
        (BLOCK, "<think>Maybe 4 days"),
        (f"<think>{ANSWER}", ANSWER),
    ],
)
def test_text_that_is_only_reasoning_fails(expected, actual, policy):
    assert "no answer after its reasoning" in str(compare(expected, actual, policy=policy))
    assert not compare({"a": expected}, {"a": actual}, policy={"$.a": policy})
    assert compare(expected, actual, policy="free")


def test_text_that_is_only_reasoning_equals_itself_and_empty_text():
    assert compare(BLOCK, BLOCK)
    assert compare("", BLOCK)
    assert compare(BLOCK, "")


@pytest.mark.parametrize("wrap", [str, Means])
def test_answer_is_not_split_again(wrap):
    expected, actual = (f"{BLOCK}It costs ${price}.\n</think>\n\nBye." for price in (5, 6))
    assert not compare(wrap(expected), actual)


def test_json_after_block_is_data():
    assert compare({"days": 2}, f'{BLOCK}\n```json\n{{"days": 2}}\n```')
    [difference] = compare(f'{BLOCK}{{"days": 2}}', f'{BLOCK}{{"days": 3}}').differences
    assert difference.path == "$.days"
    assert SPAN in difference.ignored


def test_block_is_removed_only_from_prose_fields():
    actual = {"reply": BLOCK + ANSWER}
    assert not compare({"reply": ANSWER}, actual)
    assert compare({"reply": Means(ANSWER)}, actual)
    [decision] = compare({"reply": ANSWER}, actual, policy="equivalent").decisions
    assert decision.ignored == (SPAN,)


def test_block_and_json_after_it_are_redacted(write_file):
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['$.pin', 'sk-\\S+']")
    actual = '<think>{"pin": 1234} or sk-abc</think>{"pin": 1234, "old": {"pin": 1}}'
    verdict = compare({"pin": 9, "old": {"pin": 1}}, actual)
    assert verdict.ok
    [span] = verdict.decisions[0].ignored
    assert span.text == '<think>{"pin": "[redacted]"} or [redacted]</think>'


def test_json_report_lists_block(run_command):
    report = json.loads(run_command("diff", "--text", ANSWER, BLOCK + ANSWER, "--json").stdout)
    assert report["items"][0]["decisions"][0]["ignored"] == [SPAN._asdict()]
