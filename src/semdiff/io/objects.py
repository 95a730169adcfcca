"""Subclasses of JSON types that record the original Python type, where a comparison needs it."""

from collections.abc import Iterable, Mapping, Set
from copy import copy
from decimal import Decimal
from typing import Any


class SetItems(list[Any]):
    """The items of a set, sorted by `repr`. Their order is not significant."""


class NamedItems(list[Any]):
    """The items of a named tuple. A `redact` path can select them by `names`."""

    names: tuple[str, ...] = ()


class DecimalString(str):
    """The string that pydantic writes for a `Decimal`. It is compared by its numeric value."""


def replace_items(original: list[Any], items: list[Any]) -> list[Any]:
    """Return a list of the same type as `original` that contains `items`."""
    if type(original) is list:
        return items
    result = copy(original)
    result[:] = sorted(items, key=repr) if isinstance(original, SetItems) else items
    return result


def dump_model(model: Any) -> Any:
    """Return a pydantic model as JSON data, using `SetItems` and `DecimalString` where they apply.

    The JSON mode applies the model's custom serializers, which stored files depend on.

    Raises:
        ValueError: `model` cannot be serialized.
    """
    return _mark_types(model, model.model_dump(mode="json", warnings=False))


def _mark_types(source: Any, dumped: Any) -> Any:
    """Wrap the values in `dumped` that were serialized from a set or a `Decimal` in `source`."""
    if getattr(source, "__pydantic_root_model__", False):
        return _mark_types(source.root, dumped)
    if isinstance(source, Decimal) and dumped == str(source):
        return DecimalString(dumped)
    if isinstance(dumped, dict):
        return {key: _mark_types(value, dumped[key]) for key, value in _pair_keys(source, dumped)}
    if not isinstance(dumped, list):
        return dumped
    if hasattr(source, "__len__") and len(source) == len(dumped):
        dumped = list(map(_mark_types, source, dumped, strict=True))
    return replace_items(SetItems(), dumped) if isinstance(source, Set) else dumped


def _pair_keys(source: Any, dumped: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """Pair each key of `dumped` with the value in `source` that it was serialized from."""
    if isinstance(source, Mapping):
        # Keys such as UUIDs are converted to strings, in the same order.
        if len(source) == len(dumped) and source.keys() != dumped.keys():
            return zip(dumped, source.values(), strict=True)
        return ((key, source.get(key)) for key in dumped)
    fields = getattr(type(source), "model_fields", {})
    names_by_alias = {field.serialization_alias: name for name, field in fields.items()}
    return ((key, getattr(source, names_by_alias.get(key, key), None)) for key in dumped)
