"""Maps between tests and their golden files: `__goldens__/MODULE/TEST[.NAME].yaml`.

A `test_name` is the part of pytest's node ID after the module, such as `TestRefund::test_late[3]`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from semdiff.errors import SemdiffError
from semdiff.masking import compute_name_digest
from semdiff.redaction import Redaction

GOLDENS_DIRECTORY_NAME = "__goldens__"

# Lowercase only, because the file systems of Windows and macOS are case-insensitive.
_PORTABLE_NAME_PATTERN = re.compile(r"[a-z0-9_-]+(\[[a-z0-9_.-]+\])?")
_WINDOWS_DEVICE_PATTERN = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_TEST_NAME_LENGTH = 80
_MAX_GOLDEN_NAME_LENGTH = 40


def get_golden_directory(module_path: Path) -> Path:
    """Return the directory for the goldens of a test module."""
    return module_path.parent / GOLDENS_DIRECTORY_NAME / module_path.stem


def build_golden_path(
    module_path: Path, test_name: str, golden_name: object, redaction: Redaction
) -> Path:
    """Return the path of a test's golden file, which is valid on every file system.

    Args:
        module_path: The file that defines the test.
        test_name: The name of the test within its module.
        golden_name: The `name` argument of `semantic_golden`, not yet validated.
        redaction: Applied to the test's parameters and to `golden_name`.

    Raises:
        SemdiffError: If `golden_name` is neither None nor a non-empty string.
    """
    # The function name is source code, so only the parameters can contain a secret.
    function_name, bracket, parameters = test_name.partition("[")
    redacted_test_name = (
        function_name + bracket + redaction.redact_text(parameters[:-1]) + parameters[-1:]
    )
    stem = _encode_name(test_name, redacted_test_name, _MAX_TEST_NAME_LENGTH)
    if golden_name is not None:
        if not (isinstance(golden_name, str) and golden_name):
            raise SemdiffError(f"name={golden_name!r:.80} must be a non-empty string.")
        redacted_golden_name = redaction.redact_text(golden_name)
        stem += "." + _encode_name(golden_name, redacted_golden_name, _MAX_GOLDEN_NAME_LENGTH)
    return get_golden_directory(module_path) / f"{stem}.yaml"


def find_less_redacted_path(
    module_path: Path, test_name: str, golden_name: str | None, golden_path: Path
) -> Path | None:
    """Return the file that was recorded before a `redact` entry changed its name, if any.

    `golden_path` is the current result of `build_golden_path` for the other arguments.
    """
    if os.path.lexists(golden_path):
        return None
    if golden_path == build_golden_path(module_path, test_name, golden_name, Redaction()):
        return None
    name_patterns = (
        f"(?:{re.escape(name)}|[^~]*~{compute_name_digest(name)})"
        for name in (test_name, golden_name)
        if name
    )
    pattern = re.compile(r"\.".join([*name_patterns, "yaml"]))
    candidates = golden_path.parent.glob("*.yaml")
    return next((path for path in candidates if pattern.fullmatch(path.name)), None)


def get_test_keys(test_name: str) -> tuple[str, str]:
    """Return the two keys that identify a test in a file name, regardless of redaction."""
    return test_name, compute_name_digest(test_name)


def extract_test_keys(golden_path: Path) -> Iterator[str]:
    """Yield the lowercase keys of the tests that `golden_path` could belong to."""
    file_name = golden_path.name.lower()
    return (file_name[: dot.start()].rpartition("~")[2] for dot in re.finditer(r"\.", file_name))


def get_function_name(test_name: str) -> str:
    """Return the lowercase file name prefix that all parametrizations of a test share."""
    return _sanitize_name(test_name.partition("[")[0], _MAX_TEST_NAME_LENGTH).lower()


def extract_function_names(golden_path: Path) -> Iterator[str]:
    """Yield the results of `get_function_name` that `golden_path` could belong to."""
    file_name = golden_path.name.lower()
    return (file_name[: separator.start()] for separator in re.finditer(r"[.\[~]", file_name))


def _encode_name(name: str, redacted_name: str, max_length: int) -> str:
    """Return `name` if it is portable and has no secret, or else a sanitized form and a digest."""
    is_portable = (
        len(name) <= max_length
        and _PORTABLE_NAME_PATTERN.fullmatch(name)
        and not _WINDOWS_DEVICE_PATTERN.match(name)
    )
    if is_portable and redacted_name == name:
        return name
    return f"{_sanitize_name(redacted_name, max_length)}~{compute_name_digest(name)}"


def _sanitize_name(name: str, max_length: int) -> str:
    sanitized = re.sub(r"[^\w.\[\]-]+", "_", name.replace("::", "."), flags=re.ASCII).lstrip(".")
    prefix = "_" if _WINDOWS_DEVICE_PATTERN.match(sanitized) else ""
    return prefix + sanitized[:max_length]
