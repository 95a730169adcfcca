"""Locates the values of a JSONPath in unparsable JSON: truncated, or embedded in prose."""

import re
from collections.abc import Iterator

from semdiff.io.jsonpath import extract_path_keys

_TOKEN = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*+(?:\1|\\?\Z)|[][{}]|[^][{}\s,"']+""", re.S)


def find_value_spans(jsonpath: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each non-null value under the last key of `jsonpath`.

    Nothing is yielded unless `text` contains a key for every step of `jsonpath` that names one.
    """
    if ":" not in text:
        return
    key_patterns = [
        f"""["'](?:{"|".join(map(_escape_key, keys))})["']\\s*:\\s*"""
        for keys in extract_path_keys(jsonpath)
    ]
    if not (key_patterns and all(re.search(pattern, text) for pattern in key_patterns)):
        return
    last_key_pattern = re.compile(key_patterns[-1])
    end = 0
    while match := last_key_pattern.search(text, end):
        start = match.end()
        end = _find_value_end(text, start)
        if text[start:end] not in ("", "null"):
            yield start, end


def _find_value_end(text: str, start: int) -> int:
    """Return the end offset of the value at `start`, or `len(text)` if it is truncated."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        if depth <= 0:
            return token.end()
    return len(text)


def _escape_key(key: str) -> str:
    return re.escape(key).replace("_", r"\\?_")  # some models escape every underscore
