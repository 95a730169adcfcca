"""Reads and writes users' files. A failure raises a `SemdiffError` that names the file."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TextIO

from semdiff.errors import SemdiffError
from semdiff.limits import MAX_FILE_BYTES

_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_TEMPORARY_NAME_TEMPLATE = ".semdiff-{}.partial"
_STALE_AFTER_SECONDS = 3600  # a newer temporary file may be in use by another process


def read_text(path: Path) -> str:
    """Read a file of at most `MAX_FILE_BYTES`, and decode it with `decode_text`."""
    return decode_text(read_bytes(path, MAX_FILE_BYTES), path)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Read a file or pipe, and raise a `SemdiffError` if it is larger than `max_bytes`."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > max_bytes else file.read(size or max_bytes + 1)
    except OSError as error:
        raise SemdiffError(f"Cannot read {path}: {error.strerror}.") from error
    if max(size, len(content)) > max_bytes:
        raise SemdiffError(f"{path} is over the limit of {max_bytes // 10**6:,} MB.")
    return content


def read_first_line(path: Path) -> str:
    """Return the first non-blank line, or "" if there is none, without reading further."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            while line := file.readline(MAX_FILE_BYTES):
                if line.strip():
                    return line
    except OSError as error:
        raise SemdiffError(f"Cannot read {path}: {error.strerror}.") from error
    return ""


def decode_text(content: bytes, path: Path) -> str:
    """Decode `content` as UTF-8, remove a byte order mark, and convert newlines to LF.

    Raises:
        SemdiffError: `path` has the suffix of a workbook, or `content` is not UTF-8 text.
    """
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        raise SemdiffError(f"{path} is a workbook. Save its sheet as CSV in UTF-8.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line_number = len(error.object[: error.start + 1].splitlines())
        raise SemdiffError(
            f"{path}:{line_number}: this is not UTF-8. Save the file as UTF-8."
        ) from error
    if "\0" in text:
        raise SemdiffError(f"{path} contains NUL bytes, so it is not text. Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def find_upwards(name: str) -> Path | None:
    """Return the entry `name` in the current directory or in the nearest parent that has one."""
    current_directory = Path.cwd()
    candidates = (directory / name for directory in (current_directory, *current_directory.parents))
    return next(filter(Path.exists, candidates), None)


def check_writable(path: Path) -> None:
    """Raise a `SemdiffError` if `path` cannot be written. Call it before any expensive work."""
    directory = next(filter(Path.exists, path.absolute().parents), path)
    if path.is_dir() or not (directory.is_dir() and os.access(directory, os.W_OK)):
        raise SemdiffError(f"Cannot write {path}.")


def create_empty_file(path: Path, *, mode_source: Path | None = None) -> bool:
    """Create `path` and its parents, with the permissions of `mode_source` if that exists.

    Returns:
        False if `path` already exists, in which case it is not modified.
    """
    with _convert_write_errors(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _create_file(path, mode_source).close()
        except FileExistsError:
            if path.exists():
                return False
            raise
    return True


def get_staging_path(path: Path) -> Path:
    """Return the hidden file to which lines are appended until it replaces `path`."""
    target = path.resolve()
    return target.with_name(f".semdiff-incomplete.{target.name}")


def replace_with_staged(path: Path, staging_path: Path) -> None:
    """Atomically move `staging_path` to `path`, or to its target if it is a symbolic link."""
    with _convert_write_errors(path):
        staging_path.replace(path.resolve())


def append_line(path: Path, line: str) -> None:
    """Append `line`, which includes its newline, without buffering.

    A partial write, as on a full disk, is rolled back.
    """
    with _convert_write_errors(path), path.open("ab", buffering=0) as file:
        original_size = file.tell()
        unwritten = line.encode()
        try:
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
        except OSError:
            file.truncate(original_size)
            raise


def write_atomically(path: Path, text: str) -> None:
    """Replace the content of `path` with `text`, keeping the file's permissions.

    If the process is killed, the file has either its previous content or all of `text`.
    """
    with _convert_write_errors(path):
        if path.exists() and not path.is_file():  # /dev/stdout must not be replaced
            path.write_text(text, encoding="utf-8")
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        _delete_stale_temporary_files(target.parent)
        temporary_path = target.with_name(_TEMPORARY_NAME_TEMPLATE.format(os.urandom(8).hex()))
        try:
            with _create_file(temporary_path, target) as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


@contextmanager
def _convert_write_errors(path: Path) -> Iterator[None]:
    """Convert an `OSError` in the block to a `SemdiffError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise SemdiffError(f"Cannot write {path}: {error.strerror}.") from error


def _create_file(path: Path, mode_source: Path | None) -> TextIO:
    """Create and open `path`, with the owner and mode of `mode_source` if that exists.

    They are set before any content is written, so the content is never exposed to other users.
    """
    if not (mode_source and mode_source.exists()):
        return path.open("x", encoding="utf-8", newline="\n")
    source_status = mode_source.stat()
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    if sys.platform != "win32":
        # Changing the group and changing the owner require different privileges.
        with suppress(OSError):
            os.fchown(descriptor, -1, source_status.st_gid)
        with suppress(OSError):
            os.fchown(descriptor, source_status.st_uid, -1)
    with suppress(OSError):  # some file systems do not support modes
        os.fchmod(descriptor, stat.S_IMODE(source_status.st_mode))
    return os.fdopen(descriptor, "w", encoding="utf-8", newline="\n")


@cache  # scan each directory once, since thousands of goldens may be written to it
def _delete_stale_temporary_files(directory: Path) -> None:
    """Delete the temporary files of processes that were killed in `write_atomically`."""
    for temporary_path in directory.glob(_TEMPORARY_NAME_TEMPLATE.format("*")):
        with suppress(OSError):
            if time.time() - temporary_path.stat().st_mtime > _STALE_AFTER_SECONDS:
                temporary_path.unlink()
