"""Assembling a response body from server-sent events."""

import json

import pytest

from semdiff.messages.reader import read_reply
from semdiff.messages.streaming import StreamedReply


def encode_events(*events):
    return "".join(
        f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events
    ).encode()


def feed_chunks(*chunks):
    stream = StreamedReply()
    for chunk in chunks:
        stream.feed(chunk)
    return stream.body


def feed_events(*events):
    return feed_chunks(encode_events(*events))


def build_chat_event(delta, finish_reason=None):
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


@pytest.mark.parametrize(
    "event",
    [
        {"type": "message_start", "message": ""},
        {"type": "content_block_start", "index": 1},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "No"}},
        {"choices": 1.5},
        build_chat_event({"tool_calls": "pay"}),
        build_chat_event({"content": True}, "stop"),
    ],
)
def test_malformed_event_raises_value_error(event):
    with pytest.raises(ValueError, match="unsupported event format"):
        feed_events(event)


def test_invalid_utf8_raises_value_error():
    content = encode_events(build_chat_event({"content": "é"}, "stop"))
    with pytest.raises(ValueError, match="utf-8"):
        feed_chunks(content.decode().encode("latin-1"))


def test_calls_without_index_or_id_stay_separate():
    call_deltas = [{"function": {"name": name, "arguments": "{}"}} for name in ("find", "pay")]
    body = feed_events(build_chat_event({"tool_calls": call_deltas}, "stop"))
    assert [call.name for call in read_reply(body).calls] == ["find", "pay"]


def test_legacy_function_call_deltas_are_joined():
    body = feed_events(
        build_chat_event({"function_call": {"name": "pay", "arguments": '{"sum"'}}),
        build_chat_event({"function_call": {"arguments": ": 5}"}}, "function_call"),
    )
    assert [(call.name, call.args) for call in read_reply(body).calls] == [("pay", {"sum": 5})]


@pytest.mark.parametrize("terminator", [b"", b"\n", b"\r", b"\r\n"])
def test_last_event_needs_no_blank_line(terminator):
    content = encode_events(build_chat_event({"content": "Hi"}, "stop")).rstrip() + terminator
    assert read_reply(feed_chunks(content, b"\n")).text == "Hi"


@pytest.mark.parametrize("text", ["a\u2028b\x85c", "a" * 2_000_000], ids=["line breaks", "large"])
def test_event_text_is_preserved(text):
    assert read_reply(feed_events(build_chat_event({"content": text}, "stop"))).text == text


def test_done_marker_ends_stream_without_finish_reason():
    content = b": keep-alive\n\n" + encode_events(build_chat_event({"content": "Hi"}))
    assert feed_chunks(content) is None
    assert read_reply(feed_chunks(content, b"data: [DONE]\n\n")).text == "Hi"


def test_error_event_suppresses_body():
    assert feed_events({"error": "overloaded"}, build_chat_event({"content": "Hi"}, "stop")) is None
