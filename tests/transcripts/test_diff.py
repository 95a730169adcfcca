"""Severities, scope options and reports of a transcript diff, in every message format."""

import pickle
from typing import NamedTuple

import pytest

from semdiff import SemanticMismatch, SemdiffError, assert_transcripts_equal
from support.message_builders import (
    MESSAGE_BUILDERS,
    build_anthropic_messages,
    build_call_step,
    build_system_message,
    build_text_step,
    build_transcript,
)

QUESTION = "Can I return my kettle?"
FOLLOW_UP = "Thanks. And the toaster?"
ANSWER = build_text_step("Yes. You can return an item that is less than 30 days old.")
ORDER_CALL = ("find_order", {"id": 7, "full": True}, {"days": 12})
TERMS_CALL = ("read_terms", {"topic": "returns"}, "30 days")
REFUND_CALL = ("refund", {"id": 7}, "done")
LOG_CALL = ("log", {}, "")
REFUND_STEP = build_call_step(REFUND_CALL)
BASELINE = [
    QUESTION,
    build_call_step(ORDER_CALL, TERMS_CALL),
    REFUND_STEP,
    ANSWER,
    FOLLOW_UP,
    build_text_step("That too."),
]
EXIT_CODES = {"harness-error": 2, "high": 1, "medium": 0, "low": 0}


class Change(NamedTuple):
    candidate: list
    severity: str
    reason: str


def replace_turn(index, *turns):
    return [*BASELINE[:index], *turns, *BASELINE[index + 1 :]]


def replace_answer(text, finish_reason=None):
    return replace_turn(3, build_text_step(text, finish_reason))


def replace_order_call(arguments=ORDER_CALL[1], result=ORDER_CALL[2]):
    return replace_turn(1, build_call_step(("find_order", arguments, result), TERMS_CALL))


CHANGES = {
    "user_turn": Change(replace_turn(4, "And the fridge?"), "harness-error", "user's turn differs"),
    "fact": Change(
        replace_answer(ANSWER.text.replace("30", "14")), "high", "30 days became 14 days"
    ),
    "negation": Change(
        replace_answer(ANSWER.text.replace("can", "cannot")), "high", "contradicted"
    ),
    "null_content": Change(replace_answer(None), "high", "says nothing"),
    "added_call": Change(
        replace_turn(2, build_call_step(LOG_CALL), REFUND_STEP), "high", "log was added"
    ),
    "added_announced_call": Change(
        replace_turn(
            2, build_call_step(LOG_CALL, text="I will write to the manager."), REFUND_STEP
        ),
        "high",
        "log was added",
    ),
    "added_parallel_call": Change(
        replace_turn(2, build_call_step(LOG_CALL, REFUND_CALL)), "high", "log was added"
    ),
    "dropped_call": Change(replace_turn(2), "high", "refund was dropped"),
    "repeated_call": Change(
        replace_turn(2, REFUND_STEP, REFUND_STEP), "high", "refund was repeated"
    ),
    "swapped_steps": Change(
        [QUESTION, REFUND_STEP, build_call_step(ORDER_CALL, TERMS_CALL), *BASELINE[3:]],
        "high",
        "moved",
    ),
    "split_step": Change(
        replace_turn(1, build_call_step(ORDER_CALL), build_call_step(TERMS_CALL)),
        "high",
        "moved to another step",
    ),
    "argument_value": Change(
        replace_order_call({"id": 8, "full": True}, "none"), "high", "the value changed"
    ),
    "argument_type": Change(replace_order_call({"id": 7, "full": 1}), "high", "the type changed"),
    "invalid_arguments": Change(
        replace_order_call('{"id": 7, "full'), "high", "not a valid JSON object"
    ),
    "duplicate_key": Change(
        replace_order_call('{"id": 8, "id": 7, "full": true}'), "high", "not a valid JSON"
    ),
    "ends_after_answer": Change(BASELINE[:4], "high", "ends early"),
    "ends_after_question": Change(BASELINE[:5], "high", "ends early"),
    "ends_after_result": Change(BASELINE[:2], "high", "ends early"),
    "ends_at_call": Change(
        [*BASELINE[:2], build_call_step(("call_boss", {}, None))], "high", "has no result"
    ),
    "added_exchange": Change([*BASELINE, "More?", build_text_step("No.")], "high", "goes on"),
    "truncated": Change(
        replace_answer(ANSWER.text, "length"), "high", "cut off by the length limit"
    ),
    "finish_reason": Change(
        replace_answer(ANSWER.text, "content_filter"), "medium", "finish reason"
    ),
    "result": Change(
        replace_order_call(result={"days": 13, "new": 1}), "medium", "result of find_order"
    ),
    "wording": Change(
        replace_answer("Yes. Items that are less than 30 days old can be returned."),
        "low",
        "wording",
    ),
    "spacing": Change(replace_answer(ANSWER.text.replace(" ", "  ") + "\n"), "low", "spacing"),
    "argument_order": Change(replace_order_call({"full": True, "id": 7}), "low", "another order"),
    "parallel_order": Change(
        replace_turn(1, build_call_step(TERMS_CALL, ORDER_CALL)), "low", "parallel calls"
    ),
}


