"""Parser for a message with a role and content, which all APIs and transcript files share."""

from typing import Any

from semdiff.io.keys import get_type_name
from semdiff.messages.content import read_content
from semdiff.messages.known_keys import collect_message_extra, normalize_message
from semdiff.messages.parsers import anthropic_messages
from semdiff.messages.tool_calls import create_result_turn, parse_tool_call
from semdiff.messages.turns import Role, Turn

ROLE_ALIASES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_FINISH_REASON_ALIASES = {
    **dict.fromkeys(("end_turn", "stop_sequence", "completed"), "stop"),
    **dict.fromkeys(("max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("tool_use", "function_call"), "tool_calls"),
}
# A message needs at least one of these keys besides its role.
_PAYLOAD_KEYS = ("content", "tool_calls", "function_call", "refusal", "finish_reason")


def is_role_message(message: dict[str, Any]) -> bool:
    """Return whether `message` has a known role and a payload, such as `content`."""
    role = message.get("role") or message.get("type")
    return str(role).strip().lower() in ROLE_ALIASES and _has_payload(message)


def parse_message(message: dict[str, Any]) -> list[Turn] | None:
    """Parse a message whose `role`, or else whose `type`, names a role.

    Raises:
        ValueError: `role` has an unknown value, or the message has no payload.
    """
    role = ROLE_ALIASES.get(message.get("role", "")) or _resolve_role(message)
    if role is None:
        return None
    if len(message) == 2 and type(text := message.get("content")) is str and role != "tool":
        return [Turn(role, text)]  # fast path for the most common message
    return parse_with_role(message, role)


def parse_with_role(message: dict[str, Any], role: Role) -> list[Turn]:
    """Parse `message` as a message of `role`, and store its unknown keys in the last turn."""
    message = normalize_message(message)
    content = message.get("content")
    if content is None and not _has_payload(message):
        raise ValueError('this turn has no "content"')
    if role == "tool":
        turns = [create_result_turn(message, content, message.get("tool_call_id"))]
    elif role == "assistant":
        turns = [_parse_assistant_message(message, content)]
    else:
        turns = _parse_input_message(message, content, role)
    turns[-1].add_extra(collect_message_extra(message, role, turns[-1].text))
    return turns


def normalize_finish_reason(reason: str, turn: Turn) -> str:
    """Return the Chat Completions name of `reason`, for a `turn` that already has its calls."""
    reason = reason.strip().lower()
    reason = _FINISH_REASON_ALIASES.get(reason, reason)
    if reason == "stop" and any(call.awaits_result for call in turn.calls):
        return "tool_calls"
    return reason


def filter_by_type(value: Any, expected_type: type) -> Any:
    """Return `value`, or None if it has another type: a logger may reuse a key for other data."""
    return value if isinstance(value, expected_type) else None


def _has_payload(message: dict[str, Any]) -> bool:
    return any(key in message for key in _PAYLOAD_KEYS)


def _resolve_role(message: dict[str, Any]) -> Role | None:
    """Look up `role`, or else `type`, ignoring case and surrounding whitespace."""
    name = message.get("role") or get_type_name(message) or ""
    role = ROLE_ALIASES.get(name.strip().lower())
    if role is None and "role" in message:
        raise ValueError(f"the role {message['role']!r:.40} is not system, user, assistant or tool")
    return role


def _parse_input_message(message: dict[str, Any], content: Any, role: Role) -> list[Turn]:
    """Parse a system or user message. Tool results in its content become separate turns."""
    results: list[Turn] = []
    if isinstance(content, list):
        results, content = anthropic_messages.split_tool_results(content)
        if results and not content:
            return results
    text, parts = read_content(content)
    turn = Turn(role, text, parts=parts)
    turn.replaces_prompt = message.get("replaces_prompt") is True
    return [*results, turn]


def _parse_assistant_message(message: dict[str, Any], content: Any) -> Turn:
    raw_calls = message.get("tool_calls") or ()
    if legacy_call := message.get("function_call"):
        raw_calls = [*raw_calls, legacy_call]
    parsed_calls, block_extras = list(map(parse_tool_call, raw_calls)), []
    refusal = message.get("refusal")
    if blocks := anthropic_messages.normalize_blocks(content):
        parsed_calls += anthropic_messages.parse_unlisted_calls(blocks, parsed_calls)
        block_extras = anthropic_messages.collect_block_extras(blocks)
        refusal = refusal or anthropic_messages.join_refusal_blocks(blocks)
        content = anthropic_messages.join_text_blocks(blocks)
    elif content is None and (audio := message.get("audio")):
        content = audio.get("transcript")

    text = content if type(content) is str else read_content(content)[0]
    turn = Turn("assistant", f"{text}\n\n{refusal}".strip() if refusal else text)
    if parsed_calls or block_extras:
        turn.calls = tuple(call for call, _ in parsed_calls)
        turn.add_extra(*block_extras, *(extra for _, extra in parsed_calls))
    if refusal:
        turn.finish_reason = "refusal"
    elif reason := message.get("finish_reason") or message.get("stop_reason"):
        turn.finish_reason = normalize_finish_reason(reason, turn)
    elif message.get("status") == "incomplete":
        turn.finish_reason = "length"
    turn.model = filter_by_type(message.get("model") or message.get("model_name"), str)
    turn.prompt_hash = filter_by_type(message.get("prompt_hash"), str)
    turn.fingerprint = filter_by_type(message.get("system_fingerprint"), str)
    turn.tools = filter_by_type(message.get("tools"), list)
    turn.response_format = filter_by_type(message.get("response_format"), dict)
    turn.is_prefilled = message.get("given") is True
    return turn
