"""Reads `[tool.semdiff]` from the pyproject.toml files that apply to a call."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from semdiff.callers import find_caller_directories
from semdiff.errors import SemdiffError

SHIPPED_PROFILE_NAMES = ("english", "multilingual")
REDACTION_PLACEHOLDER = "[redacted]"


@dataclass(frozen=True)
class Settings:
    """The values of `[tool.semdiff]`. Relative paths are resolved against the file's directory."""

    policy: Any = None
    threshold: Any = None
    layers: Any = None
    profile: str | None = None
    runtime: str | None = None
    nli: str | None = None
    embedder: str | None = None
    pairs: list[str] = field(default_factory=list)
    redact: tuple[str, ...] = ()
    redact_locations: tuple[str, ...] = ()
    """The file and position of each `redact` entry, for error messages. It is not a setting."""


type _SettingsByFile = dict[str, Settings]


def load_settings(start_directory: Path | None = None, *, inputs: Iterable[Path] = ()) -> Settings:
    """Return the settings for the current call.

    `redact` combines the entries of every pyproject.toml in or above `start_directory`, the
    current directory, and the directories of the calling files and `inputs`. All other settings
    come from a single file.

    Args:
        start_directory: The nearest file in or above it is used. If it is None, the search starts
            from the current directory and from the calling file.
        inputs: The files that the call reads or writes.

    Raises:
        SemdiffError: A file is unreadable, or its `[tool.semdiff]` table is invalid.
    """
    start_directories = [start_directory] if start_directory else []
    current_directories: list[Path] = []
    with suppress(FileNotFoundError):  # a test may have deleted the current directory
        current_directories.append(Path.cwd())
    caller_directories = find_caller_directories()
    input_paths = map(_normalize_path, inputs)
    settings_by_file = _read_settings_files(
        [*start_directories, *current_directories, *caller_directories, *input_paths]
    )
    if start_directory:
        file = _find_nearest_file(settings_by_file, start_directories)
    else:
        file = _select_file(settings_by_file, current_directories, caller_directories)
    return _merge_redact_entries(settings_by_file[file] if file else Settings(), settings_by_file)


def load_project_redact(directory: Path) -> tuple[str, ...]:
    """Return the `redact` entries of the files in or above `directory`, ignoring the caller's."""
    return _merge_redact_entries(Settings(), _read_settings_files([directory])).redact


def _normalize_path(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _read_settings_files(directories: list[Path]) -> _SettingsByFile:
    """Read each pyproject.toml in or above `directories` that has a `[tool.semdiff]` table."""
    settings_by_file = {}
    for file in dict.fromkeys(_iterate_candidate_files(directories)):
        if os.path.isfile(file):  # noqa: PTH113 - faster than pathlib, and runs per comparison
            path = Path(file)
            try:
                if settings := _parse_settings(path, path.read_bytes()):
                    settings_by_file[file] = settings
            except OSError as error:
                raise SemdiffError(f"Cannot read {path}: {error.strerror}.") from error
    return settings_by_file


def _iterate_candidate_files(directories: list[Path]) -> Iterable[str]:
    return (file for directory in directories for file in _list_pyproject_paths(directory))


@lru_cache(maxsize=256)
def _list_pyproject_paths(directory: Path) -> list[str]:
    return [str(parent / "pyproject.toml") for parent in (directory, *directory.parents)]


def _find_nearest_file(settings_by_file: _SettingsByFile, directories: list[Path]) -> str | None:
    candidates = _iterate_candidate_files(directories)
    return next((file for file in candidates if file in settings_by_file), None)


def _select_file(
    settings_by_file: _SettingsByFile,
    current_directories: list[Path],
    caller_directories: list[Path],
) -> str | None:
    """Return the current directory's file, unless there is none or the caller's is beneath it."""
    current_file = _find_nearest_file(settings_by_file, current_directories)
    caller_file = _find_nearest_file(settings_by_file, caller_directories)
    if current_file and caller_file and Path(caller_file).is_relative_to(Path(current_file).parent):
        return caller_file
    return current_file or caller_file


def _merge_redact_entries(settings: Settings, settings_by_file: _SettingsByFile) -> Settings:
    """Return `settings` with the distinct `redact` entries of all files."""
    locations = {
        entry: f"{file}: [tool.semdiff] redact, entry {entry_number}"
        for file, file_settings in settings_by_file.items()
        for entry_number, entry in enumerate(file_settings.redact, 1)
    }
    if not locations:
        return settings
    return replace(settings, redact=tuple(locations), redact_locations=tuple(locations.values()))


@lru_cache(maxsize=32)
def _parse_settings(path: Path, content: bytes) -> Settings | None:
    """Parse `content`, or return None if it has no `[tool.semdiff]` table.

    The types are checked by hand, since importing a validation library would slow down the first
    comparison of every process.
    """
    try:
        table = _extract_table(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise SemdiffError(f"{path} is not UTF-8. Save the file as UTF-8.") from error
    except ValueError as error:
        raise SemdiffError(f"Cannot read [tool.semdiff] in {path}: {error}") from error
    if table is None:
        return None
    valid_names = [field.name for field in fields(Settings) if field.name != "redact_locations"]
    for name in table:
        if name not in valid_names:
            raise SemdiffError(
                f"{path}: [tool.semdiff] has no setting {name!r}."
                f" The valid settings are {', '.join(valid_names)}."
            )
    return Settings(**{name: _parse_setting(path, name, value) for name, value in table.items()})


def _extract_table(text: str) -> dict[str, Any] | None:
    """Return `[tool.semdiff]` with lowercase keys, or None if `text` has no such table.

    A misnamed table raises `ValueError`: ignoring it would disable `redact`, and store secrets.
    """
    if "semdiff" not in text.lower():
        return None
    import tomllib

    document = _lowercase_keys(tomllib.loads(text), "the file")
    tools = _lowercase_keys(document.get("tool", {}), "[tool]")
    if "semdiff" in tools:
        return _lowercase_keys(tools["semdiff"], "[tool.semdiff]")
    for table_name in (*document, *(f"tool.{tool_name}" for tool_name in tools)):
        if re.fullmatch(r"(?:tool\.)?(?:pytest[-_])?semdiff", table_name):
            raise ValueError(f"rename [{table_name}] to [tool.semdiff].")
    return None


def _lowercase_keys(table: Any, table_name: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{table_name} must be a table.")
    lowercase_table = {key.strip().lower(): value for key, value in table.items()}
    if len(lowercase_table) < len(table):
        raise ValueError(f"{table_name} has two keys that differ only in letter case.")
    return lowercase_table


def _parse_setting(path: Path, name: str, value: Any) -> Any:
    """Validate and normalize the `value` of the setting `name` in the file `path`."""
    if name in ("policy", "threshold"):  # validated like the arguments of the same names
        return value
    is_list = name in ("layers", "pairs", "redact") and isinstance(value, list)
    items = value if is_list else [value]
    for item in items:
        if not isinstance(item, str):
            raise SemdiffError(f"{path}: [tool.semdiff] {name} must be a string, not {item!r}.")
    if name == "redact":
        return tuple(items)
    if name == "pairs":
        return [str(path.parent / item) for item in items]
    if name == "layers":
        return [layer.strip().lower() for item in items for layer in item.split(",")]
    keyword = value.strip().lower()
    if name == "runtime" or (name == "profile" and keyword in SHIPPED_PROFILE_NAMES):
        return keyword
    # `nli` and `embedder` are either a local directory or a model ID.
    local_path = path.parent / value
    return os.path.normpath(local_path) if name == "profile" or local_path.is_dir() else value
