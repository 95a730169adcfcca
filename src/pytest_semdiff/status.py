"""Shows the status messages of slow operations, such as a model download."""

import logging
import sys
from contextlib import nullcontext

import pytest

_STATUS_LOGGER_NAME = "semdiff.waits"


class StatusLogHandler(logging.Handler):
    """Prints each status message to the terminal, bypassing pytest's output capture."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__()
        self._config = config

    def pytest_sessionstart(self) -> None:
        logging.getLogger(_STATUS_LOGGER_NAME).addHandler(self)

    def pytest_unconfigure(self) -> None:
        logging.getLogger(_STATUS_LOGGER_NAME).removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        capture = self._config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            # An xdist worker forwards only stderr to the terminal.
            print(f"\n{record.getMessage()}", file=sys.stderr, flush=True)
