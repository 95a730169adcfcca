"""Reads YAML 1.2 as JSON values, with errors that name the file and line."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, ScalarNode, SequenceNode
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from semdiff.errors import SemdiffError
from semdiff.io.json import parse_exact_number
from semdiff.io.keys import normalize_key
from semdiff.io.yaml.composer import compose_document
from semdiff.limits import create_depth_error

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})(?: |$)", re.MULTILINE)
_PARSE_ERRORS = (YAMLError, ValueError, TypeError, KeyError)
_NUMBER_TAGS = ("tag:yaml.org,2002:int", "tag:yaml.org,2002:float")
_CANONICAL_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?")
_MISPLACED_NO_BREAK_SPACE = re.compile(r"(?:^ *-?|:)\xa0", re.MULTILINE)


class _JsonConstructor(SafeConstructor):
    string_keys: Collection[str] = ()

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        if self.string_keys and node.id == "mapping":
            for key, value in node.value:
                if key.id == "scalar" and normalize_key(key.value) in self.string_keys:
                    _tag_noncanonical_numbers_as_strings(value)
        return super().construct_mapping(node, deep)

    def construct_number(self, node: ScalarNode) -> Any:
        if re.fullmatch(r"[-+.\deE]+", node.value):
            return parse_exact_number(node.value)
        return self.construct_yaml_float(node)


_JsonConstructor.add_constructor("tag:yaml.org,2002:float", _JsonConstructor.construct_number)
# Two types of YAML 1.1 are read as strings: a date, and the scalar "=".
_JsonConstructor.add_constructor("tag:yaml.org,2002:timestamp", _JsonConstructor.construct_scalar)
_JsonConstructor.add_constructor("tag:yaml.org,2002:value", _JsonConstructor.construct_scalar)


def parse_yaml(text: str, path: Path, *, string_keys: Collection[str] = ()) -> Any:
    """Return the value of the YAML document `text`.

    Args:
        text: The content of the file.
        path: The file to name in errors.
        string_keys: Normalized keys under which a scalar such as 3.10 or 007 is read as a string,
            because a number would lose a digit.

    Raises:
        SemdiffError: `text` is empty, invalid or nested too deeply, or has a merge conflict.
    """
    if not text.strip():
        raise SemdiffError(f"{path} is empty.")
    if marker := _CONFLICT_MARKER.search(text):
        location = f"{path}:{_get_line_number(marker)}"
        raise SemdiffError(f"{location}: this is the marker of an unresolved merge conflict.")
    try:
        # libyaml rejects some valid YAML 1.2. The Python parser accepts it, and locates any error.
        with suppress(*_PARSE_ERRORS):
            constructor = _create_reader(string_keys).constructor
            return constructor.construct_document(compose_document(text))
        return _create_reader(string_keys).load(text)
    except RecursionError:
        raise create_depth_error(str(path)) from None
    except _PARSE_ERRORS as error:
        raise SemdiffError(_format_parse_error(error, text, path)) from error


def _format_parse_error(error: Exception, text: str, path: Path) -> str:
    mark = getattr(error, "problem_mark", None)
    location = f"{path}:{mark.line + 1}" if mark else path
    problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
    # ruamel.yaml quotes both values of a duplicate key, which may be secrets.
    problem = problem.partition(" with value ")[0].removeprefix("but ")
    if match := _MISPLACED_NO_BREAK_SPACE.search(text):
        problem += (
            f". Line {_get_line_number(match)} has a no-break space, which YAML reads as text"
        )
    return f"{location}: invalid YAML: {problem}."


def _get_line_number(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def _tag_noncanonical_numbers_as_strings(node: Any) -> None:
    """Retag `node`, or each of its items if it is a sequence, before its value is constructed."""
    items = node.value if isinstance(node, SequenceNode) else [node]
    for item in items:
        is_number = item.id == "scalar" and item.tag in _NUMBER_TAGS
        if is_number and not _CANONICAL_NUMBER.fullmatch(item.value):
            item.tag = "tag:yaml.org,2002:str"


def _create_reader(string_keys: Collection[str]) -> YAML:
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _create_constructor_class(frozenset(string_keys))
    return reader


@cache
def _create_constructor_class(string_keys: frozenset[str]) -> type:
    """Bind `string_keys` to a subclass, since ruamel.yaml instantiates the constructor itself."""
    return type(_JsonConstructor.__name__, (_JsonConstructor,), {"string_keys": string_keys})
