"""The output file of a recording, which is staged if it overwrites an existing file."""

import logging
from pathlib import Path

from semdiff.errors import SemdiffError
from semdiff.io.files import append_line, create_empty_file, get_staging_path, replace_with_staged

# This process's recordings that have not replaced the existing file, by resolved path.
_UNCOMMITTED_FILES: dict[Path, LogFile] = {}


class LogFile:
    """An append-only file that preserves an existing file at `path` until it is committed."""

    def __init__(self, path: Path, *, overwrite: bool) -> None:
        self._path = path
        self._resolved_path = path.resolve()
        self._staging_path: Path | None = None
        self._has_lines = False
        self._is_discarded = False
        self.commits_on_close = False
        """If False, the first line commits the file, because `close` may never be called."""
        if create_empty_file(path):
            _UNCOMMITTED_FILES.pop(self._resolved_path, None)
        elif not overwrite:
            raise SemdiffError(f"{path} exists. Use a different path, or pass overwrite=True.")
        elif not path.is_file():
            raise SemdiffError(f"Cannot write {path}: it is not a regular file.")
        else:
            self._staging_path = get_staging_path(path)
            self._staging_path.unlink(missing_ok=True)
            create_empty_file(self._staging_path, mode_source=path)
            _UNCOMMITTED_FILES[self._resolved_path] = self

    def append_line(self, line: str) -> None:
        append_line(self._staging_path or self._path, line)
        self._has_lines = True
        if self._staging_path and not self.commits_on_close:
            self._commit_staged_file(self._staging_path)

    def close(self, *, has_failed: bool) -> None:
        """Commit a staged file, or discard it with a warning if it is empty or `has_failed`."""
        if not self._staging_path:
            return
        if self._has_lines and not has_failed:
            self._commit_staged_file(self._staging_path)
            return
        self._is_discarded = True
        self._staging_path.unlink(missing_ok=True)
        logging.getLogger("semdiff").warning("%s", self._format_discard_message())

    def get_readable_path(self) -> Path:
        """Return the file that contains this recording.

        Raises:
            SemdiffError: If the recording was discarded. Otherwise a comparison would read the
                previous recording, and pass.
        """
        if self._is_discarded:
            raise SemdiffError(self._format_discard_message())
        return self._staging_path or self._path

    def _commit_staged_file(self, staging_path: Path) -> None:
        replace_with_staged(self._path, staging_path)
        self._staging_path = None
        _UNCOMMITTED_FILES.pop(self._resolved_path, None)

    def _format_discard_message(self) -> str:
        return (
            f"The recording failed or has no turns, so {self._path} still contains the previous"
            " recording."
        )


def get_recorded_path(path: Path) -> Path:
    """Return the staging file of this process's uncommitted recording to `path`, or else `path`.

    Raises:
        SemdiffError: If the latest recording to `path` was discarded.
    """
    log_file = _UNCOMMITTED_FILES.get(path.resolve()) if _UNCOMMITTED_FILES else None
    return log_file.get_readable_path() if log_file else path
