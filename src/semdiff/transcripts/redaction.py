"""Application of the `redact` setting to turns."""

import base64
import re
from dataclasses import replace
from typing import Any

from semdiff.io.json import format_json
from semdiff.messages.content import join_parts
from semdiff.messages.turns import ToolCall, Turn
from semdiff.redaction import Redaction
from semdiff.settings import REDACTION_PLACEHOLDER
from semdiff.transcripts.turn_comparator import parse_json_or_text

_TOOL_PREFIX_PATTERN = re.compile(r"^\$\.(?:tools|results)(?:\.[\w*-]+|\[[^]]+\])(?=[.[])")
# A base64 data URL, or at least 100 characters of base64 without a prefix.
_BASE64_PATTERN = re.compile(
    r"(?:(?P<prefix>data:[^,]*;base64,)|(?=.{100}))"
    r"(?P<payload>(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3}={0,2})?)"
)
_TEXT_MEDIA_TYPE_PATTERN = re.compile(r"data:(?:text/|application/(?:json|xml|yaml))")


def redact_turn(turn: Turn, redaction: Redaction) -> Turn:
    """Return a redacted copy of `turn`, or `turn` itself if `redaction` is empty.

    This covers the text, attachments, tool calls, tool results, model names and `extra` fields.
    In tool definitions and the response format, only the patterns apply, and not the paths.
    """
    if redaction == Redaction():
        return turn
    parts = turn.parts and [
        part | {"text": _redact_turn_text(part["text"], turn, redaction)}
        if "text" in part
        else _redact_attachment(part, redaction)
        for part in turn.parts
    ]
    pattern_redaction = Redaction(patterns=redaction.patterns)
    return replace(
        turn,
        text=join_parts(parts) if parts else _redact_turn_text(turn.text, turn, redaction),
        parts=parts,
        calls=tuple(redact_call(call, redaction) for call in turn.calls),
        model=turn.model and redaction.redact_text(turn.model),
        fingerprint=turn.fingerprint and redaction.redact_text(turn.fingerprint),
        tools=pattern_redaction.redact_value(turn.tools),
        response_format=pattern_redaction.redact_value(turn.response_format),
        extra=turn.extra and _redact_extra(turn.extra, redaction),
    )


def redact_call(call: ToolCall, redaction: Redaction) -> ToolCall:
    """Return `call` with its arguments and its result redacted."""
    if redaction == Redaction():
        return call
    return replace(
        call,
        arguments=_redact_tool_data("tools", call.name, call.arguments, redaction),
        result=call.result and redact_turn(call.result, redaction),
    )


def _redact_turn_text(text: str, turn: Turn, redaction: Redaction) -> str:
    if turn.role == "tool":
        return _redact_tool_data("results", turn.name or "", text, redaction)
    return str(redaction.redact_value(text))


def _redact_tool_data(root_key: str, tool_name: str, text: str, redaction: Redaction) -> str:
    """Redact a tool's arguments (`root_key` is "tools") or its result ("results").

    A path may be relative to the data, as in `$.email`, or absolute, as in `$.tools.send.email`.
    """
    redacted_text: str = redaction.redact_value(text)
    data = parse_json_or_text(redacted_text)
    if isinstance(data, str):  # in truncated JSON, the keys of the paths are matched by name
        prefix = re.compile(rf"\$\.{root_key}\.(?:\*|{re.escape(tool_name)})(?=[.[])")
        paths = tuple(prefix.sub("$", path) for path in redaction.paths if prefix.match(path))
        data = redacted_text = Redaction(paths).redact_value(redacted_text)
    root = Redaction(redaction.paths).redact_value({root_key: {tool_name: data}})[root_key]
    redacted_data = root[tool_name] if isinstance(root, dict) else REDACTION_PLACEHOLDER
    if redacted_data == data:
        return redacted_text
    return redacted_data if isinstance(redacted_data, str) else format_json(redacted_data)


def _redact_extra(extra: dict[str, Any], redaction: Redaction) -> Any:
    """Apply every path at any depth, because `extra` may contain tool data anywhere."""
    paths = tuple(_TOOL_PREFIX_PATTERN.sub("$", path) for path in redaction.paths)
    recursive_redaction = Redaction(paths, redaction.patterns, at_any_depth=True)
    redacted = recursive_redaction.redact_value(extra, ("extra",))
    return redacted if isinstance(redacted, dict) else {"extra": redacted}


def _redact_attachment(value: Any, redaction: Redaction) -> Any:
    """Redact the URLs, names and text documents in a part. Binary data must stay decodable."""
    if isinstance(value, dict):
        return {
            key: item if key in ("type", "media_type") else _redact_attachment(item, redaction)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_redact_attachment(item, redaction) for item in value]
    if not isinstance(value, str):
        return value
    if not (match := _BASE64_PATTERN.fullmatch(value)):
        return redaction.redact_value(value)
    prefix: str = match["prefix"] or ""
    if not _TEXT_MEDIA_TYPE_PATTERN.match(prefix):
        return value
    text = base64.b64decode(match["payload"] + "==").decode(errors="surrogateescape")
    redacted = redaction.redact_value(text).encode(errors="surrogateescape")
    return prefix + base64.b64encode(redacted).decode()
