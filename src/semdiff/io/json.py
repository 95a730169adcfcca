"""Parses and formats JSON losslessly: duplicate keys and NaN are rejected, and no digit is lost."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.io.files import read_text
from semdiff.limits import create_depth_error

JSONL_SUFFIXES = (".jsonl", ".ndjson")
"""The suffixes of files with one JSON value per line."""

# These are valid in a JSON string, but other programs split lines at them.
_UNICODE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_ITEM_PREFIX = re.compile(r"\s*[\[,]\s*")


class DuplicateKeyError(ValueError):
    """A JSON object has the same key more than once."""


def parse_json(text: str) -> Any:
    """Parse `text`. A number that a float would round becomes a `Decimal`.

    Raises:
        DuplicateKeyError: An object has a duplicate key.
        ValueError: `text` is not valid JSON.
        SemdiffError: `text` is nested too deeply.
    """
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise create_depth_error() from None


def format_json(value: Any) -> str:
    """Return `value` as JSON on one line. A `Decimal` keeps all of its digits."""
    try:
        return _ENCODER.encode(value)
    except TypeError:
        if isinstance(value, dict):
            items = (f"{format_json(str(key))}: {format_json(item)}" for key, item in value.items())
            return "{" + ", ".join(items) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(format_json, value)) + "]"
        if isinstance(value, set | frozenset):  # its order changes with PYTHONHASHSEED
            return "[" + ", ".join(sorted(map(format_json, value))) + "]"
        if isinstance(value, Decimal):
            return str(value)
        from pydantic_core import to_jsonable_python

        return format_json(to_jsonable_python(value))


def encode_json(value: Any) -> bytes:
    """Return `value` as JSON in UTF-8."""
    # UTF-8 cannot encode a lone surrogate, and Python's escape for one is also valid JSON.
    return format_json(value).encode(errors="backslashreplace")


def format_json_line(value: Any) -> str:
    """Return `value` as a line of JSONL, including the newline."""
    text = encode_json(value).decode()
    return _UNICODE_LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def convert_decimals_to_floats(value: Any) -> Any:
    """Return a copy of `value` that any library can serialize. Numbers may be rounded."""
    return json.loads(format_json(value))


def read_json(path: Path) -> Any:
    """Parse a JSON file. An error is a `SemdiffError` that names `path`."""
    return _parse_file_content(read_text(path), path, line_number=None)


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Return the line number and value of each non-blank line of a JSONL file."""
    return _parse_json_lines(read_text(path), path)


def parse_json_rows(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Yield the starting line number and the value of each JSONL line or JSON array item.

    Raises:
        SemdiffError: `text` is invalid. The message names `path`.
    """
    if not text.lstrip().startswith("["):
        yield from _parse_json_lines(text, path)
        return
    line_number = 1
    item_start = item_end = 0
    for item in _parse_file_content(text, path, line_number=None):
        prefix = _ITEM_PREFIX.match(text, item_end)
        assert prefix  # the array has already been parsed
        line_number += text.count("\n", item_start, prefix.end())
        item_start = prefix.end()
        _, item_end = _DECODER.raw_decode(text, item_start)
        yield line_number, item


def parse_exact_number(literal: str) -> float | Decimal:
    """Return `literal` as a float, or as a `Decimal` if a float would change its value.

    Raises:
        ValueError: `literal` is out of the range of `Decimal`.
    """
    try:
        exact, rounded = Decimal(literal), float(literal)
    except InvalidOperation:
        raise ValueError(f"the number {literal[:30]} is out of range") from None
    return rounded if Decimal(repr(rounded)) == exact else exact


def _parse_json_lines(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    # `splitlines` would also split at U+2028 inside a string.
    for line_number, line in enumerate(text.split("\n"), 1):
        # Concatenated files can have a byte order mark on any line.
        if line := line.removeprefix("\ufeff").strip():
            yield line_number, _parse_file_content(line, path, line_number)


def _parse_file_content(text: str, path: Path, line_number: int | None) -> Any:
    """Parse one line of the file `path`, or all of it if `line_number` is None."""
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        hint = ""
        if line_number:
            hint = " JSONL requires one complete value per line."
            if text.startswith("["):
                hint += " A multi-line array belongs in a .json file."
        elif error.msg == "Extra data" and path.suffix.lower() not in JSONL_SUFFIXES:
            hint = " Data with one value per line belongs in a .jsonl file."
        raise SemdiffError(
            f"{path}:{line_number or error.lineno}: invalid JSON: {error.msg}.{hint}"
        ) from error
    except (ValueError, SemdiffError) as error:
        location = f"{path}:{line_number}" if line_number else path
        raise SemdiffError(f"{location}: invalid JSON: {error}") from error


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        duplicate_key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise DuplicateKeyError(f"the key {format_json(duplicate_key)} is repeated")
    return mapping


def _reject_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


_ENCODER = json.JSONEncoder(ensure_ascii=False)
_DECODER = json.JSONDecoder(
    object_pairs_hook=_build_object, parse_float=parse_exact_number, parse_constant=_reject_constant
)
