"""Reads and validates a suite in YAML, JSON or JSONL. Errors name the file and the line."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from semdiff.errors import SemdiffError
from semdiff.io.files import read_text
from semdiff.io.json import JSONL_SUFFIXES, parse_json_rows, read_json
from semdiff.io.keys import normalize_keys
from semdiff.limits import check_document_size
from semdiff.suites.schema import CaseSpec, CheckSpec, SuiteSpec, UnknownKeyError

SUITE_SUFFIXES = (".yaml", ".yml", ".json", *JSONL_SUFFIXES)

# YAML scalars under these keys stay strings, so that `3.10` is not read as the number 3.1.
_STRING_CHECKS = ("contains", "contains_any", "forbidden", "regex", "not_regex")


class SuiteFile:
    """The suite at `path`, validated as `spec`.

    Raises:
        SemdiffError: The file has an unknown suffix, cannot be read, or is not a valid suite.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._case_line_numbers: list[int] = []  # For JSONL only.
        suffix = path.suffix.lower()
        if suffix not in SUITE_SUFFIXES:
            raise SemdiffError(f"{path}: a suite file needs the suffix .yaml, .json or .jsonl.")
        document = self._read_case_rows() if suffix in JSONL_SUFFIXES else self._read_document()
        self._is_case_list = isinstance(document, list)
        try:
            self.spec = SuiteSpec.model_validate(
                {"cases": document} if self._is_case_list else document
            )
        except ValidationError as error:
            raise self._convert_validation_error(error.errors()[0]) from None

    @contextmanager
    def add_error_location(self, *keys: str | int) -> Iterator[None]:
        """Re-raise errors as `SemdiffError`, prefixed with the location of the value at `keys`."""
        try:
            yield
        except (ValueError, SemdiffError) as error:
            message = str(error).rstrip(".")
            raise SemdiffError(f"{self._format_location(keys)}: {message}.") from error

    def _read_document(self) -> Any:
        if self.path.suffix.lower() == ".json":
            document = read_json(self.path)
        else:
            from semdiff.io.yaml.reader import parse_yaml

            document = parse_yaml(read_text(self.path), self.path, string_keys=_STRING_CHECKS)
        check_document_size(document, str(self.path))
        return document

    def _read_case_rows(self) -> list[Any]:
        rows: list[Any] = []
        for line_number, row in parse_json_rows(read_text(self.path), self.path):
            self._case_line_numbers.append(line_number)
            with self.add_error_location("cases", len(rows)):
                rows.append(_remove_metadata(row) if isinstance(row, dict) else row)
        return rows

    def _convert_validation_error(self, error: Any) -> SemdiffError:
        keys, cause = error["loc"], error.get("ctx", {}).get("error")
        # Pydantic's `loc` also holds list indices and the names of union members.
        field_names = [key for key in keys if str(key).isidentifier() and key != "str"]
        field_name = field_names[-1] if field_names else "suite"
        if isinstance(cause, UnknownKeyError):
            keys, message = (*keys, cause.key), str(cause)
        elif error["type"] == "model_type":
            message = f"{field_name}: this must be a mapping of keys to values"
        else:
            message = f"{field_name}: {cause or error['msg']}"
        if not message.endswith((".", "?")):
            message += "."
        return SemdiffError(f"{self._format_location(keys)}: {message}")

    def _format_location(self, keys: tuple[str | int, ...]) -> str:
        if self._case_line_numbers:
            if len(keys) < 2:
                return str(self.path)
            return f"{self.path}:{self._case_line_numbers[int(keys[1])]}"
        from ruamel.yaml.error import YAMLError

        from semdiff.io.yaml.layout import YamlLayout

        with suppress(YAMLError, RecursionError):  # Not all valid JSON is valid YAML.
            document_keys = keys[1:] if self._is_case_list else keys
            return f"{self.path}:{YamlLayout(read_text(self.path)).find_line(document_keys)}"
        return f"{self.path}, at {'.'.join(map(str, keys))}"


def _remove_metadata(row: dict[str, Any]) -> dict[str, Any]:
    """Drop unrelated keys, such as `category`, which JSONL files of prompts often have."""
    return {key: value for key, value in normalize_keys(row).items() if _is_suite_key(key)}


@lru_cache(maxsize=256)
def _is_suite_key(key: str) -> bool:
    """Return whether `key` is a case key, or a misspelled or misplaced one to report."""
    is_misplaced = key in (*CheckSpec.model_fields, "system", "system_prompt", "tools")
    return is_misplaced or bool(difflib.get_close_matches(key, CaseSpec.model_fields, 1, 0.8))
