"""Parsing messages of each format as turns."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import SemanticMismatch, SemdiffError, assert_transcripts_equal
from semdiff.messages.transcript_file import parse_conversation
from support.message_builders import (
    MESSAGE_BUILDERS,
    build_call_step,
    build_text_step,
    build_transcript,
)

CALL = {"name": "pay", "input": {"sum": 5}}


def parse_turns(*messages):
    return parse_conversation(list(enumerate(messages, 1)), "turn ").turns


def build_assistant_message(content, **fields):
    return {"role": "assistant", "content": content} | fields


def list_calls(turn):
    return [(call.name, call.args) for call in turn.calls]


@pytest.mark.parametrize(
    "message",
    [
        build_assistant_message([{"type": "tool_call"} | CALL]),
        build_assistant_message([{"type": "tool-call", "toolName": "pay", "args": {"sum": 5}}]),
        build_assistant_message(
            [{"type": "tool_use"} | CALL], tool_calls=[{"type": "tool_call"} | CALL]
        ),
        build_assistant_message(None, tool_calls=[{"name": "pay", "params": {"sum": 5}}]),
        {"type": "tool_use"} | CALL,
    ],
)
def test_tool_call_is_parsed_once_in_any_location(message):
    [turn] = parse_turns(message, {"type": "tool_result", "content": "Paid."})
    assert list_calls(turn) == [("pay", {"sum": 5})]
    assert turn.calls[0].result.text == "Paid."


def test_call_block_is_appended_to_listed_calls():
    block = {"type": "server_tool_use", "name": "search"}
    [turn] = parse_turns(build_assistant_message([block], tool_calls=[CALL]))
    assert [call.name for call in turn.calls] == ["pay", "search"]


def test_result_attaches_to_latest_call_with_same_id():
    def build_step(*names):
        return {"role": "assistant", "tool_calls": [{"id": "x", "name": name} for name in names]}

    results = [{"role": "tool", "tool_call_id": "x", "content": text} for text in "1234"]
    turns = parse_turns(
        build_step("a"), build_step("b", "c"), *results[:2], build_step("d"), results[2]
    )
    result_texts = {
        call.name: call.result and call.result.text for turn in turns for call in turn.calls
    }
    assert result_texts == {"a": None, "b": "1", "c": "2", "d": "3"}


@pytest.mark.parametrize("type_name", ["car", "context", "phone_call"])
def test_content_objects_of_unknown_type_are_data(type_name):
    data = [{"type": type_name, "price": 5}]
    assert json.loads(parse_turns(build_assistant_message(data))[0].text) == data


@pytest.mark.parametrize(
    "item", [{"type": "AIMessage", "content": "No."}, {"type": "output_text", "text": "No."}]
)
def test_text_without_role_is_error(item):
    with pytest.raises(SemdiffError, match='turn 2: this turn has no "role"'):
        parse_turns(build_assistant_message("Yes."), item)


def test_refusals_rare_calls_and_unknown_items_are_parsed():
    refusal = {"type": "refusal", "refusal": "No."}
    custom = {"type": "custom", "id": "1", "custom": {"name": "sql", "input": "SELECT 1"}}
    cited = [{"type": "text", "text": "It is", "citations": [{}]}, {"type": "text", "text": "."}]
    turns = parse_turns(
        {"role": "assistant", "content": None, "refusal": "No."},
        {"type": "message", "role": "assistant", "content": [refusal]},
        {"role": "assistant", "content": [], "stop_reason": "refusal"},
        {"role": "assistant", "content": None, "tool_calls": [custom]},
        {"role": "assistant", "content": None, "function_call": {"name": "old", "arguments": ""}},
        {"type": "hologram", "id": "2"},
        {"type": "web_search_call", "id": "3", "action": {"query": "fee"}},
        {"role": "assistant", "content": [{"type": "hologram"}, *cited], "stop_reason": "new"},
    )
    assert [(turn.text, list_calls(turn), turn.finish_reason) for turn in turns] == [
        ("No.", [], "refusal"),
        ("No.", [], "refusal"),
        ("", [], "refusal"),
        ("", [("sql", "SELECT 1")], None),
        ("", [("old", {})], None),
        ("", [("web_search", {"query": "fee"})], None),
        ("It is.", [], "new"),
    ]
    assert [turn.extra for turn in turns if turn.extra] == [
        {"items": [{"type": "hologram"}]},
        {"parts": [{"type": "hologram"}], "citations": [{}]},
    ]


def test_turn_without_content_keeps_finish_reason():
    [turn] = parse_turns({"role": "assistant", "finish_reason": "length"})
    assert turn.finish_reason == "length"


def test_images_are_compared_by_data_across_formats():
    def build_image_transcript(part):
        return build_transcript([{"role": "user", "content": [part]}, build_text_step("A cat.")])

    source = {"type": "base64", "media_type": "image/png", "data": "AAAA"}
    expected = build_image_transcript({"type": "image", "source": source})
    same_image = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    different_image = {"type": "image", "source": source | {"data": "BBBB"}}
    assert_transcripts_equal(expected, build_image_transcript(same_image))
    with pytest.raises(SemdiffError, match="user's turn differs"):
        assert_transcripts_equal(expected, build_image_transcript(different_image))


CONVERSATION = [
    "Fee?",
    build_call_step(("fee", {"plan": "a"}, "5"), ("fee", {"plan": "b"}, "9")),
    build_text_step("It is $5."),
]
KEYS = ["role", "content", "type", "text", "tool_calls", "name", "id", "function", "choices"]
KEYS += ["message", "output", "finish_reason", "refusal", "tool_call_id", "source", "image_url"]
KEYS += ["model", "tools", "response_format", "args"]
NAMES = ["user", "assistant", "tool", "text", "tool_use", "tool_result", "function_call", "image"]
ARBITRARY_VALUES = st.recursive(
    st.sampled_from([*NAMES, None, 1, True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


def iterate_objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_objects(item)


@given(st.sampled_from(MESSAGE_BUILDERS), st.data())
def test_corrupted_message_yields_verdict_or_semdiff_error(build_messages, data):
    messages = json.loads(json.dumps(build_transcript(CONVERSATION, build_messages)))
    corrupted_object = data.draw(st.sampled_from(list(iterate_objects(messages))))
    corrupted_object[data.draw(st.sampled_from(KEYS))] = data.draw(ARBITRARY_VALUES)
    try:
        assert_transcripts_equal(build_transcript(CONVERSATION), messages, layers=["lexical"])
    except Exception as error:
        error_type = type(error)
    else:
        error_type = None
    assert error_type in (None, SemanticMismatch, SemdiffError)
