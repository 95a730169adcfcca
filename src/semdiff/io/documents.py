"""Reads a file to be compared, in the format that its suffix indicates."""

from pathlib import Path
from typing import Any

from semdiff.io.files import read_text
from semdiff.io.json import JSONL_SUFFIXES, read_json, read_json_lines
from semdiff.limits import check_text_length


def read_document(path: Path) -> Any:
    """Return the parsed value of a JSON, JSONL or YAML file, or the text of any other file.

    Raises:
        SemdiffError: The file is unreadable or invalid, or exceeds a size limit.
    """
    match path.suffix.lower():
        case ".json":
            return read_json(path)
        case suffix if suffix in JSONL_SUFFIXES:
            return [value for _, value in read_json_lines(path)]
        case ".yaml" | ".yml":
            from semdiff.io.yaml.reader import parse_yaml

            return parse_yaml(read_text(path), path)
    text = read_text(path).rstrip("\n")  # only some editors add a trailing newline
    check_text_length(text, str(path))
    return text
