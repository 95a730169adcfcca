"""Converts callers' values to dicts, lists, scalars and matchers, and compares the scalars."""

import dataclasses
import json
import re
from collections import deque
from collections.abc import Mapping, Set, ValuesView
from decimal import Decimal, InvalidOperation
from enum import Enum
from typing import Any

from semdiff.decisions import ABSENT
from semdiff.errors import SemdiffError
from semdiff.io.json import DuplicateKeyError, parse_json
from semdiff.io.objects import DecimalString, NamedItems, SetItems, dump_model, replace_items
from semdiff.limits import MAX_DEPTH, MAX_VALUES, check_text_length, create_depth_error

_CODE_FENCE = re.compile(r"(`{3,9}|~{3,9})\w*\s(?P<body>.*)\1", re.DOTALL)
_JSON_TYPE_NAMES = {
    dict: "object",
    list: "array",
    SetItems: "array",
    NamedItems: "array",
    str: "string",
    DecimalString: "string",
    bool: "boolean",
    type(None): "null",
}


@dataclasses.dataclass(frozen=True)
class InvalidJson:
    """A reply that was expected to be JSON, and the reason why it was rejected."""

    text: str
    reason: str


def to_builtin_types(value: Any) -> Any:
    """Return a copy of `value` with only dicts and lists as containers, and only string keys.

    Raises:
        SemdiffError: `value` exceeds `MAX_VALUES`, `MAX_DEPTH` or `MAX_CHARACTERS`, has keys that
            collide as strings, or contains a pydantic model that cannot be serialized.
    """
    value_count = 0

    def convert_value(value: Any, depth: int) -> Any:
        nonlocal value_count
        value_count += 1
        if value_count > MAX_VALUES:
            raise SemdiffError(f"The data holds over {MAX_VALUES:,} values, which is the limit.")
        if type(value) not in _JSON_TYPE_NAMES:
            value = _unwrap_value(value)
        if isinstance(value, str):
            check_text_length(value)
        if not isinstance(value, dict | list):
            return value
        if depth == MAX_DEPTH:
            raise create_depth_error()
        if isinstance(value, list):
            return replace_items(value, [convert_value(item, depth + 1) for item in value])
        mapping = {_convert_key(key): convert_value(item, depth + 1) for key, item in value.items()}
        if len(mapping) != len(value):
            raise SemdiffError("Two keys of one mapping, such as 1 and '1', are one key in JSON.")
        return mapping

    return convert_value(value, 0)


def _unwrap_value(value: Any) -> Any:
    """Convert the outermost level of `value` to a built-in type, if it has an equivalent."""
    if isinstance(value, type):
        return value  # a dirty-equals matcher can be used without instantiation
    if isinstance(value, Enum):
        return _unwrap_value(value.value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        items = NamedItems(value)
        items.names = value._fields
        return items
    if isinstance(value, tuple | list | deque | ValuesView):
        return list(value)
    if isinstance(value, Set):
        return SetItems(map(_convert_set_item, value))
    if hasattr(type(value), "__pydantic_serializer__") and hasattr(value, "model_dump"):
        try:
            return dump_model(value)
        except ValueError as error:
            raise SemdiffError(
                f"Cannot read the {type(value).__name__} as JSON: {error}"
            ) from error
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


def _convert_set_item(item: Any) -> Any:
    """Convert a UUID or a date to its string, so that large sets are matched by hash."""
    if get_json_type(item):
        return item
    json_value = to_json_value(item)
    return json_value if isinstance(json_value, str) else item


def _convert_key(key: Any) -> str:
    if type(key) is not str:
        key = _unwrap_value(key)
    return json.dumps(key) if key is None or isinstance(key, bool) else str(key)


def parse_json_sides(
    expected: Any, actual: Any, *, expects_bare_json: bool = False
) -> tuple[Any, Any]:
    """Parse the JSON strings among `expected` and `actual`, if `expected` is an object or array.

    Args:
        expected: A result of `to_builtin_types`. A string that is not JSON is returned unchanged.
        actual: Likewise, but a string that should be JSON and is not becomes an `InvalidJson`.
        expects_bare_json: Whether to reject a code fence around `actual`. It is implied if
            `expected` is a string.

    Raises:
        SemdiffError: `expected` has a duplicate key, or either side exceeds a limit.
    """
    if isinstance(expected, str):
        expects_bare_json = True
        if not _has_json_prefix(expected):
            return expected, actual
        try:
            expected = to_builtin_types(parse_json(expected.removeprefix("\ufeff")))
        except DuplicateKeyError as error:
            raise SemdiffError(f"The expected JSON is ambiguous: {error}.") from error
        except ValueError:
            return expected, actual
    if isinstance(expected, dict | list) and isinstance(actual, str):
        actual = parse_json_reply(actual, allow_fence=not expects_bare_json)
    return expected, actual


def _has_json_prefix(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith(("{", "["))


def parse_json_reply(reply: str, *, allow_fence: bool) -> Any:
    """Return the JSON value of `reply`, or an `InvalidJson`.

    With `allow_fence`, the JSON may be enclosed in a Markdown code fence.

    Raises:
        SemdiffError: The value exceeds a limit.
    """
    body = reply.removeprefix("\ufeff")
    if fence := _CODE_FENCE.fullmatch(body.strip()):
        if not allow_fence:
            return InvalidJson(reply, "bare JSON was expected, but the reply is in a code fence")
        body = fence["body"]
    try:
        return to_builtin_types(parse_json(body))
    except ValueError as error:
        return InvalidJson(reply, f"the reply is not valid JSON: {error}")


def get_json_type(value: Any) -> str | None:
    """Return the JSON type name, "absent" for `ABSENT`, or None for a matcher or other object."""
    if value is ABSENT:
        return "absent"
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return _JSON_TYPE_NAMES.get(type(value))
    return "number"


def get_scalar_key(value: Any) -> tuple[str | None, Any]:
    """Return a key that is equal only for equal JSON scalars: 12 equals 12.0, but true is not 1."""
    json_type = get_json_type(value)
    if json_type == "number":
        number = Decimal(repr(float(value))) if isinstance(value, float) else Decimal(value)
        return json_type, "NaN" if number.is_nan() else number
    return json_type, value


def are_equal_decimals(expected: Any, actual: Any) -> bool:
    """Return whether either side is a `DecimalString`, and both have the same numeric value."""
    if not (isinstance(expected, DecimalString) or isinstance(actual, DecimalString)):
        return False
    try:
        return Decimal(str(expected)) == Decimal(str(actual))
    except InvalidOperation:
        return False


def are_equal_objects(expected: Any, actual: Any) -> bool:
    """Compare two values of which at least one has no JSON type, such as a matcher or a date."""
    if get_json_type(expected) is None:
        result = expected == actual
        # A matcher may return 1 or `numpy.True_`. An array or a query object is not a boolean.
        if (isinstance(result, int) or getattr(result, "shape", None) == ()) and result:
            return True
    expected_json, actual_json = to_json_value(expected), to_json_value(actual)
    return bool(
        expected_json is not ABSENT
        and type(expected_json) is type(actual_json)
        and expected_json == actual_json
    )


def to_json_value(value: Any) -> Any:
    """Serialize an object such as a date or a UUID, or return `ABSENT` if it has no JSON form."""
    from pydantic_core import to_jsonable_python

    try:
        return to_jsonable_python(value)
    except ValueError:
        return ABSENT
