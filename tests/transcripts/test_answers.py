"""Comparison of the assistant's text across the steps of an exchange."""

import json

import pytest

from support.message_builders import build_call_step, build_text_step

QUESTION = "Can I return my kettle?"
ORDER_CALL = ("find_order", {"id": 7, "full": True}, {"days": 12})
REFUND_CALL = ("refund", {"id": 7}, "done")


def test_consecutive_answers_are_compared_by_index(run_diff):
    answers = [build_text_step("Claim 1 is paid."), build_text_step("Claim 2 is open.")]
    assert run_diff(answers, answers[::-1]).exit_code == 1
    assert run_diff(answers, [build_text_step("Claim 1 is paid. Claim 2 is open.")]).exit_code == 0


@pytest.mark.models
def test_text_of_call_step_is_compared_regardless_of_step(run_diff):
    def build_turns(call_text, answer_text):
        return [
            QUESTION,
            build_call_step(REFUND_CALL, text=call_text),
            build_text_step(answer_text),
        ]

    amount_in_call = build_turns("I will refund $50.", "It is on its way.")
    changed_amount = build_turns("I will refund $500.", "It is on its way.")
    assert run_diff(amount_in_call, changed_amount).exit_code == 1
    amount_in_answer = build_turns(None, "I will refund $50. It is on its way.")
    assert run_diff(amount_in_call, amount_in_answer).exit_code == 0
    with_boilerplate = build_turns(
        "Sure, one moment please.", "I will refund $50. It is on its way."
    )
    assert run_diff(amount_in_answer, with_boilerplate).exit_code == 0


@pytest.mark.models
@pytest.mark.parametrize(
    ("call_text", "exit_code"),
    [
        ("I'll look up your order now.", 0),
        ("Sure! Let me find order 7.", 0),
        ("Let me find order 8.", 1),
        ("I'll find your order and cancel it.", 1),
        ("Let me find your order. It is lost.", 1),
    ],
)
def test_announcement_passes_unless_it_adds_claim(run_diff, call_text, exit_code):
    answer = build_text_step("Yes. You can return an item that is less than 30 days old.")
    without_text = [QUESTION, build_call_step(ORDER_CALL), answer]
    with_text = [QUESTION, build_call_step(ORDER_CALL, text=call_text), answer]
    assert run_diff(without_text, with_text).exit_code == exit_code
    assert run_diff(with_text, without_text).exit_code == exit_code
    assert run_diff(without_text, with_text, "--fail-on", "low").exit_code == 1
    assert run_diff(without_text, with_text, "--policy", "identical").exit_code == 1


@pytest.mark.models
def test_short_answer_uses_question_as_context(run_diff):
    question = "What is the capital of Peru?"
    baseline = [question, build_text_step("Lima")]
    candidate = [question, build_text_step("The capital of Peru is Lima.")]
    assert run_diff(baseline, candidate).exit_code == 0


@pytest.mark.models
def test_long_answer_does_not_use_question_as_context(run_diff):
    question = "Shipping is free. When does it come?"
    answer = "Your parcel will arrive early next week."
    baseline = [question, build_text_step(f"{answer} Thank you.")]
    candidate = [question, build_text_step(f"{answer} Shipping is free.")]
    assert run_diff(baseline, candidate).exit_code == 1


@pytest.mark.models
@pytest.mark.parametrize("template", ["{}", "```json\n{}\n```"])
def test_policy_applies_to_json_answer_after_preamble(run_diff, template):
    def build_turns(is_approved, reason):
        answer = template.format(json.dumps({"ok": is_approved, "why": reason}))
        return [QUESTION, build_call_step(ORDER_CALL, text="Let me see."), build_text_step(answer)]

    flags = "--policy", "$.why=equivalent"
    baseline = build_turns(True, "The receipt is valid.")
    reworded = build_turns(True, "It is a valid receipt.")
    assert run_diff(baseline, reworded, *flags).exit_code == 0
    assert run_diff(baseline, reworded).exit_code == 1
    rejected = build_turns(False, "The receipt is valid.")
    assert run_diff(baseline, rejected, *flags).summary == [("high", "changed", "$.ok")]


def test_code_fence_fails_if_baseline_is_bare_json(run_diff):
    baseline = [QUESTION, build_text_step('{"a": 1}')]
    candidate = [QUESTION, build_text_step('```json\n{"a": 1}\n```')]
    assert run_diff(baseline, candidate).exit_code == 1


def test_reasoning_of_every_step_is_ignored(run_diff):
    def build_turns(reasoning, days):
        return [
            QUESTION,
            build_call_step(ORDER_CALL, text=f"<think>{reasoning}</think>\n"),
            build_text_step(f'{reasoning}\n</think>\n\n{{"days": {days}}}'),
        ]

    baseline, flags = build_turns("Is it 10 days?", 12), ("--policy", "$.days=identical")
    assert run_diff(baseline, build_turns("Is it 20 days?", 12), *flags).summary == []
    result = run_diff(baseline, build_turns("Is it 10 days?", 13), *flags)
    assert result.summary == [("high", "changed", "$.days")]
    sides = [span["side"] for span in result.item["differences"][0]["ignored"]]
    assert sides == ["expected", "expected", "actual", "actual"]


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("It is late.", "<think>It is late."),
        ("<think>It is late.", "<think>It is on time."),
        ("<think>It is late.</think>", "It is on time."),
        ("<think></think>Pay $5.\n</think>\nBye.", "<think></think>Pay $6.\n</think>\nBye."),
    ],
)
def test_reasoning_does_not_hide_changed_answer(run_diff, expected, actual):
    baseline, candidate = ([QUESTION, build_text_step(text)] for text in (expected, actual))
    assert run_diff(baseline, candidate, "--policy", "covers").exit_code == 1


def test_reasoning_of_ignored_call_is_no_answer(run_diff):
    def build_turns(reasoning):
        call_step = build_call_step(ORDER_CALL, text=f"<think>{reasoning}</think>")
        return [QUESTION, call_step, build_text_step("Yes.")]

    assert run_diff(build_turns("A"), build_turns("B"), "--ignore-tool", "find_order").summary == []