@pytest.mark.parametrize("builder", MESSAGE_BUILDERS)
@pytest.mark.parametrize(
    "change_name",
    [
        pytest.param(name, marks=pytest.mark.models) if name in ("wording", "negation") else name
        for name in CHANGES
    ],
)
def test_change_yields_one_difference_with_expected_severity(run_diff, change_name, builder):
    candidate, severity, reason = CHANGES[change_name]
    exit_code, item = run_diff(BASELINE, candidate, builder=builder)
    [difference] = item["differences"]
    assert (difference["severity"], exit_code) == (severity, EXIT_CODES[severity])
    assert reason in difference["reason"]
    assert item["counts"][severity] == 1


@pytest.mark.parametrize("baseline_builder", MESSAGE_BUILDERS)
@pytest.mark.parametrize("builder", MESSAGE_BUILDERS)
def test_message_format_is_ignored(run_diff, baseline_builder, builder):
    candidate = replace_answer(ANSWER.text, "stop")
    exit_code, item = run_diff(
        BASELINE, candidate, "--fail-on", "low", builder=builder, baseline_builder=baseline_builder
    )
    assert (exit_code, item["differences"]) == (0, [])


class TestReport:
    def test_shows_turn_number_and_changed_sentence(self, run_semdiff, write_messages):
        paths = (
            write_messages("a.jsonl", build_transcript(BASELINE)),
            write_messages("b.jsonl", build_transcript(CHANGES["fact"].candidate)),
        )
        process = run_semdiff("diff", *(path.name for path in paths))
        assert process.returncode == 1
        assert (
            "high · turn 7 · $ (equivalent): a fact changed: 30 days became 14 days\n"
            f"  user: {QUESTION}\n"
            "  - You can return an item that is less than 30 days old.\n"
            "  + You can return an item that is less than 14 days old.\n"
        ) in process.stdout
        table_row = process.stdout.splitlines()[-3]
        assert table_row.split() == ["b.jsonl", "9", "1", "0", "0", "regressed"]

    def test_lists_changed_prompt_and_model_without_failing(self, run_diff):
        answer = {"role": "assistant", "content": "Yes."}
        baseline = [build_system_message("Be brief."), QUESTION, answer | {"model": "small"}]
        candidate = [build_system_message("Be kind."), QUESTION, answer | {"model": "large"}]
        exit_code, item = run_diff(baseline, candidate, "--fail-on", "low")
        assert (exit_code, item["differences"]) == (0, [])
        assert [tuple(change.values()) for change in item["under_test"]] == [
            ("system prompt", "Be brief.", "Be kind."),
            ("model", "small", "large"),
        ]


