"""Converts turns to Chat Completions messages, the format that most targets accept."""

from collections.abc import Iterator, Sequence
from typing import Any

from semdiff.messages.content import remove_cache_control
from semdiff.messages.turns import ToolCall, Turn

# A server requires its reasoning, and the signature of that, to be resent with the tool results.
_REASONING_KEYS = ("reasoning_content", "reasoning_details", "extra_content")


def build_chat_messages(
    turns: Sequence[Turn], *, with_cache_control: bool = False, arguments_as_data: bool = False
) -> list[dict[str, Any]]:
    """Return one message for each turn, followed by one for each of its tool results.

    Args:
        with_cache_control: Keep the content parts as they are, including `cache_control`.
        arguments_as_data: Write tool arguments as an object instead of a JSON string.
    """
    messages: list[dict[str, Any]] = []
    for turn_index, turn in enumerate(turns):
        message = {"role": turn.role, "content": _build_content(turn, with_cache_control)}
        calls = list(assign_call_ids(turn, turn_index))
        if calls:
            raw_message = turn.raw_message or {}
            raw_calls = {str(call.get("id")): call for call in raw_message.get("tool_calls") or ()}
            message |= _extract_reasoning(raw_message)
            message["content"] = turn.text or ("" if arguments_as_data else None)
            message["tool_calls"] = [
                _build_tool_call(call, call_id, arguments_as_data)
                | _extract_reasoning(raw_calls.get(call_id, {}))
                for call, call_id in calls
            ]
        messages.append(message)
        messages += [
            {
                "role": "tool",
                "tool_call_id": call_id,
                "content": _build_content(call.result, with_cache_control),
            }
            for call, call_id in calls
            if call.result
        ]
    return messages


def assign_call_ids(turn: Turn, turn_index: int) -> Iterator[tuple[ToolCall, str]]:
    """Yield each tool call of `turn` with its ID, except for calls to built-in tools.

    A call keeps the ID that the current server assigned. Any other call gets nine alphanumeric
    characters, the strictest format that a server requires.
    """
    for call_index, call in enumerate(turn.calls):
        if call.is_built_in:
            continue
        if turn.raw_message and call.id:
            yield call, str(call.id)
        else:
            yield call, f"c{turn_index:05}{call_index:03}"


def get_arguments_object(call: ToolCall) -> dict[str, Any]:
    """Return the arguments of `call` as an object, with any other value wrapped under "input"."""
    arguments = call.args
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _build_content(turn: Turn, with_cache_control: bool) -> Any:
    if turn.parts and with_cache_control:
        return turn.parts
    has_attachment = any(part["type"] != "text" for part in turn.parts or ())
    return list(map(remove_cache_control, turn.parts or ())) if has_attachment else turn.text


def _build_tool_call(call: ToolCall, call_id: str, arguments_as_data: bool) -> dict[str, Any]:
    arguments = get_arguments_object(call) if arguments_as_data else call.arguments
    function = {"name": call.name, "arguments": arguments}
    return {"id": call_id, "type": "function", "function": function}


def _extract_reasoning(raw_fields: dict[str, Any]) -> dict[str, Any]:
    return {key: raw_fields[key] for key in _REASONING_KEYS if raw_fields.get(key)}
