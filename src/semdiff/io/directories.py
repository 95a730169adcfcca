"""Lists the files in a directory tree."""

import os
from pathlib import Path

from semdiff.errors import SemdiffError

_IGNORED_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")


def list_files(directory: Path) -> dict[str, Path]:
    """Return the files at any depth of `directory`, keyed and sorted by relative POSIX path.

    Hidden entries and those in `_IGNORED_NAMES` are skipped. Symbolic links are followed.

    Raises:
        SemdiffError: A directory cannot be read.
    """
    files: dict[str, Path] = {}
    for root_name, subdirectories, file_names in os.walk(
        directory, onerror=_raise_read_error, followlinks=True
    ):
        root = Path(root_name)
        relative_root = root.relative_to(directory)
        if any(root.samefile(directory / parent) for parent in relative_root.parents):
            subdirectories.clear()  # a symbolic link cycle
            continue
        subdirectories[:] = filter(_is_included, subdirectories)
        prefix = "".join(f"{part}/" for part in relative_root.parts)
        files |= {prefix + name: root / name for name in filter(_is_included, file_names)}
    return dict(sorted(files.items()))


def _raise_read_error(error: OSError) -> None:
    raise SemdiffError(f"Cannot read {error.filename}: {error.strerror}.")


def _is_included(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _IGNORED_NAMES
