"""Collects the keys of a message that the parsers do not interpret, for comparison as data.

Only keys that are known to vary between identical runs, or to hold no answer, are omitted.
"""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from semdiff.io.keys import get_type_name, normalize_key

type Extra = dict[str, Any]
type _Keys = tuple[str, ...] | frozenset[str]

BUILT_IN_RESULTS = "built_in_results"
"""The key for the results of tools that the provider ran."""
RESPONSE_FIELDS = "response"
"""The key for the fields of a response body that are outside its message."""

_ID_KEYS = (
    r"id|uuid|(?:parent_|previous_)?(?:approval_request|call|chat|completion|container|conversation"
    r"|correlation|event|generation|invocation|item|message|msg|parent|request|response|run|session"
    r"|span|step|thread|tool_call|tool_use|trace|turn)_?(?:uu)?id"
)
_TIMESTAMP_KEYS = (
    r"(?:\w+_)?timestamp(?:_\w+)?"
    r"|(?:completed|created|finished|logged|received|recorded|sent|started|updated)_(?:at|on|time)"
)
_USAGE_KEYS = (
    r"(?:token_|tool_)?usage(?:_metadata|_details)?|(?:\w+_)?(?:tokens|token_count|eval_count)"
    r"|(?:\w+_)?latency(?:_\w+)?|(?:total|load|eval|prompt_eval)_duration|\w+_ms|timings"
)
_INDEX_KEYS = r"(?:(?:start|end|encrypted)_(?:char_|block_)?)?index|sequence_number"
_REASONING_KEYS = (
    r"reasoning(?:_content|_details)?|thinking(?:_blocks)?|signature|\w*thought_signature\w*"
    r"|encrypted_content|extra_content|(?:prompt_)?logprobs"
)
_SERVING_KEYS = r"system_fingerprint|service_tier|cache_control|stop_sequence|created_by"
_VOLATILE_KEY_PATTERN = re.compile(
    "|".join((_ID_KEYS, _TIMESTAMP_KEYS, _USAGE_KEYS, _INDEX_KEYS, _REASONING_KEYS, _SERVING_KEYS))
)
# On a message these describe the request. In a block, such as a booking, they are its content.
_VOLATILE_METADATA_KEY_PATTERN = re.compile(
    r"at|ts|time|date_?time|created|(?:start|end|response)_time|(?:duration|elapsed)(?:_\w+)?"
    r"|(?:total_)?cost(?:_usd)?|billing|model(?:_name|_id|_provider|_version)?|provider|object"
    r"|response_metadata"  # Bedrock's HTTP headers, within LangChain's key of that name
)
_SKIPPED_TYPE_PATTERN = re.compile(
    r"\w*(?:thinking|reasoning)\w*|compaction|current_time_reminder|step_start"
)
# Values that mean the same as the absence of their key.
_DEFAULT_VALUES: dict[str, tuple[Any, ...]] = {
    "status": ("completed", "success"),
    "phase": ("final_answer",),
    "caller": ({"type": "direct"},),
}
# Containers whose nested keys can be volatile. Under any other key, an `id` or a `time` is data.
_METADATA_CONTAINERS = {
    "meta",
    "metadata",
    "metrics",
    "provider_metadata",
    "provider_specific_fields",
}
_BLOCK_CONTAINERS = {
    "annotations", "citations", "content", "invalid_tool_calls", "parts", "tool_call_chunks",
    "tool_invocation", "tool_invocations", "url_citation",
}  # fmt: skip
_MAX_INLINE_LENGTH = 100_000  # characters; a generated image in base64 is longer


def collect_extra(
    source: Mapping[Any, Any], known_keys: _Keys = (), *, is_metadata: bool = False
) -> Extra:
    """Return the entries of `source` that are not in `known_keys`, volatile or empty.

    `is_metadata` is true for a message or its metadata, and false for a block or a call in it.
    """
    extra = {}
    for key, name in _select_keys(tuple(source), known_keys, is_metadata):
        if (value := source[key]) in _DEFAULT_VALUES.get(name, ()):
            continue
        if name in _METADATA_CONTAINERS or name in _BLOCK_CONTAINERS:
            value = _strip_volatile_keys(value, name in _METADATA_CONTAINERS)
        value = _hash_long_string(value)
        if value is not None and value is not False and value not in ("", [], {}):
            extra[str(key)] = value
    return extra


def collect_item(key: str, item: Mapping[str, Any]) -> Extra:
    """Return a content block or output item as an entry under `key`. Omit reasoning items."""
    return {} if _is_skipped_item(item) else {key: [collect_extra(item)]}


def merge_extra(*extras: Extra | None) -> Extra:
    """Merge `extras` into a new dict.

    For a repeated key, lists are concatenated, and other values form a list if they differ.
    """
    values_by_key: dict[str, list[Any]] = {}
    for extra in filter(None, extras):
        for key, value in extra.items():
            values = values_by_key.setdefault(key, [])
            if isinstance(value, list) or repr(values[-1:]) != repr([value]):
                values.append(value)
    return {
        key: values[0]
        if len(values) == 1
        else [item for value in values for item in (value if isinstance(value, list) else [value])]
        for key, values in values_by_key.items()
    }


@lru_cache(maxsize=1024)  # the messages of a log have the same few sets of keys
def _select_keys(
    keys: tuple[Any, ...], known_keys: _Keys, is_metadata: bool
) -> list[tuple[Any, str]]:
    """Return each key that is neither known nor volatile, with its normalized name."""
    names = ((key, normalize_key(str(key))) for key in keys)
    return [
        (key, name)
        for key, name in names
        if not (name in known_keys or _is_volatile_key(name, is_metadata))
    ]


def _is_volatile_key(name: str, is_metadata: bool) -> bool:
    return bool(
        _VOLATILE_KEY_PATTERN.fullmatch(name)
        or (is_metadata and _VOLATILE_METADATA_KEY_PATTERN.fullmatch(name))
    )


def _is_skipped_item(item: Any) -> bool:
    return bool(_SKIPPED_TYPE_PATTERN.fullmatch(get_type_name(item) or ""))


def _strip_volatile_keys(value: Any, is_metadata: bool) -> Any:
    if isinstance(value, list):
        return [
            _strip_volatile_keys(item, is_metadata) for item in value if not _is_skipped_item(item)
        ]
    return collect_extra(value, is_metadata=is_metadata) if isinstance(value, dict) else value


def _hash_long_string(value: Any) -> Any:
    if not isinstance(value, str) or len(value) <= _MAX_INLINE_LENGTH:
        return value
    return f"[sha256 {hashlib.sha256(value.encode(errors='surrogatepass')).hexdigest()[:16]}]"
