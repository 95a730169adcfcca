"""Reads labelled pairs from JSONL, JSON or CSV."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from semdiff.errors import SemdiffError
from semdiff.io.files import read_text
from semdiff.io.json import JSONL_SUFFIXES
from semdiff.io.keys import normalize_keys
from semdiff.io.tables import Columns, parse_rows
from semdiff.limits import check_text_length

_COLUMNS = Columns(("expected", "actual", "label"), ("context", "kind", "group"))
# Within a directory, a .json or .txt file is a profile or a note.
_DIRECTORY_SUFFIXES = (*JSONL_SUFFIXES, ".csv", ".tsv")


class LabelledPair(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, serialize_by_alias=True)

    expected: str
    actual: str
    label: Literal["same", "different", "contradicts"]
    context: str | None = None
    kind: str | None = None
    group: str | None = None
    location: str = Field(default="", serialization_alias="place")
    """The file and line that it was read from."""

    @property
    def is_same(self) -> bool:
        return self.label == "same"

    def map_texts(self, transform: Callable[[str], str]) -> LabelledPair:
        texts = {"expected": self.expected, "actual": self.actual, "context": self.context}
        return self.model_copy(
            update={name: transform(text) for name, text in texts.items() if text}
        )


def read_pairs(paths: Iterable[Path]) -> list[LabelledPair]:
    """Return the pairs in `paths`. A directory contributes the pair files directly in it.

    Raises:
        SemdiffError: If a path has no pairs, or a row is invalid. The message has file and line.
    """
    pairs = []
    for path in paths:
        if path.is_dir():
            path_pairs = read_pairs(sorted(filter(_is_pair_file, path.iterdir())))
        else:
            rows = parse_rows(read_text(path), path, _COLUMNS)
            path_pairs = [parse_pair(row, f"{path}:{line_number}") for line_number, row in rows]
        if not path_pairs:
            raise SemdiffError(f"{path} holds no pairs.")
        pairs += path_pairs
    return pairs


def parse_pair(row: Any, location: str) -> LabelledPair:
    """Validate one row. Errors start with `location`, its file and line."""
    if not isinstance(row, dict):
        raise SemdiffError(f"{location}: a pair is an object with {', '.join(_COLUMNS.required)}.")
    try:
        fields = normalize_keys(row) | {"location": location}
        for name in ("label", *_COLUMNS.optional):
            if isinstance(text := fields.get(name), str):
                text = text.strip().lower() if name in ("label", "kind") else text.strip()
                fields[name] = text or None
        pair = LabelledPair.model_validate(
            {name: value for name, value in fields.items() if value is not None}
        )
    except ValidationError as error:
        first_error = error.errors()[0]
        if first_error["type"] == "missing":
            problem = "this field is required"
        else:
            problem = f"{first_error['msg']}, not {first_error['input']!r:.60}"
        raise SemdiffError(f"{location}: {first_error['loc'][0]}: {problem}.") from error
    except ValueError as error:
        raise SemdiffError(f"{location}: {error}.") from error
    for text in (pair.expected, pair.actual, pair.context or ""):
        check_text_length(text, f"{location}: a text")
    return pair


def _is_pair_file(path: Path) -> bool:
    """On shared drives and in archives, macOS adds a hidden metadata file with the same suffix."""
    return path.suffix.lower() in _DIRECTORY_SUFFIXES and not path.name.startswith(".")
