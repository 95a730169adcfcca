"""`Recorder.wrap`, with the real SDKs against a fake server."""

import asyncio
import contextlib
from pathlib import Path

import anthropic
import openai
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import SemdiffError, assert_transcripts_equal, record
from semdiff.messages.reader import read_reply
from semdiff.messages.streaming import StreamedReply
from support.fake_server import BrokenStream, RawResponse, encode_sse
from support.message_builders import (
    build_anthropic_events,
    build_anthropic_messages,
    build_call_step,
    build_chat_events,
    build_chat_messages,
    build_responses_events,
    build_responses_items,
    build_responses_reply,
    build_system_message,
    build_text_step,
    build_transcript,
)
from support.runs import read_lines

API_KEY = "sk-test-0123456789"
APIS = ["chat", "responses", "anthropic"]
CALL_STEP = build_call_step(
    ("fee", {"plan": "é"}, "5"), ("fee", {"plan": "b"}, "9"), text="One moment."
)
ANSWER = build_text_step("It is €5.")
TURNS = [build_system_message("Be brief."), "Fee?", CALL_STEP, ANSWER, "Fee?", ANSWER]


def read_contents():
    return [line["content"] for line in read_lines("t.jsonl")]


def create_client(api, server, *, is_async=False, max_retries=0):
    if api == "anthropic":
        client_class = anthropic.AsyncAnthropic if is_async else anthropic.Anthropic
    else:
        client_class = openai.AsyncOpenAI if is_async else openai.OpenAI
    return client_class(api_key=API_KEY, base_url=server.url, max_retries=max_retries)


def prepare_request(api, client, turns):
    """Return the SDK resource and the arguments for `turns`, which start with a system message."""
    if api == "chat":
        messages = build_transcript(turns, build_chat_messages)
        return client.chat.completions, {"model": "m", "messages": messages}
    prompt = turns[0]["content"]
    if api == "responses":
        items = build_transcript(turns[1:], build_responses_items)
        return client.responses, {"model": "m", "instructions": prompt, "input": items}
    messages = build_transcript(turns[1:], build_anthropic_messages)
    return client.messages, {"model": "m", "system": prompt, "messages": messages, "max_tokens": 9}


def send_request(resource, arguments, call_style):
    if call_style == "stream_helper":
        with resource.stream(**arguments) as stream:
            return list(stream)
    if call_style == "stream":
        return list(resource.create(**arguments, stream=True))
    if call_style == "raw":
        return resource.with_raw_response.create(**arguments).parse()
    return resource.create(**arguments)


async def send_request_async(resource, arguments, call_style):
    if call_style == "stream_helper":
        async with resource.stream(**arguments) as stream:
            return [event async for event in stream]
    if call_style == "stream":
        return [event async for event in await resource.create(**arguments, stream=True)]
    if call_style == "raw":
        return await resource.with_raw_response.create(**arguments)
    return await resource.create(**arguments)


@pytest.fixture
def recorder():
    with record("t.jsonl") as recorder:
        yield recorder


@pytest.fixture
def wrapped_client(recorder, server):
    """An OpenAI client whose replies are "a1", "a2" and so on."""
    server.set_responses(lambda _: build_text_step(f"a{len(server.requests)}"))
    return recorder.wrap(create_client("chat", server))


@pytest.mark.parametrize("call_style", ["create", "stream", "stream_helper", "raw"])
@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_each_turn_is_logged_once(server, api, is_async, call_style):
    server.set_responses(CALL_STEP, ANSWER)
    client = create_client(api, server, is_async=is_async)
    with record("t.jsonl") as recorder, asyncio.Runner() as runner:
        wrapped_client = recorder.wrap(client)
        assert type(wrapped_client) is type(client)
        for turn_count, expected_line_count in ((2, 3), (3, 6), (5, 8)):
            resource, arguments = prepare_request(api, wrapped_client, TURNS[:turn_count])
            if is_async:
                assert runner.run(send_request_async(resource, arguments, call_style))
            else:
                assert send_request(resource, arguments, call_style)
            assert len(read_lines("t.jsonl")) == expected_line_count  # before `close`
    assert_transcripts_equal(build_transcript(TURNS), recorder, fail_on="low")
    last_line = read_lines("t.jsonl")[-1]
    assert last_line.keys() == {"role", "content", "model", "prompt_hash", "finish_reason"}
    text = Path("t.jsonl").read_text(encoding="utf-8")
    assert not [word for word in ("REQUEST", "call_0", "tokens", API_KEY) if word in text]


