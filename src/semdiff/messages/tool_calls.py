"""Parses tool calls and tool results, whose keys differ only slightly between formats."""

from typing import Any

from semdiff.io.json import format_json
from semdiff.io.keys import get_type_name, normalize_keys
from semdiff.messages.content import read_content
from semdiff.messages.extra_fields import BUILT_IN_RESULTS, Extra, collect_extra
from semdiff.messages.turns import ToolCall, Turn

type ParsedCall = tuple[ToolCall, Extra]

_CALL_TYPE_SUFFIXES = ("tool_use", "_call")  # as in server_tool_use and web_search_call
_CLIENT_CALL_TYPES = ("function_call", "custom_tool_call", "tool_use", "tool_call")
_ARGUMENT_KEYS = (
    "arguments", "args", "input", "action", "parameters", "queries", "code", "params",
    "tool_input", "operation",
)  # fmt: skip
_KNOWN_KEYS = ("type", "name", "tool_name", "built_in", "parsed_arguments")
_RESULT_KEYS = ("result", "results", "output", "outputs", "error", "status")


def parse_tool_call(raw_call: dict[str, Any]) -> ParsedCall:
    """Return the call, and its fields other than the name, the arguments and the ID.

    Raises:
        ValueError: The call has no name.
    """
    call = normalize_keys(raw_call)
    wrapper_key = next((key for key in ("function", "custom") if call.get(key)), None)
    function = normalize_keys(call[wrapper_key]) if wrapper_key else call
    call_type = get_type_name(call) or ""
    is_built_in = call_type.endswith(_CALL_TYPE_SUFFIXES) and call_type not in _CLIENT_CALL_TYPES
    name = function.get("name") or function.get("tool_name")
    name = name or (call_type.removesuffix("_call") if is_built_in else None)
    if not isinstance(name, str):
        raise ValueError('a tool call has no "name"')
    argument_key = next((key for key in _ARGUMENT_KEYS if function.get(key) is not None), "")
    arguments = function[argument_key] if argument_key else "{}"
    is_built_in = is_built_in or call.get("built_in") is True
    call_id = call.get("call_id") or call.get("id") or call.get("tool_call_id")

    fields = collect_extra(function if wrapper_key else raw_call, (*_KNOWN_KEYS, argument_key))
    if wrapper_key:
        fields |= collect_extra(raw_call, (*_KNOWN_KEYS, wrapper_key))
    arguments_text = arguments if type(arguments) is str else format_json(arguments)
    extra = _group_fields(name, fields, is_built_in) if fields else {}
    return ToolCall(name, arguments_text, call_id, None, is_built_in), extra


def create_call_turn(raw_call: dict[str, Any]) -> Turn:
    """Return the assistant turn for a call that is logged outside a message."""
    call, extra = parse_tool_call(raw_call)
    return Turn("assistant", "", (call,), extra=extra or None)


def create_result_turn(message: dict[str, Any], content: Any, call_id: Any) -> Turn:
    """Return a tool turn. The caller extracts `content` and `call_id`, whose keys vary."""
    turn = Turn("tool", "")
    turn.text, turn.parts = read_content(content, message.get("cache_control"))
    turn.is_error = message.get("is_error") is True
    turn.name = message.get("name") or message.get("tool_name")
    turn.call_id = call_id
    return turn


def _group_fields(tool_name: str, fields: Extra, is_built_in: bool) -> Extra:
    """Separate the results of a built-in call from the other `fields`."""
    results = {key: fields[key] for key in _RESULT_KEYS if is_built_in and key in fields}
    call_fields = {key: value for key, value in fields.items() if key not in results}
    groups = {"call_fields": call_fields, BUILT_IN_RESULTS: results}
    return {key: [{"name": tool_name} | values] for key, values in groups.items() if values}
