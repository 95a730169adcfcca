"""The state of a recording, which receives turns from `Recorder` and from wrapped clients."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.io.json import JSONL_SUFFIXES
from semdiff.messages.reader import (
    convert_sdk_objects,
    extract_request_messages,
    read_messages,
    read_reply,
)
from semdiff.messages.tool_definitions import extract_response_format, normalize_tool_definitions
from semdiff.messages.transcript_file import format_turn
from semdiff.messages.turns import Conversation, Turn
from semdiff.redaction import create_redaction
from semdiff.settings import load_settings
from semdiff.transcripts.history import HistoryTracker
from semdiff.transcripts.log_file import LogFile
from semdiff.transcripts.redaction import redact_turn
from semdiff.transcripts.request_config import RequestConfig


class TranscriptLog:
    """Parses, redacts and writes the turns of one conversation. Writes are thread-safe."""

    def __init__(self, path: Path, *, overwrite: bool) -> None:
        if path.suffix.lower() not in JSONL_SUFFIXES:
            raise SemdiffError(f"Cannot record to {path}: the path must have the suffix .jsonl.")
        self._path = path
        self._redaction = create_redaction(load_settings(inputs=[path]))
        self.file = LogFile(path, overwrite=overwrite)
        self._conversation = Conversation()
        self._history = HistoryTracker()
        self._stored_config = RequestConfig()
        self._lock = threading.Lock()
        self._deferred_error: Exception | None = None
        self._is_closed = False

    def add_messages(self, messages: Iterable[Any]) -> None:
        """Write every turn in `messages`, even if an equal one is already logged."""
        if self._is_closed:
            raise SemdiffError(f"The recording of {self._path} is closed.")
        try:
            with self._lock:
                # Parse all messages first, so that nothing is written if one is malformed.
                for turn in list(read_messages(map(convert_sdk_objects, messages))):
                    self._write_turn(turn)
        except ValueError as error:
            raise SemdiffError(f"Cannot record this turn: {error}.") from error

    def on_response(self, request_body: dict[str, Any], response_body: dict[str, Any]) -> None:
        """Write the request's new turns and the reply. Do nothing if the log is closed."""
        if self._is_closed:
            return
        request_turns = list(read_messages(extract_request_messages(request_body)))
        reply = read_reply(response_body)
        reply.model = reply.model or request_body.get("model")
        reply.tools = normalize_tool_definitions(request_body.get("tools") or [])
        reply.response_format = extract_response_format(request_body) or {}
        with self._lock:
            for turn in (*self._history.find_new_turns(request_turns), reply):
                if turn.role != "tool" or self._conversation.find_pending_call(turn):
                    self._write_turn(turn)

    @contextmanager
    def defer_errors(self) -> Iterator[None]:
        """Suppress an exception of the block, and store the first for `raise_deferred_error`."""
        try:
            yield
        except Exception as error:
            self._deferred_error = self._deferred_error or error
            logging.getLogger("semdiff").error("A turn is missing from %s.", self._path)

    def raise_deferred_error(self) -> None:
        """Raise `SemdiffError` if `defer_errors` has suppressed an exception."""
        if self._deferred_error:
            message = f"A turn is missing from {self._path}: {self._deferred_error}"
            raise SemdiffError(self._redaction.redact_text(message)) from self._deferred_error

    def close(self, *, has_failed: bool = False) -> None:
        """Close the file, then raise any deferred error. `has_failed` discards a staged file."""
        with self._lock:
            if not self._is_closed:
                self._is_closed = True
                self.file.close(has_failed=has_failed or self._deferred_error is not None)
        self.raise_deferred_error()

    def _write_turn(self, turn: Turn) -> None:
        self._conversation.add_turn(turn)
        self._history.add_turn(turn)
        stored_turn = self._stored_config.prepare_stored_turn(redact_turn(turn, self._redaction))
        self.file.append_line(format_turn(stored_turn))
