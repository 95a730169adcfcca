"""Converts a reply to the answer that a golden stores."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from semdiff.comparison.options import Options
from semdiff.comparison.policy import PolicyRule, ResolvedPolicy
from semdiff.decisions import ABSENT
from semdiff.errors import SemdiffError
from semdiff.io.jsonpath import KeyPath, format_path
from semdiff.io.objects import replace_items
from semdiff.io.values import get_json_type, parse_json_reply, to_builtin_types, to_json_value
from semdiff.reasoning import split_reasoning


class Answer(NamedTuple):
    """A reply in its stored form."""

    value: Any
    is_bare_json: bool
    """Whether the reply was a JSON string without a code fence."""


def normalize_reply(reply: Any) -> Any:
    """Return `reply` as a JSON value with sorted keys. Dates, UUIDs and similar types are encoded.

    Raises:
        SemdiffError: If `reply` contains a value that has no JSON representation.
    """
    return _normalize_value(to_builtin_types(reply), ())


def create_answer(reply: Any, options: Options) -> Answer:
    """Return the answer for a normalized `reply`. A JSON object or array in a string is parsed."""
    if isinstance(reply, str):
        for allow_fence in (False, True):
            data = parse_json_reply(reply, allow_fence=allow_fence)
            if isinstance(data, dict | list):
                return Answer(to_stored_value(data, options), is_bare_json=not allow_fence)
    return Answer(to_stored_value(reply, options), is_bare_json=False)


def parse_fenced_answer(answer: Any) -> Any:
    """Return the data of a stored `answer` that is reasoning and fenced JSON, or else `answer`.

    A reply with reasoning is stored whole, as a string. A comparison parses only bare JSON in one.
    """
    reply = split_reasoning(answer if isinstance(answer, str) else "")
    if not (reply.reasoning and reply.answer.lstrip().startswith(("`", "~"))):
        return answer
    data = parse_json_reply(reply.answer, allow_fence=True)
    return data if isinstance(data, dict | list) else answer


def to_stored_value(value: Any, options: Options) -> Any:
    """Return the JSON `value` redacted, with sorted keys and without its `free` fields."""
    redacted_value = options.redaction.redact_value(value)
    return normalize_reply(_remove_free_fields(redacted_value, options.rules))


def _normalize_value(value: Any, path: KeyPath) -> Any:
    if isinstance(value, dict):
        return {key: _normalize_value(value[key], (*path, key)) for key in sorted(value)}
    if isinstance(value, list):
        items = [_normalize_value(item, (*path, index)) for index, item in enumerate(value)]
        return replace_items(value, items)
    json_type = get_json_type(value)
    if json_type == "number":  # converts a subclass to its base type
        return next(base(value) for base in (int, float, Decimal) if isinstance(value, base))
    if json_type:
        return value
    if (json_value := to_json_value(value)) is ABSENT:
        raise SemdiffError(
            f"A golden stores only JSON values, but {format_path(path)} is of type"
            f" {type(value).__name__}."
        )
    return _normalize_value(to_builtin_types(json_value), path)


def _remove_free_fields(value: Any, rules: tuple[PolicyRule, ...]) -> Any:
    """Remove the `free` fields of `value`, unless a JSONPath filter in `rules` depends on them."""
    modes = ResolvedPolicy(rules, value).modes
    if "free" not in modes.values():
        return value
    for nullify_items in (True, False):
        remover = _FreeFieldRemover(modes, nullify_items=nullify_items)
        stripped_value = remover.strip_value(value, (), is_free=False)
        if ResolvedPolicy(rules, stripped_value).modes == remover.remaining_modes:
            return stripped_value
    return value


class _FreeFieldRemover:
    """Removes `free` keys, and records the modes of the paths that remain.

    With `nullify_items`, a `free` list item becomes null, so that the others keep their indices.
    """

    def __init__(self, modes: Mapping[KeyPath, str], *, nullify_items: bool) -> None:
        self._modes = modes
        self._nullify_items = nullify_items
        self._required_paths = {
            path[:length]
            for path, mode in modes.items()
            if mode != "free"
            for length in range(len(path) + 1)
        }
        self.remaining_modes: dict[KeyPath, str] = {}

    def strip_value(self, value: Any, path: KeyPath, *, is_free: bool) -> Any:
        """Return `value` stripped, or `ABSENT` to remove its key. `is_free` is inherited."""
        if path in self._modes:
            is_free = self._modes[path] == "free"
        is_removable = is_free and path not in self._required_paths
        is_object_member = bool(path) and isinstance(path[-1], str)
        if is_removable and is_object_member:
            return ABSENT
        if path in self._modes:
            self.remaining_modes[path] = self._modes[path]
        if is_removable and self._nullify_items:
            return None
        are_children_free = is_free and not is_removable
        if isinstance(value, list):
            return [
                self.strip_value(item, (*path, index), is_free=are_children_free)
                for index, item in enumerate(value)
            ]
        if isinstance(value, dict):
            members = {
                key: self.strip_value(item, (*path, key), is_free=are_children_free)
                for key, item in value.items()
            }
            return {key: item for key, item in members.items() if item is not ABSENT}
        return value
