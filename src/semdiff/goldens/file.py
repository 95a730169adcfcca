"""Reads, writes and redacts golden files."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from semdiff.comparison.policy import parse_policy
from semdiff.errors import SemdiffError
from semdiff.io.files import read_text, write_atomically
from semdiff.io.keys import normalize_keys
from semdiff.io.values import to_builtin_types
from semdiff.io.yaml.layout import YamlLayout, copy_comments
from semdiff.io.yaml.reader import parse_yaml
from semdiff.io.yaml.writer import format_yaml
from semdiff.redaction import Redaction

FORMAT_VERSION = 1
_VALID_KEYS = ("semdiff", "policy", "bare_json", "expected", "also")


@dataclass(frozen=True)
class Golden:
    """The content of a golden file."""

    answers: list[Any]
    """The value of `expected`, followed by the items of `also`."""
    policy: Any = None
    is_bare_json: bool = False
    text: str = ""
    """The text of the existing file, whose comments `write_golden` preserves."""

    @property
    def digest(self) -> str:
        """The SHA-256 of `text`. It ignores the newline style, which `read_text` normalizes."""
        return hashlib.sha256(self.text.encode()).hexdigest()


def redact_golden(golden: Golden, redaction: Redaction) -> Golden | None:
    """Return `golden` with its answers and comments redacted, or None if it has no secret."""
    if redaction == Redaction():
        return None
    answers = list(map(redaction.redact_value, golden.answers))
    text = golden.text
    if "#" in text and redaction.redact_prose(text) != text:  # locating the comments is slow
        for _, _, comment in YamlLayout(text).iterate_comments():
            text = text.replace(comment, "#" + redaction.redact_prose(comment[1:]))
    # Compared by repr, because NaN is not equal to itself.
    is_unchanged = text == golden.text and repr(answers) == repr(golden.answers)
    return None if is_unchanged else replace(golden, answers=answers, text=text)


def read_golden(path: Path) -> Golden:
    """Read and validate the golden file at `path`.

    Raises:
        SemdiffError: If the file is unreadable or invalid, or has a newer format version.
    """
    text = read_text(path)
    document = parse_versioned_yaml(text, path, "golden")

    def create_key_error(key: str, message: str) -> SemdiffError:
        return SemdiffError(f"{path}:{YamlLayout(text).find_line((key,))}: {message}")

    for key in document:
        if key not in _VALID_KEYS:
            message = f"unknown key {key!r:.80}. The keys of a golden are {', '.join(_VALID_KEYS)}."
            raise create_key_error(key, message)
    if "expected" not in document:
        raise SemdiffError(f"{path}: the required key `expected` is missing.")
    alternatives = [] if document.get("also") is None else document["also"]
    if not isinstance(alternatives, list):
        raise create_key_error("also", "`also` must be a list, with a dash before each answer.")
    is_bare_json = document.get("bare_json", False)
    if not isinstance(is_bare_json, bool):
        raise create_key_error("bare_json", "`bare_json` must be true or false.")
    try:
        policy = to_builtin_types(document.get("policy"))
        parse_policy(policy)
    except SemdiffError as error:
        raise create_key_error("policy", str(error)) from error
    try:
        answers = [to_builtin_types(document["expected"]), *to_builtin_types(alternatives)]
    except SemdiffError as error:
        raise SemdiffError(f"{path}: {error}") from error
    return Golden(answers, policy, is_bare_json, text)


def parse_versioned_yaml(text: str, path: Path, file_type: str) -> dict[str, Any]:
    """Parse a mapping and check its format version. `path` and `file_type` are for errors."""
    content = parse_yaml(text, path)
    try:
        document = normalize_keys(content) if isinstance(content, dict) else {}
    except ValueError as error:
        raise SemdiffError(f"{path}: {error}.") from error
    version = document.get("semdiff")
    if type(version) is not int or version < 1:
        raise SemdiffError(
            f"{path} is not a valid {file_type}: the format version, `semdiff: 1`, is missing."
        )
    if version > FORMAT_VERSION:
        raise SemdiffError(
            f"{path} has format version {version}, which is newer than this semdiff reads"
            f" ({FORMAT_VERSION}). Upgrade pytest-semdiff."
        )
    return document


def write_golden(path: Path, golden: Golden) -> None:
    """Write `golden` to `path` atomically, with the comments of `golden.text`."""
    document: dict[str, Any] = {"semdiff": FORMAT_VERSION}
    if golden.policy is not None:
        document["policy"] = to_builtin_types(golden.policy)
    if golden.is_bare_json:
        document["bare_json"] = True
    document["expected"] = golden.answers[0]
    document["also"] = golden.answers[1:]
    write_atomically(path, copy_comments(golden.text, format_yaml(document)))
