"""Reports the progress of long-running work on stderr."""

import math
import sys
import time
from typing import Any, Self

_SILENT_SECONDS = 3
_SECONDS_BETWEEN_LOG_LINES = 10
_SECONDS_BETWEEN_REDRAWS = 0.1


def log_status(message: str) -> None:
    """Report a slow step via logging, so the pytest plugin can show it while output is captured."""
    import logging

    logging.getLogger("semdiff.waits").warning("semdiff: %s", message)


class Progress:
    """A status line that is redrawn on a terminal, and otherwise printed periodically.

    Nothing is shown during the first `_SILENT_SECONDS`, or at all with `is_silent`. Leaving the
    `with` block clears the terminal's line.
    """

    def __init__(self, *, is_silent: bool = False) -> None:
        self._start_time = time.monotonic()
        self._next_update_time = math.inf if is_silent else self._start_time + _SILENT_SECONDS
        self._status_bar: Any = None

    def show_count(self, completed_count: int, total_count: int, unit: str) -> None:
        """Show the counts and the remaining time, assuming steps of similar duration."""
        elapsed_seconds = time.monotonic() - self._start_time
        remaining_seconds = elapsed_seconds * (total_count - completed_count) / completed_count
        minutes, seconds = divmod(int(remaining_seconds), 60)
        self.show_status(
            f"{completed_count:,} of {total_count:,} {unit} done, {minutes}:{seconds:02} left"
        )

    def show_status(self, text: str) -> None:
        """Show `text`, unless the previous update was too recent."""
        if (now := time.monotonic()) < self._next_update_time:
            return
        if not sys.stderr.isatty():
            self._next_update_time = now + _SECONDS_BETWEEN_LOG_LINES
            print(f"semdiff: {text}", file=sys.stderr, flush=True)
            return
        from tqdm import tqdm

        self._next_update_time = now + _SECONDS_BETWEEN_REDRAWS
        if self._status_bar is None:
            self._status_bar = tqdm(desc=text, bar_format="semdiff: {desc}", leave=False)
        self._status_bar.set_description_str(text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status_bar is not None:
            self._status_bar.close()
