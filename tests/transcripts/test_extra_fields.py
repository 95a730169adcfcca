"""Comparison of the message keys that semdiff does not interpret."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import SemanticMismatch, SemdiffError, assert_transcripts_equal, record
from support.message_builders import (
    MESSAGE_BUILDERS,
    build_call_step,
    build_chat_reply,
    build_responses_reply,
    build_text_step,
    build_transcript,
)

USER = {"role": "user", "content": "Where is parcel 8?"}
ANSWER = {"role": "assistant", "content": "It is in Leeds."}


def build_invocation(value, run_id):
    call = {"toolCallId": run_id, "toolName": "track", "args": {"id": value}, "state": "result"}
    return [USER | {"id": run_id}, ANSWER | {"createdAt": run_id, "toolInvocations": [call]}]


def build_invalid_call(value, run_id):
    call = {"type": "invalid_tool_call", "id": run_id, "name": "track", "args": f'{{"id": {value}'}
    metadata = {"id": run_id, "token_usage": {"total": run_id}, "model_name": run_id}
    message = {"type": "ai", "content": "", "invalid_tool_calls": [call]}
    return [USER, message | {"response_metadata": metadata, "additional_kwargs": {}}]


def build_parts(value, run_id):
    parts = [
        {"type": "reasoning", "content": run_id},
        {"type": "tool_call", "id": run_id, "name": "track", "arguments": {"id": value}},
    ]
    return [USER, {"role": "assistant", "parts": parts, "finish_reason": "tool_call"}]


def build_unknown_item(value, run_id):
    item = {"type": "mcp_approval_request", "id": run_id, "arguments": {"id": value}}
    return [USER, build_responses_reply(build_text_step(None)) | {"id": run_id, "output": [item]}]


def build_call_field(value, run_id):
    call = {"id": run_id, "name": "track", "kwargs": {"id": value}}
    return [USER, {"role": "assistant", "tool_calls": [call]}]


def build_block(value, run_id):
    blocks = [{"type": "text", "text": "Here."}, {"type": "map", "id": run_id, "zoom": value}]
    return [USER, {"role": "assistant", "content": blocks}]


def build_citation(value, run_id):
    citation = {"url": f"https://example.com/{value}", "start_index": len(run_id)}
    return [USER, ANSWER | {"annotations": [{"type": "url_citation", "url_citation": citation}]}]


def build_second_choice(value, run_id):
    reply = build_chat_reply(build_text_step("Here.")) | {"id": run_id}
    [second_choice] = build_chat_reply(build_text_step(str(value)))["choices"]
    return [USER, reply | {"choices": [*reply["choices"], second_choice]}]


CALL_BUILDERS = [
    build_invocation,
    build_invalid_call,
    build_parts,
    build_unknown_item,
    build_call_field,
]
# `value` is in a key that must be compared, and `run_id` in keys that must be ignored.
TRANSCRIPT_BUILDERS = [
    *CALL_BUILDERS,
    build_block,
    build_citation,
    build_second_choice,
    lambda value, run_id: [{"type": "widget", "id": run_id, "size": value}, USER, ANSWER],
    lambda value, run_id: [USER, ANSWER | {"parts": [{"type": "slot", "time": value}]}],
    lambda value, run_id: [USER, ANSWER | {"shipping_cost": value, "cost": run_id}],
    lambda value, run_id: [USER, ANSWER | {"type": f"level_{value}"}],
    lambda value, run_id: [USER | {"order_id": value, "trace_id": run_id}, ANSWER],
    lambda value, run_id: [USER, ANSWER | {"booking": {"time": value}, "latency_ms": run_id}],
]


@pytest.mark.parametrize("build_messages", TRANSCRIPT_BUILDERS)
def test_changed_value_fails_and_volatile_key_is_ignored(build_messages):
    assert_transcripts_equal(build_messages(8, "a"), build_messages(8, "bb"), fail_on="low")
    with pytest.raises(SemanticMismatch, match=r"\$\.extra\."):
        assert_transcripts_equal(build_messages(8, "a"), build_messages(9, "a"))


@pytest.mark.parametrize("build_messages", TRANSCRIPT_BUILDERS)
def test_recorder_preserves_extra_fields(build_messages):
    with record("t.jsonl") as recorder:
        recorder.add(*build_messages(8, "a"))
    assert_transcripts_equal(recorder, build_messages(8, "bb"), fail_on="low")
    with pytest.raises(SemanticMismatch):
        assert_transcripts_equal(recorder, build_messages(9, "a"))


@pytest.mark.parametrize("build_messages", CALL_BUILDERS)
def test_only_tools_compares_calls_in_unknown_format(build_messages):
    with pytest.raises(SemanticMismatch):
        assert_transcripts_equal(build_messages(8, "a"), build_messages(9, "a"), only="tools")


@given(st.sampled_from(MESSAGE_BUILDERS), st.data())
def test_key_added_to_any_message_fails(builder, data):
    turns = [
        {"role": "system", "content": "Be brief."},
        "Fee?",
        build_call_step(("fee", {}, "5")),
        build_text_step("$5"),
    ]
    messages = build_transcript(turns, builder)
    indices = [index for index, item in enumerate(messages) if item.get("type") != "reasoning"]
    index = data.draw(st.sampled_from(indices))
    changed_messages = list(messages)
    changed_messages[index] = messages[index] | {"handoff": "human"}
    with pytest.raises(SemanticMismatch, match="handoff"):
        assert_transcripts_equal(messages, changed_messages)


@pytest.mark.parametrize("has_content", [False, True])
def test_text_in_parts_is_compared_as_answer(has_content):
    def build_messages(text):
        message = {"role": "assistant", "parts": [{"type": "text", "content": text}]}
        return [USER, message | ({"content": text} if has_content else {})]

    baseline = build_messages("It costs $5.")
    assert_transcripts_equal(baseline, build_messages("It costs **$5**."))
    with pytest.raises(SemanticMismatch, match=r"\$5 became \$6"):
        assert_transcripts_equal(baseline, build_messages("It costs $6."))


def test_policy_applies_to_extra_fields_only_with_path():
    expected, actual = [[USER, ANSWER | {"confidence": value}] for value in (0.8, 0.9)]
    assert_transcripts_equal(expected, actual, policy={"$.extra.confidence": "present"})
    with pytest.raises(SemanticMismatch):
        assert_transcripts_equal(expected, actual, policy="free")
    with pytest.raises(SemdiffError, match="matches nothing"):
        assert_transcripts_equal(expected, actual, policy={"$.extra.typo": "present"})


def test_changed_built_in_tool_result_has_medium_severity():
    call = {"type": "mcp_call", "name": "track", "arguments": "{}"}
    expected, actual = [[USER, call | {"output": city}] for city in ("Leeds", "York")]
    assert_transcripts_equal(expected, actual)
    with pytest.raises(SemanticMismatch):
        assert_transcripts_equal(expected, actual, fail_on="medium")


@pytest.mark.parametrize("path", ["$.pin", "$.tools.login.pin"])
def test_extra_fields_are_redacted(write_file, tmp_path, path):
    write_file("pyproject.toml", f"tool.semdiff.redact = {json.dumps([path, '$.userEmail'])}")
    invocations = [{"toolName": "login", "args": {"pin": "SECRET"}}]
    messages = [USER | {"userEmail": "SECRET"}, ANSWER | {"toolInvocations": invocations}]
    with record("t.jsonl") as recorder:
        recorder.add(*messages)
    with pytest.raises(SemanticMismatch) as exception_info:
        assert_transcripts_equal([USER, ANSWER], messages)
    assert "SECRET" not in str(exception_info.value) + (tmp_path / "t.jsonl").read_text()
