"""Separates the keys of a role/content message that are parsed from those for `Turn.extra`."""

import re
from typing import Any

from semdiff.io.keys import get_type_name, normalize_keys
from semdiff.messages.content import TEXT_PART_TYPES
from semdiff.messages.extra_fields import Extra, collect_extra, merge_extra
from semdiff.messages.turns import Role

# The keys that are parsed, or that describe the request.
_COMMON_KEYS = frozenset({"role", "type", "content", "extra"})
_KNOWN_KEYS_BY_ROLE: dict[Role, frozenset[str]] = {
    "system": _COMMON_KEYS | {"replaces_prompt"},
    "user": _COMMON_KEYS,
    "tool": _COMMON_KEYS | {"name", "tool_name", "is_error"},
    "assistant": _COMMON_KEYS | {
        "tool_calls", "function_call", "refusal", "finish_reason", "stop_reason",
        "prompt_hash", "tools", "response_format", "given", "parsed", "container",
        "context_management", "diagnostics", "stop_details", "input_transformations",
    },
}  # fmt: skip
_TEXT_PART_KEYS = ("type", "text", "refusal", "parsed", "parsed_output")
_METADATA_KEYS = ("additional_kwargs", "response_metadata")
_NESTING_KEYS = {*_METADATA_KEYS, "parts"}
# Values of `type` that add no information to the role.
_REDUNDANT_TYPE_PATTERN = re.compile(
    r"\w*message\w*|text|chat|system|developer|user|human|assistant|ai|tool(?:_result)?|function"
)


def normalize_message(message: dict[str, Any]) -> dict[str, Any]:
    """Return `message` with its text under `content`, and its provider's keys at the top level."""
    if _NESTING_KEYS.isdisjoint(message):
        return message
    return _move_text_parts(_flatten_metadata(message))


def collect_message_extra(message: dict[str, Any], role: Role, text: str) -> Extra:
    """Return the fields of a normalized `message` that are not parsed and do not repeat `text`."""
    known_keys = _KNOWN_KEYS_BY_ROLE[role]
    content, stored_extra = message.get("content"), message.get("extra")
    if role == "assistant" and message.get("status") == "incomplete":
        known_keys = known_keys | {"status"}
    if role == "assistant" and content is None:
        known_keys = known_keys | {"audio"}
    message_type = get_type_name(message)
    if message_type and not _REDUNDANT_TYPE_PATTERN.fullmatch(message_type):
        known_keys = known_keys - {"type"}
    fields = collect_extra(message, known_keys, is_metadata=True)
    if not (fields or stored_extra or isinstance(content, list)):
        return {}
    return merge_extra(
        {key: value for key, value in fields.items() if value != text},
        collect_extra(stored_extra if isinstance(stored_extra, dict) else {"extra": stored_extra}),
        *(collect_extra(part, _TEXT_PART_KEYS) for part in _select_text_parts(content)),
    )


def collect_result_extra(result: dict[str, Any], content_key: str) -> Extra:
    """Return the unparsed fields of a tool result whose content is under `content_key`."""
    return collect_extra(result, _KNOWN_KEYS_BY_ROLE["tool"] | {content_key}, is_metadata=True)


def _flatten_metadata(message: dict[str, Any]) -> dict[str, Any]:
    """Move the provider's keys that LangChain nests, such as `finish_reason`, to the top level."""
    for metadata_key in _METADATA_KEYS:
        if isinstance(metadata := message.get(metadata_key), dict):
            duplicate_keys = ("function_call",) if message.get("tool_calls") else ()
            message = {key: value for key, value in message.items() if key != metadata_key} | {
                key: value
                for key, value in normalize_keys(metadata).items()
                if not message.get(key) and key not in duplicate_keys
            }
    return message


def _move_text_parts(message: dict[str, Any]) -> dict[str, Any]:
    """Move the text under `parts` to `content`, or drop it if `content` already has it.

    The other parts stay under `parts`, and are compared as data.
    """
    if not isinstance(parts := message.get("parts"), list):
        return message
    texts = [
        part.get("text", part.get("content")) if get_type_name(part) == "text" else None
        for part in parts
    ]
    content = message.get("content") or "\n\n".join(text for text in texts if isinstance(text, str))
    remaining_parts = [
        part
        for part, text in zip(parts, texts, strict=True)
        if not (isinstance(text, str) and isinstance(content, str) and text in content)
    ]
    return message | {"parts": remaining_parts} | ({"content": content} if content else {})


def _select_text_parts(content: Any) -> list[dict[str, Any]]:
    parts = content if isinstance(content, list) else ()
    return [part for part in parts if get_type_name(part) in (*TEXT_PART_TYPES, "refusal")]