@pytest.mark.parametrize("is_clean_close", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_interrupted_stream_is_not_logged_and_retry_is_logged(server, api, is_clean_close):
    server.set_responses(BrokenStream(ANSWER, is_clean_close), RawResponse(500), ANSWER)
    with record("t.jsonl") as recorder:
        client = recorder.wrap(create_client(api, server))
        resource, arguments = prepare_request(api, client, TURNS[:2])
        for _ in range(2):
            with contextlib.suppress(openai.APIError, anthropic.APIError):
                send_request(resource, arguments, "stream")
            assert read_lines("t.jsonl") == []
        send_request(resource, arguments, "stream")
    assert read_contents() == ["Be brief.", "Fee?", ANSWER.text]


@given(
    st.sampled_from([build_chat_events, build_responses_events, build_anthropic_events]),
    st.integers(1, 99),
    st.booleans(),
)
def test_stream_is_parsed_at_any_chunk_size(build_events, chunk_size, has_crlf):
    content = b"".join(encode_sse(build_events(CALL_STEP)))
    if has_crlf:
        content = content.replace(b"\n", b"\r\n")
    stream = StreamedReply()
    for offset in range(0, len(content), chunk_size):
        stream.feed(content[offset : offset + chunk_size])
    turn = read_reply(stream.body)
    assert (turn.text, turn.finish_reason) == (CALL_STEP.text, "tool_calls")
    assert [(call.name, call.args) for call in turn.calls] == [call[:2] for call in CALL_STEP.calls]


@pytest.mark.parametrize(
    ("histories", "expected_contents"),
    [
        pytest.param(
            ["u1", "u1 a1 u2", "u2 a2 u3", "a3 u4"], "u1 a1 u2 a2 u3 a3 u4 a4", id="sliding_window"
        ),
        pytest.param(["u1", "u1 a1-edited u2"], "u1 a1 u2 a2", id="edited_answer"),
        pytest.param(
            ["u1-with-sources", "u1 a1 u2"], "u1-with-sources a1 u2 a2", id="edited_question"
        ),
        pytest.param(["u1", "u1 u2"], "u1 a1 u2 a2", id="omitted_answers"),
        pytest.param(["u1", "u1"], "u1 a1 u1 a2", id="repeated_question"),
        pytest.param(["u0 a0 u1", "u0 a0 u2"], "u0 a0 u1 a1 u2 a2", id="few_shot_example"),
        pytest.param(
            ["u1", "u1 a1 u2 a-canned u3"], "u1 a1 u2 a-canned u3 a2", id="prefilled_answer"
        ),
        pytest.param(
            ["s1 u1", "s1 u1 a1 u2", "s2 u1 a1 u2 a2 u3"],
            "s1 u1 a1 u2 a2 s2 u3 a3",
            id="replaced_prompt",
        ),
    ],
)
def test_resent_history_is_logged_once(wrapped_client, histories, expected_contents):
    roles = {"s": "system", "u": "user", "a": "assistant"}
    for history in histories:
        messages = [{"role": roles[content[0]], "content": content} for content in history.split()]
        wrapped_client.chat.completions.create(model="m", messages=messages)
    assert read_contents() == expected_contents.split()


def test_result_matches_call_with_server_side_history(wrapped_client, server):
    server.set_responses(CALL_STEP, ANSWER)
    response = wrapped_client.responses.create(model="m", input="Fee?")
    results = build_transcript([CALL_STEP], build_responses_items)[-2:][::-1]
    wrapped_client.responses.create(model="m", input=results, previous_response_id=response.id)
    assert_transcripts_equal(build_transcript(TURNS[1:4]), "t.jsonl", fail_on="low")


def test_tools_and_response_format_are_logged_only_when_changed(wrapped_client, server):
    class Fee(pydantic.BaseModel):
        euros: int

    server.set_responses(build_text_step('{"euros": 5}'))
    config = {"tools": [openai.pydantic_function_tool(Fee)], "response_format": Fee}
    for options in (config, config, {}):
        messages = build_transcript(["Fee?"])
        wrapped_client.chat.completions.parse(model="m", messages=messages, **options)
    first, second, third = read_lines("t.jsonl")[1::2]
    assert first["tools"][0]["function"]["name"] == first["response_format"]["json_schema"]["name"]
    assert "tools" not in second
    assert (third["tools"], third["response_format"]) == ([], {})


def test_embeddings_unwrapped_client_and_requests_after_close_are_not_logged(recorder, server):
    original_client = create_client("chat", server)
    wrapped_client = recorder.wrap(original_client)
    server.set_responses(
        RawResponse(200, {"object": "list", "data": [{"embedding": [1.0]}]}), ANSWER
    )
    wrapped_client.embeddings.create(model="m", input="Fee?")
    original_client.chat.completions.create(model="m", messages=build_transcript(["Fee?"]))
    wrapped_client.with_options(timeout=5).chat.completions.create(
        model="m", messages=build_transcript(["Hi"])
    )
    recorder.close()
    wrapped_client.chat.completions.create(model="m", messages=build_transcript(["Later"]))
    assert read_contents() == ["Hi", ANSWER.text]


def test_write_error_causes_no_retry_and_is_raised_on_close(server):
    server.set_responses(ANSWER)
    recorder = record("t.jsonl")
    client = recorder.wrap(create_client("anthropic", server, max_retries=2))
    Path("t.jsonl").unlink()
    Path("t.jsonl").mkdir()
    resource, arguments = prepare_request("anthropic", client, TURNS[:2])
    assert resource.create(**arguments).content[1].text == ANSWER.text
    assert len(server.requests) == 1
    with pytest.raises(SemdiffError, match="A turn is missing"):
        recorder.close()


def test_background_response_raises_on_close(server):
    queued_reply = build_responses_reply(build_text_step(None)) | {"status": "queued"}
    server.set_responses(RawResponse(200, queued_reply))
    recorder = record("t.jsonl")
    client = recorder.wrap(create_client("responses", server))
    client.responses.create(model="m", input="Fee?", background=True)
    with pytest.raises(SemdiffError, match="a background response cannot be recorded"):
        recorder.close()


def test_unsupported_client_is_rejected(recorder):
    with pytest.raises(SemdiffError, match="cannot be wrapped"):
        recorder.wrap(object())
