"""Parsers for a response body and the items of OpenAI's Responses API."""

from collections.abc import Callable
from typing import Any

from semdiff.io.keys import get_type_name, normalize_keys
from semdiff.messages.extra_fields import (
    BUILT_IN_RESULTS,
    RESPONSE_FIELDS,
    collect_extra,
    collect_item,
)
from semdiff.messages.known_keys import collect_result_extra
from semdiff.messages.parsers import plain
from semdiff.messages.tool_calls import create_call_turn, create_result_turn
from semdiff.messages.turns import Turn

# The keys of a response that are parsed, or that describe the request.
_KNOWN_KEYS = (
    "output", "output_text", "output_parsed", "status", "incomplete_details", "access_programs",
    "background", "conversation", "frequency_penalty", "input_transformations", "instructions",
    "max_tool_calls", "parallel_tool_calls", "presence_penalty", "prompt", "prompt_cache_key",
    "prompt_cache_diagnostics", "prompt_cache_options", "prompt_cache_retention",
    "safety_identifier", "store", "temperature", "text", "tool_choice", "tools", "top_logprobs",
    "top_p", "truncation", "user",
)  # fmt: skip


def is_reply(body: dict[str, Any]) -> bool:
    """Return whether `body` is a response, by its `object` or else by its output items."""
    output = body.get("output")
    if not isinstance(output, list):
        return False
    if "object" in body:
        return bool(body["object"] == "response")
    return any(get_type_name(item) in ("message", "function_call", "reasoning") for item in output)


def is_function_item(item: dict[str, Any]) -> bool:
    return get_type_name(item) in ("function_call", "function_call_output")


def is_step_item(message: dict[str, Any]) -> bool:
    """Return whether `message` is one item of a step: a call, or the text that comes with it."""
    message = normalize_keys(message)
    item_type = get_type_name(message)
    return (
        item_type is not None
        and "stop_reason" not in message
        and item_type not in plain.ROLE_ALIASES
    )


def parse_response(
    response: dict[str, Any], parse_item: Callable[[Any], list[Turn]]
) -> list[Turn] | None:
    """Merge the output items of `response` into one assistant turn.

    Args:
        response: The response body.
        parse_item: Returns the turns of an output item, which may have any supported format.
    """
    if not is_reply(response):
        return None
    turn = Turn("assistant", "", model=plain.filter_by_type(response.get("model"), str))
    turn.tools = plain.filter_by_type(response.get("tools"), list) or None
    for item in response["output"]:
        item_turns = parse_item(item)
        if len(item_turns) == 1 and item_turns[0].role == "assistant":
            turn.merge_turn(item_turns[0])
        else:
            turn.add_extra(collect_item(BUILT_IN_RESULTS if item_turns else "items", item))
    if extra := collect_extra(response, _KNOWN_KEYS, is_metadata=True):
        turn.add_extra({RESPONSE_FIELDS: extra})
    reason = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
    if reason and turn.finish_reason != "refusal":
        turn.finish_reason = plain.normalize_finish_reason(reason, turn)
    return [turn]


def parse_tool_item(item: dict[str, Any]) -> list[Turn] | None:
    """Parse a call item, such as `web_search_call`, or the item with a call's output."""
    item_type = get_type_name(item) or ""
    if item_type.endswith("_call"):
        return [create_call_turn(item)]
    if item_type.endswith("_call_output"):
        result = create_result_turn(item, item.get("output"), item.get("call_id"))
        result.add_extra(collect_result_extra(item, "output"))
        return [result]
    return None
