"""The content of a system, user or tool turn: text, attachments and `cache_control`."""

import hashlib
import json
from typing import Any

from semdiff.io.json import format_json

TEXT_PART_TYPES = ("text", "input_text", "output_text")
_ATTACHMENT_TYPES = (
    "image",
    "image_url",
    "input_image",
    "document",
    "file",
    "input_file",
    "input_audio",
)


def read_content(content: Any, cache_control: Any = None) -> tuple[str, list[Any] | None]:
    """Normalize the content of a message.

    Args:
        content: A string, a list of content parts, or data, which is formatted as JSON.
        cache_control: Anthropic's cache breakpoint, to be set on the last part.

    Returns:
        The text, and the parts in Chat Completions format. The parts are None if they hold
        nothing but the text.

    Raises:
        ValueError: The `text` of a part is not a string.
    """
    if type(content) is str and not cache_control:
        return content, None
    if content is None or content == []:
        return "", None
    if _is_part_list(content):
        parts = list(map(_normalize_part, content))
    else:
        text = content if type(content) is str else format_json(content)
        parts = [{"type": "text", "text": text}]
    if cache_control:
        parts[-1]["cache_control"] = cache_control
    is_text_only = all(part.keys() == {"type", "text"} for part in parts)
    return join_parts(parts), None if is_text_only else parts


def join_parts(parts: list[dict[str, Any]]) -> str:
    """Join normalized parts as paragraphs, with a digest in place of each attachment."""
    return "\n\n".join(
        part["text"] if part["type"] == "text" else _format_digest(part) for part in parts
    )


def get_cache_control(part: dict[str, Any]) -> dict[str, Any]:
    """Return the `cache_control` entry of `part` as a dict, which is empty if there is none."""
    return {"cache_control": part["cache_control"]} if part.get("cache_control") else {}


def remove_cache_control(part: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of `part` without `cache_control`."""
    return {key: value for key, value in part.items() if key != "cache_control"}


def _is_part_list(content: Any) -> bool:
    """Distinguish content parts from a tool's data, which may also be objects with a `type`."""
    return (
        isinstance(content, list)
        and all(isinstance(part, dict) and isinstance(part.get("type"), str) for part in content)
        and any(
            "text" in part if part["type"] in TEXT_PART_TYPES else part["type"] in _ATTACHMENT_TYPES
            for part in content
        )
    )


def _normalize_part(part: dict[str, Any]) -> dict[str, Any]:
    """Convert a text or image part to Chat Completions format, and copy any other part."""
    cache_control = get_cache_control(part)
    if part["type"] in TEXT_PART_TYPES:
        if not isinstance(part["text"], str):
            raise ValueError('the "text" of a content part must be a string')
        return {"type": "text", "text": part["text"]} | cache_control
    if not (url := _get_image_url(part)):
        return dict(part)
    image_url = url if isinstance(url, dict) else {"url": url}
    return {"type": "image_url", "image_url": image_url} | cache_control


def _get_image_url(part: dict[str, Any]) -> Any:
    """Return the URL of an image part as a string or a `{"url": ...}` object, or else None."""
    if part["type"] != "image":
        return part.get("image_url")
    source = part.get("source") or {}
    if source.get("type") == "base64":
        return f"data:{source['media_type']};base64,{source['data']}"
    return source.get("url")


def _format_digest(part: dict[str, Any]) -> str:
    is_image = part["type"] == "image_url"
    payload = part["image_url"]["url"] if is_image else remove_cache_control(part)
    digest = hashlib.sha256(json.dumps(payload, sort_keys=True, default=str).encode()).hexdigest()
    return f"[{'image' if is_image else part['type']} {digest[:16]}]"
