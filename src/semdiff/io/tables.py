"""Reads rows, such as pairs or attempts, from JSON or from CSV as spreadsheets export it."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from semdiff.errors import SemdiffError
from semdiff.io.json import parse_json_rows
from semdiff.io.keys import normalize_key
from semdiff.limits import MAX_CHARACTERS

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
"""The suffixes of delimited text files. Excel exports tab-delimited text as .txt."""

_DELIMITERS = ",;\t|"
_MAX_HEADER_LINE_NUMBER = 20
_FORMULA_ERRORS = ("#NAME?", "#ERROR!")


class Columns(NamedTuple):
    """The normalized names of the columns to read from a table."""

    required: tuple[str, ...]
    """An entry may name alternatives, as in "output or passed"."""
    optional: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [name for entry in self.required + self.optional for name in entry.split(" or ")]

    def match_header(self, header: list[str]) -> bool:
        """Return whether `header` has a column for every `required` entry."""
        return all(set(entry.split(" or ")) & set(header) for entry in self.required)


class _Header(NamedTuple):
    line_number: int
    delimiter: str
    column_names: list[str]


def parse_rows(text: str, path: Path, columns: Columns) -> Iterator[tuple[int, Any]]:
    """Return the starting line number and the value of each row of a table, JSONL or JSON array.

    Args:
        text: The content of the file.
        path: Selects the format by its suffix, and is named in errors.
        columns: The columns to read from a table. Any others are omitted.

    Raises:
        SemdiffError: `text` is invalid. Raised during iteration.
    """
    # The suffix is not sufficient, since `--out` writes JSONL under any file name.
    if path.suffix.lower() in TABLE_SUFFIXES and not text.lstrip().startswith("{"):
        return _parse_table(text, path, columns)
    return parse_json_rows(text, path)


def _parse_table(text: str, path: Path, columns: Columns) -> Iterator[tuple[int, dict[str, str]]]:
    lines = text.split("\n")
    selected_names = columns.names
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS + 1))
    header = _find_header(lines, path, columns)
    column_count = len(header.column_names)
    reader = csv.reader(
        io.StringIO("\n".join(lines[header.line_number :])),
        delimiter=header.delimiter,
        skipinitialspace=True,
        strict=True,
    )
    line_number = header.line_number + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[column_count:]):
                raise SemdiffError(
                    f"{path}:{line_number}: {len(cells)} cells under a header of {column_count}."
                    f" Quote each cell that contains {header.delimiter!r}."
                )
            named_cells = zip(header.column_names, cells, strict=False)
            row = {name: cell for name, cell in named_cells if name in selected_names}
            _reject_formula_errors(row, f"{path}:{line_number}")
            if any(map(str.strip, cells)) and not _is_repeated_header(row):
                yield line_number, row
            line_number = header.line_number + reader.line_num + 1
    except csv.Error as error:
        raise SemdiffError(
            f"{path}:{line_number}: invalid CSV: {error}. A cell that starts with a quote must"
            " end with one, and each quote inside it must be doubled."
        ) from error


def _find_header(lines: list[str], path: Path, columns: Columns) -> _Header:
    """Return the first line that has the required columns under one of `_DELIMITERS`."""
    for line_number, line in enumerate(lines[:_MAX_HEADER_LINE_NUMBER], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            column_names = list(map(normalize_key, cells))
            if columns.match_header(column_names):
                for name in columns.names:
                    if column_names.count(name) > 1:
                        raise SemdiffError(f"{path}:{line_number}: two columns are named {name}.")
                return _Header(line_number, delimiter, column_names)
    raise SemdiffError(
        f"{path}: found no header row with the columns {', '.join(columns.required)}."
    )


def _is_repeated_header(row: dict[str, str]) -> bool:
    return bool(row) and all(normalize_key(cell[:99]) == name for name, cell in row.items())


def _reject_formula_errors(row: dict[str, str], location: str) -> None:
    for name, cell in row.items():
        if cell in _FORMULA_ERRORS:
            raise SemdiffError(
                f"{location}: {name} is {cell}. A spreadsheet evaluates text that starts with"
                " -, + or = as a formula. Format the column as text, and enter the value again."
            )
