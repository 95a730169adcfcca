"""Builds one conversation in the message format of each API."""

import json
from typing import NamedTuple


class Step(NamedTuple):
    text: str | None
    calls: tuple
    """Each is (name, arguments, result). String arguments are not serialized again."""
    finish: str | None


def build_text_step(text, finish=None):
    return Step(text, (), finish)


def build_call_step(*calls, text=None):
    return Step(text, calls, None)


def _to_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _add_call_ids(step):
    return [
        (f"call_{index}", *call) for index, call in enumerate(step.calls)
    ]  # IDs repeat in real logs


def build_native_messages(step):
    calls = [{"name": name, "args": args} for name, args, _ in step.calls]
    turn = {"role": "assistant", "content": step.text, "finish_reason": step.finish}
    yield turn | {"tool_calls": calls}
    for name, _, result in step.calls:
        if result is not None:
            yield {"role": "tool", "name": name, "content": result}


def build_chat_reply(step):
    message = {"role": "assistant", "content": step.text, "refusal": None}
    if step.calls:
        message["tool_calls"] = [
            {"id": id_, "type": "function", "function": {"name": name, "arguments": _to_text(args)}}
            for id_, name, args, _ in _add_call_ids(step)
        ]
    reason = step.finish or ("tool_calls" if step.calls else "stop")
    return {
        "id": "chatcmpl-REQUEST",
        "object": "chat.completion",
        "created": 1,
        "model": "served",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 7, "total_tokens": 14},
    }


def build_chat_messages(step):
    reply = build_chat_reply(step)
    yield reply if step.finish else reply["choices"][0]["message"]
    for id_, _, _, result in reversed(_add_call_ids(step)):  # results arrive in any order
        if result is not None:
            yield {"role": "tool", "tool_call_id": id_, "content": _to_text(result)}


def build_responses_reply(step):
    output = [{"type": "reasoning", "id": "rs_1", "summary": []}]
    if step.text is not None:
        part = {"type": "output_text", "text": step.text, "annotations": []}
        output.append({"type": "message", "role": "assistant", "id": "msg_1", "content": [part]})
    output += [
        {"type": "function_call", "call_id": id_, "name": name, "arguments": _to_text(args)}
        for id_, name, args, _ in _add_call_ids(step)
    ]
    incomplete_reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(
        step.finish
    )
    return {
        "id": "resp_REQUEST",
        "object": "response",
        "model": "served",
        "output": output,
        "status": "incomplete" if incomplete_reason else "completed",
        "incomplete_details": incomplete_reason and {"reason": incomplete_reason},
    }


def build_responses_items(step):
    reply = build_responses_reply(step)
    yield from [reply] if step.finish or not (step.calls or step.text) else reply["output"]
    for id_, _, _, result in _add_call_ids(step):
        if result is not None:
            yield {"type": "function_call_output", "call_id": id_, "output": _to_text(result)}


def build_anthropic_reply(step):
    content = [{"type": "thinking", "thinking": "Hm.", "signature": "signed"}]
    if step.text is not None:
        content.append({"type": "text", "text": step.text})
    content += [
        {"type": "tool_use", "id": id_, "name": name, "input": args}
        for id_, name, args, _ in _add_call_ids(step)
    ]
    reasons = {"length": "max_tokens", "content_filter": "refusal"}
    return {
        "id": "msg_REQUEST",
        "type": "message",
        "role": "assistant",
        "model": "served",
        "content": content,
        "stop_reason": reasons.get(step.finish, "tool_use" if step.calls else "end_turn"),
        "usage": {"input_tokens": 7, "output_tokens": 7},
    }


def build_anthropic_messages(step):
    reply = build_anthropic_reply(step)
    yield reply if step.finish else {"role": "assistant", "content": reply["content"]}
    results = [
        {"type": "tool_result", "tool_use_id": id_, "content": [{"type": "text", "text": text}]}
        for id_, _, _, result in _add_call_ids(step)
        if result is not None
        for text in [_to_text(result)]
    ]
    if results:
        yield {"role": "user", "content": results}


MESSAGE_BUILDERS = [
    build_native_messages,
    build_chat_messages,
    build_responses_items,
    build_anthropic_messages,
]


def build_transcript(turns, shape=build_native_messages):
    """Return the messages. A string is a user turn, and a dict is passed through."""
    messages = []
    for turn in turns:
        if isinstance(turn, Step):
            messages += shape(turn)
        else:
            messages.append({"role": "user", "content": turn} if isinstance(turn, str) else turn)
    return messages


def build_system_message(content):
    return {"role": "system", "content": content}


def _split_in_half(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def build_chat_events(step):
    [choice] = build_chat_reply(step)["choices"]
    deltas = [
        {"role": "assistant"},
        *({"content": half} for half in _split_in_half(step.text or "")),
    ]
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        first, second = _split_in_half(call["function"]["arguments"])
        first_delta = call | {"index": index, "function": call["function"] | {"arguments": first}}
        deltas.append({"tool_calls": [first_delta]})
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    chunk = {"id": "REQUEST", "object": "chat.completion.chunk", "created": 1, "model": "served"}
    return [*(chunk | {"choices": [choice]} for choice in choices), chunk | {"choices": []}]


def build_responses_events(step):
    reply = build_responses_reply(step)
    return [
        {"type": "response.created", "response": reply | {"status": "in_progress", "output": []}},
        {"type": f"response.{reply['status']}", "response": reply},
    ]


def build_anthropic_events(step):
    reply = build_anthropic_reply(step)
    events = [{"type": "message_start", "message": reply | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(reply["content"]):
        key = {"tool_use": "input"}.get(block["type"], block["type"])
        kind, field = ("input_json", "partial_json") if key == "input" else (key, key)
        empty = block | {key: {} if key == "input" else ""}
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        for half in _split_in_half(_to_text(block[key])):
            delta = {"type": f"{kind}_delta", field: half}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    final_delta = {"delta": {"stop_reason": reply["stop_reason"]}, "usage": {"output_tokens": 7}}
    return [*events, {"type": "message_delta"} | final_delta, {"type": "message_stop"}]


def build_ollama_reply(step):
    calls = [{"function": {"name": name, "arguments": args}} for name, args, _ in step.calls]
    message = {"role": "assistant", "content": step.text or "", "tool_calls": calls}
    return {"message": message, "done": True, "done_reason": step.finish or "stop"}
