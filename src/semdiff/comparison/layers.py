"""Validates the `layers` option."""

from collections.abc import Iterable
from typing import Any

from semdiff.cascade.layer import LAYER_NAMES, NLI, Layer
from semdiff.errors import SemdiffError

_RESERVED_NAMES = (*LAYER_NAMES, "check")  # reports give the layer "check" to a suite's checks


def parse_layers(option: Any) -> tuple[str | Layer, ...]:
    """Return built-in layer names and custom layers, in the order in which they run.

    Names alone may come in any order. With a custom layer, the order of `option` is kept.

    Raises:
        SemdiffError: If an item is not a layer, or if a layer could not run where it is listed.
    """
    if option is None:
        return LAYER_NAMES
    is_collection = isinstance(option, Iterable) and not isinstance(option, str)
    items = list(option) if is_collection else [option]
    layers = [item.strip().lower() if isinstance(item, str) else item for item in items]
    if not layers or not all(map(_is_layer, layers)):
        raise SemdiffError(
            f"layers={option!r} must be one or more of {', '.join(LAYER_NAMES)}, and instances of"
            " classes with a `name` and an `evaluate` method."
        )
    names = [layer for layer in layers if isinstance(layer, str)]
    sorted_names = [name for name in LAYER_NAMES if name in names]
    if len(names) == len(layers):
        return tuple(sorted_names)
    if names != sorted_names:
        raise SemdiffError(
            f"With a custom layer, list the built-in layers once each and in this order:"
            f" {', '.join(sorted_names)}."
        )
    _check_custom_layers(layers)
    return tuple(layers)


def get_layer_name(layer: str | Layer) -> str:
    return layer if isinstance(layer, str) else layer.name


def _is_layer(item: object) -> bool:
    if isinstance(item, str):
        return item in LAYER_NAMES
    return isinstance(item, Layer) and not isinstance(item, type)


def _check_custom_layers(layers: list[str | Layer]) -> None:
    names: list[str] = []
    for layer in layers:
        name = get_layer_name(layer)
        if not isinstance(layer, str):
            is_valid = isinstance(name, str) and name.strip() and name.isprintable()
            if not is_valid or name in (*_RESERVED_NAMES, *names):
                raise SemdiffError(
                    f"The layer {type(layer).__name__} has name={name!r:.60}. It must be one line"
                    f" of text, unique, and none of {', '.join(_RESERVED_NAMES)}."
                )
            if NLI in names:
                raise SemdiffError(
                    f"The layer {name!r} would never run, because {NLI} always decides. List it"
                    f" before {NLI!r}."
                )
        names.append(name)
