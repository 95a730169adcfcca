"""Converts between JSONPath expressions and the key paths of the values that they select."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.io.objects import NamedItems

_KEYWORDS = ("where", "wherenot", "true", "false")
_STRING_LITERAL = re.compile(r"""(['"])(?:\\.|(?!\1)[^\\])*\1""", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)

type KeyPath = tuple[str | int, ...]
"""The keys and indices that lead from the root of a document to one value."""


def format_path(path: KeyPath) -> str:
    """Return the JSONPath expression that selects exactly `path`."""
    return "$" + "".join(map(_format_key, path))


@lru_cache(maxsize=512)  # the items of a list have the same keys
def _format_key(key: str | int) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) and key.lower() not in _KEYWORDS:
        return f".{key}"
    return "['" + re.sub(r"(['\\])", r"\\\1", key) + "']"


@lru_cache(maxsize=512)
def parse_jsonpath(jsonpath: str) -> Any:
    """Return the jsonpath-ng expression for `jsonpath`.

    Raises:
        SemdiffError: `jsonpath` is invalid, or uses the union operator `|`.
    """
    from jsonpath_ng.ext import parse

    if "|" in _STRING_LITERAL.sub("", jsonpath).replace("||", ""):
        raise SemdiffError(
            f"The path {jsonpath} uses the unsupported operator |."
            " Write $['a','b'], or two entries."
        )
    try:
        return parse(
            _STRING_LITERAL.sub(lambda literal: _ESCAPE.sub(_decode_escape, literal[0]), jsonpath)
        )
    except Exception as error:  # its lexer and its extensions raise more than JSONPathError
        raise SemdiffError(
            f"The path {jsonpath!r} is not valid JSONPath: {error}."
            " Quote unusual keys, as in $['unit price']."
        ) from error


def _decode_escape(match: re.Match[str]) -> str:
    """Decode an escape of RFC 9535, since jsonpath-ng would only remove its backslash."""
    escape = match[0]
    if not escape[1].isalnum():
        return escape
    try:
        return re.sub(r"""['"\\]""", r"\\\g<0>", json.loads(f'"{escape}"'))
    except ValueError:
        raise ValueError(f"{escape} is not a valid escape, so double its backslash") from None


def find_paths(jsonpath: str, document: Any) -> Iterator[KeyPath]:
    """Return the key path of each value that `jsonpath` selects in `document`.

    Raises:
        SemdiffError: `jsonpath` is invalid or cannot be evaluated. Raised during iteration.
    """
    if jsonpath == "$":
        return iter([()])
    return _iterate_key_paths(jsonpath, document, lambda: parse_jsonpath(jsonpath).find(document))


def find_nested_paths(jsonpath: str, document: Any, *, at_any_depth: bool) -> Iterator[KeyPath]:
    """Extend `find_paths`: a key also selects within each item of a list, and in a named tuple.

    With `at_any_depth`, the first key of `jsonpath` may be in any object of `document`.
    """
    from jsonpath_ng import DatumInContext, Fields

    def find_matches() -> list[Any]:
        _root, *steps = _split_steps(parse_jsonpath(jsonpath))
        matches = [DatumInContext(document)]
        is_recursive = at_any_depth
        for step in steps:
            if step is None:
                is_recursive = True
                continue
            if is_recursive or isinstance(step, Fields):
                matches = list(_iterate_containers(matches, enters_objects=is_recursive))
            matches = [child for match in matches for child in _apply_step(step, match)]
            is_recursive = False
        return matches

    return _iterate_key_paths(jsonpath, document, find_matches)


def _split_steps(expression: Any) -> list[Any]:
    """Return the steps of `expression`, starting with its root, with None for each `..`."""
    from jsonpath_ng import Child, Descendants

    if not isinstance(expression, Child | Descendants):
        return [expression]
    separator = [None] if isinstance(expression, Descendants) else []
    return [*_split_steps(expression.left), *separator, *_split_steps(expression.right)]


def _iterate_containers(matches: list[Any], *, enters_objects: bool) -> Iterator[Any]:
    """Yield the containers in `matches`, recursing into lists and optionally into objects."""
    wildcard = parse_jsonpath("$.*").right
    stack = list(matches)
    while stack:
        match = stack.pop()
        if isinstance(match.value, dict | list):
            yield match
            if enters_objects or isinstance(match.value, list):
                stack += wildcard.find(match)


def _apply_step(step: Any, match: Any) -> list[Any]:
    if isinstance(match.value, NamedItems) and (keys := getattr(step, "fields", ())):
        items = zip(match.value.names, parse_jsonpath("$.*").right.find(match), strict=True)
        return [item for name, item in items if name in keys]
    return list(step.find(match))


def _iterate_key_paths(
    jsonpath: str, document: Any, find_matches: Callable[[], Iterable[Any]]
) -> Iterator[KeyPath]:
    """Yield the key path of each match, and convert the errors of jsonpath-ng."""
    try:
        for match in find_matches():
            keys: list[str | int] = []
            while match.context is not None:
                container = match.context.value
                if isinstance(container, dict):
                    keys.append(match.path.fields[0])
                else:
                    keys.append(match.path.indices[0] % len(container))
                match = match.context
            if match.value is not document:
                raise TypeError("it computes a value instead of naming a field")
            yield tuple(reversed(keys))
    except (TypeError, AttributeError, LookupError, NotImplementedError, re.error) as error:
        raise SemdiffError(f"The path {jsonpath} cannot be applied: {error}.") from error


@lru_cache(maxsize=512)
def extract_path_keys(jsonpath: str) -> list[tuple[str, ...]]:
    """Return the keys of each step that names any: `$.a[*]['b','c']` gives (a,) and (b, c)."""

    def collect_keys(expression: Any) -> list[tuple[str, ...]]:
        if hasattr(expression, "left"):
            return collect_keys(expression.left) + collect_keys(expression.right)
        keys = tuple(key for key in getattr(expression, "fields", ()) if key != "*")
        return [keys] if keys else []

    return collect_keys(parse_jsonpath(jsonpath))