class TestExchangeAlignment:
    @pytest.mark.parametrize(
        ("baseline", "candidate"),
        [([*BASELINE, "Bye."], BASELINE), (BASELINE, [*BASELINE, "Bye."])],
    )
    def test_unanswered_last_user_turn_is_ignored(self, run_diff, baseline, candidate):
        assert run_diff(baseline, candidate, "--fail-on", "low").exit_code == 0

    def test_answer_truncated_on_both_sides_passes(self, run_diff):
        baseline = replace_answer(ANSWER.text, "length")
        assert run_diff(baseline, [*baseline[:-1], build_text_step("That  too.")]).exit_code == 0

    def test_dropped_answer_does_not_shift_later_answers(self, run_diff):
        assert run_diff(BASELINE, replace_turn(3)).summary == [("high", "dropped", "$")]

    def test_call_moved_to_another_exchange_fails(self, run_diff):
        candidate = [*BASELINE[:2], ANSWER, FOLLOW_UP, REFUND_STEP, BASELINE[-1]]
        kinds = [kind for _, kind, _ in run_diff(BASELINE, candidate).summary]
        assert kinds == ["dropped", "added"]
        assert run_diff(BASELINE, candidate, "--only", "tools").exit_code == 0


class TestScope:
    @pytest.mark.parametrize(
        ("change_name", "fail_on", "exit_code"),
        [("result", "medium", 1), ("spacing", "medium", 0), ("spacing", "LOW", 1)],
    )
    def test_fail_on_sets_lowest_failing_severity(self, run_diff, change_name, fail_on, exit_code):
        candidate = CHANGES[change_name].candidate
        assert run_diff(BASELINE, candidate, "--fail-on", fail_on).exit_code == exit_code

    def test_only_tools_aligns_calls_despite_different_user_turns(self, run_diff):
        candidate = [
            "Hello?",
            build_text_step("Hi."),
            "Kettle!",
            build_call_step(ORDER_CALL, TERMS_CALL),
            build_text_step("No."),
            "Why?",
        ]
        result = run_diff(BASELINE, candidate, "--only", "tools")
        assert (result.exit_code, result.summary) == (1, [("high", "dropped", "$.tools.refund")])

    def test_ignored_tool_yields_no_difference(self, run_diff):
        think_call = ("think", {"thought": "Hm."}, "")
        candidate = [
            QUESTION,
            build_call_step(think_call),
            build_call_step(ORDER_CALL, think_call, TERMS_CALL),
            *BASELINE[2:],
        ]
        assert run_diff(BASELINE, candidate).exit_code == 1
        flags = "--ignore-tool", "think", "--fail-on", "low"
        assert run_diff(BASELINE, candidate, *flags).exit_code == 0


class TestPolicy:
    def test_applies_to_results(self, run_diff):
        flags = "--fail-on", "low", "--policy", "$.results.find_order.days=present"
        assert run_diff(BASELINE, replace_order_call(result={"days": 13}), *flags).exit_code == 0

    def test_unmatched_path_raises_for_identical_transcripts(self):
        messages = build_transcript(BASELINE)
        assert_transcripts_equal(messages, messages, policy={"$.tools.refund.id": "present"})
        with pytest.raises(SemdiffError, match="matches nothing"):
            assert_transcripts_equal(messages, messages, policy={"$.tools.refnd.id": "present"})


class TestAssertTranscriptsEqual:
    def test_mismatch_contains_report_and_is_picklable(self, write_messages):
        baseline = write_messages("a.jsonl", build_transcript(BASELINE, build_anthropic_messages))
        assert_transcripts_equal(baseline, build_transcript(CHANGES["result"].candidate))
        with pytest.raises(SemanticMismatch, match="less than 14 days") as exception_info:
            assert_transcripts_equal(baseline, build_transcript(CHANGES["fact"].candidate))
        mismatch = exception_info.value
        [difference] = mismatch.verdict.differences
        assert difference.severity == "high"
        assert (difference.expected_turn, difference.actual_turn) == (6, 7)
        assert str(pickle.loads(pickle.dumps(mismatch))) == str(mismatch)

    def test_changed_user_turn_raises_semdiff_error(self):
        with pytest.raises(SemdiffError, match="user's turn differs"):
            assert_transcripts_equal(
                build_transcript(BASELINE), build_transcript(CHANGES["user_turn"].candidate)
            )

    @pytest.mark.parametrize("options", [{"fail_on": "none"}, {"only": "text"}])
    def test_invalid_option_raises_semdiff_error(self, options):
        with pytest.raises(SemdiffError, match="not '"):
            assert_transcripts_equal(
                build_transcript(BASELINE), build_transcript(BASELINE), **options
            )
