"""Finds the user's source files on the call stack."""

import os
import sys
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import FrameType

_PACKAGE_DIRECTORY = Path(__file__).parent
_LIBRARY_DIRECTORIES = (
    _PACKAGE_DIRECTORY,
    _PACKAGE_DIRECTORY.with_name("pytest_semdiff"),
    Path(os.__file__).parent,
)


def find_caller_directories() -> list[Path]:
    """Return the directories of the user's files on the stack, innermost frame first."""
    top_frames: list[FrameType | None] = [sys._getframe()]
    # A function that was submitted to a thread pool has no frame of the code that submitted it.
    if (main_thread := threading.main_thread()) is not threading.current_thread():
        top_frames.append(sys._current_frames().get(main_thread.ident or 0))
    files = dict.fromkeys(file for frame in top_frames for file in _iterate_source_files(frame))
    return list(dict.fromkeys(filter(None, map(_get_user_directory, files))))


def _iterate_source_files(frame: FrameType | None) -> Iterator[str]:
    while frame:
        if isinstance(file := frame.f_globals.get("__file__"), str):
            yield file
        frame = frame.f_back


@lru_cache(maxsize=1024)
def _get_user_directory(file: str) -> Path | None:
    """Return the directory of `file`, or None if it is installed code.

    Installed code is skipped because a virtual environment may be inside an unrelated project.
    """
    directory = Path(file).absolute().parent
    is_installed = (
        not {"site-packages", "dist-packages"}.isdisjoint(directory.parts)
        or directory == Path(sys.executable).parent
        or any(map(directory.is_relative_to, _LIBRARY_DIRECTORIES))
    )
    return None if is_installed else directory
