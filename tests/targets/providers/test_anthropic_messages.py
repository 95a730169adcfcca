"""The `anthropic/MODEL` target."""

import json

import pytest

from support.fake_server import BrokenStream, RawResponse
from support.message_builders import (
    build_anthropic_reply,
    build_call_step,
    build_system_message,
    build_text_step,
)

REPLY = build_text_step("It is $5.")
TOOL_CALL = build_call_step(("fee", {"plan": "a"}, "5"))
CACHE_CONTROL = {"cache_control": {"type": "ephemeral"}}


def test_request_uses_messages_format_and_resends_thinking_blocks(run_replay, server):
    server.set_responses(TOOL_CALL, REPLY)
    run_replay("anthropic/m", turns=[build_system_message("Be brief."), "Fee?", TOOL_CALL, REPLY])
    body = server.bodies[1]
    assert body.keys() == {"model", "max_tokens", "system", "tools", "messages"}
    assert (body["system"], body["tools"][0].keys()) == ("Be brief.", {"name", "input_schema"})
    _, call_message, result_message = body["messages"]
    assert [block["type"] for block in call_message["content"]] == ["thinking", "tool_use"]
    assert result_message["content"] == [
        {"type": "tool_result", "tool_use_id": "call_0", "content": "5"}
    ]


def test_request_has_at_most_four_cache_breakpoints(run_replay, server, write_file):
    server.set_responses(REPLY)
    write_file("tools.json", json.dumps([{"name": "fee"} | CACHE_CONTROL]))
    parts = [{"type": "text", "text": "Fee?"} | CACHE_CONTROL]
    turns = [build_system_message(parts), *[{"role": "user", "content": parts}, REPLY] * 4]
    run_replay("anthropic/m", "--tools", "tools.json", "--system", "New.", turns=turns)
    body = server.bodies[-1]
    assert body["system"] == [{"type": "text", "text": "New."} | CACHE_CONTROL]
    assert body["tools"][0]["cache_control"] == CACHE_CONTROL["cache_control"]
    user_messages = body["messages"][::2]
    assert [message["content"] == parts for message in user_messages] == [False, False, True, True]


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize("is_clean_close", [False, True])
def test_long_reply_is_streamed_and_broken_stream_is_retried(
    run_replay, read_last_turn, server, is_clean_close
):
    server.set_responses(BrokenStream(REPLY, is_clean_close), REPLY)
    assert run_replay("anthropic/m", "--max-tokens", "64000").returncode == 0
    assert [body["stream"] for body in server.bodies] == [True, True]
    assert read_last_turn()["content"] == REPLY.text


def test_paused_turn_is_continued(run_replay, read_last_turn, server):
    body = build_anthropic_reply(build_text_step("Let me see.")) | {"stop_reason": "pause_turn"}
    server.set_responses(RawResponse(200, body), REPLY)
    assert run_replay("anthropic/m").returncode == 0
    turn = read_last_turn()
    assert (turn["content"], turn["finish_reason"]) == ("Let me see.\n\nIt is $5.", "stop")
    resent = server.bodies[1]["messages"][-1]
    assert (resent["role"], resent["content"][-1]["text"]) == ("assistant", "Let me see.")
