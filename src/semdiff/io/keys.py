"""Normalizes keys, column names and keywords to snake case."""

import re
from functools import lru_cache
from typing import Any

_WORD_BOUNDARY = re.compile(r"[-\s]|(?<=[a-z]{2})(?=[A-Z][a-z])")


@lru_cache(maxsize=1024)
def normalize_key(name: str) -> str:
    """Return `name` in snake case: "Tool calls", "tool-calls" and "toolCalls" give tool_calls."""
    return _WORD_BOUNDARY.sub("_", name.lstrip("\ufeff").strip()).lower()


def get_type_name(block: Any) -> str | None:
    """Return the normalized `type` of a message, item or content block, or None if it has none."""
    type_name = block.get("type") if isinstance(block, dict) else None
    return normalize_key(type_name) if isinstance(type_name, str) else None


def normalize_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    """Return `mapping` with its top-level keys normalized. It is copied only if a key changes.

    Raises:
        ValueError: Two keys have the same normalized form.
    """
    keys = _compute_normalized_keys(tuple(mapping))
    return mapping if keys is None else dict(zip(keys, mapping.values(), strict=True))


@lru_cache(maxsize=1024)  # the lines of a file have the same few sets of keys
def _compute_normalized_keys(keys: tuple[Any, ...]) -> tuple[str, ...] | None:
    """Return the normalized form of `keys`, or None if they are already normalized."""
    original_keys: dict[str, Any] = {}
    for key in keys:
        first_key = original_keys.setdefault(normalize_key(str(key)), key)
        if first_key != key:
            raise ValueError(f"the keys {first_key!r:.40} and {key!r:.40} differ only in spelling")
    normalized_keys = tuple(original_keys)
    return None if normalized_keys == keys else normalized_keys
