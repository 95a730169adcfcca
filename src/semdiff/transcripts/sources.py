"""Loading of the inputs of a diff from files, directories or in-memory messages."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from semdiff.decisions import ABSENT
from semdiff.errors import SemdiffError
from semdiff.io.directories import list_files
from semdiff.io.documents import read_document
from semdiff.io.json import JSONL_SUFFIXES
from semdiff.messages.reader import convert_sdk_objects
from semdiff.messages.transcript_file import parse_conversation, read_if_transcript, read_transcript
from semdiff.messages.turns import Conversation
from semdiff.transcripts.log_file import get_recorded_path


class DiffInput(NamedTuple):
    """Two conversations or two documents. A side is `ABSENT` if its file does not exist."""

    id: str
    expected: Any
    actual: Any


def load_conversation(source: Any, name: str) -> Conversation:
    """Return the conversation in `source`.

    Args:
        source: The path of a transcript, or a list or tuple of messages.
        name: The caller's parameter name, for error messages.

    Raises:
        SemdiffError: If `source` has another type, cannot be read, or has a malformed message.
    """
    if isinstance(source, str | os.PathLike):
        return read_transcript(Path(source))
    if not isinstance(source, list | tuple):
        raise SemdiffError(
            f"{name} must be a path or a list of messages, not a {type(source).__name__}."
        )
    numbered_messages = list(enumerate(map(convert_sdk_objects, source), 1))
    return parse_conversation(numbered_messages, f"{name}: turn ")


def read_diff_inputs(expected: Path, actual: Path, *, as_data: bool = False) -> Iterator[DiffInput]:
    """Yield one input for two files, or one per relative path for two directories.

    Args:
        expected: The baseline file or directory.
        actual: The candidate file or directory.
        as_data: Whether to read transcripts as plain documents.

    Raises:
        SemdiffError: If only one path is a directory, `expected` is an empty directory, or a file
            cannot be read.
    """
    if expected.is_dir() != actual.is_dir():
        directory, other_path = (expected, actual) if expected.is_dir() else (actual, expected)
        problem = "is a file" if other_path.exists() else "does not exist"
        raise SemdiffError(f"{directory} is a directory, but {other_path} {problem}.")
    if not expected.is_dir():
        yield DiffInput(str(actual), *_read_file_pair(expected, actual, as_data))
        return
    expected_files, actual_files = list_files(expected), list_files(actual)
    if not expected_files:
        raise SemdiffError(f"{expected} contains no files, so there is nothing to compare.")
    for name, path in expected_files.items():
        if name in actual_files:
            yield DiffInput(name, *_read_file_pair(path, actual_files[name], as_data))
        else:
            conversation = None if as_data else read_if_transcript(path)
            yield DiffInput(name, conversation or path, ABSENT)
    for name, path in actual_files.items():
        if name not in expected_files:
            yield DiffInput(name, ABSENT, path)


def _read_file_pair(expected: Path, actual: Path, as_data: bool) -> tuple[Any, Any]:
    """Return two conversations or two documents. Identical transcripts are parsed only once."""
    actual = get_recorded_path(actual)
    expected_conversation = None if as_data else read_if_transcript(expected)
    if expected_conversation is None:
        expected_document, actual_document = read_document(expected), read_document(actual)
        if (
            as_data
            or actual.suffix.lower() not in JSONL_SUFFIXES
            or not actual_document
            or read_if_transcript(actual) is None
        ):
            return expected_document, actual_document
        # Only `actual` was detected as a transcript. This raises if `expected` is not a valid one.
        expected_conversation = read_transcript(expected)
    if _has_same_bytes(expected, actual):
        return expected_conversation, expected_conversation
    return expected_conversation, read_transcript(actual)


def _has_same_bytes(expected: Path, actual: Path) -> bool:
    import filecmp

    filecmp.clear_cache()  # its keys are size and mtime, which a fast rewrite may leave unchanged
    return actual.is_file() and filecmp.cmp(expected, actual, shallow=False)
