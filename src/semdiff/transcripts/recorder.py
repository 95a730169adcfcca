"""`semdiff.record`, which writes a conversation to a transcript as it happens."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self


class Recorder:
    """Writes one conversation to a JSONL transcript.

    Each complete turn is redacted according to the `redact` setting, and is written to the file
    before the call that produced it returns. A recorder is a context manager. It is also
    path-like, so it can be passed to `assert_transcripts_equal` or `open`.

    Args:
        path: The transcript to create, with the suffix `.jsonl` or `.ndjson`.
        overwrite: Whether to replace an existing file. `record` describes when it is replaced.

    Attributes:
        path: The absolute path of the transcript.

    Raises:
        SemdiffError: In the same cases as `record`.
    """

    def __init__(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        from semdiff.transcripts.log import TranscriptLog  # lazy, to keep `import semdiff` fast

        self.path = Path(path).absolute()
        self._log = TranscriptLog(self.path, overwrite=overwrite)

    def wrap[Client](self, client: Client) -> Client:
        """Return a copy of `client` whose requests and replies are recorded.

        Chat Completions, Responses and Messages are recorded, streamed or not. Resent history is
        recorded once. A failed request or an interrupted stream records nothing. If a turn cannot
        be recorded, the request still returns, and `close` raises the error.

        Args:
            client: A synchronous or asynchronous client of openai 3 or anthropic 2. It is not
                modified, and its own requests are not recorded.

        Returns:
            A client of the same type that shares the connections of `client`.

        Raises:
            SemdiffError: If `client` is not a supported client.
        """
        from semdiff.transcripts.recording_client import wrap_client

        return wrap_client(client, self._log)

    def system(self, content: str) -> None:
        """Record a system turn.

        Args:
            content: The text of the system prompt or system message.

        Raises:
            SemdiffError: If the recorder is closed, or the file cannot be written.
        """
        self.add({"role": "system", "content": content})

    def user(self, content: Any) -> None:
        """Record a user turn.

        Args:
            content: Text, JSON data, or a list of OpenAI or Anthropic content parts.

        Raises:
            SemdiffError: If `content` is malformed, the recorder is closed, or the file cannot be
                written.
        """
        self.add({"role": "user", "content": content})

    def assistant(
        self,
        content: Any = None,
        *,
        tool_calls: Sequence[Any] | None = None,
        model: str | None = None,
        finish_reason: str | None = None,
    ) -> None:
        """Record an assistant turn.

        Args:
            content: Text or JSON data, or None for a turn that only calls tools.
            tool_calls: The calls of this turn, each as `{"name": ..., "args": ...}` or in the
                format of OpenAI or Anthropic.
            model: The name of the model. A diff reports a changed name, but does not fail on it.
            finish_reason: The provider's reason for ending the turn, such as "stop" or "length".

        Raises:
            SemdiffError: If `content` or a tool call is malformed, the number of calls exceeds the
                limit, the recorder is closed, or the file cannot be written.
        """
        self.add(
            {
                "role": "assistant",
                "content": content,
                "tool_calls": list(tool_calls or ()),
                "model": model,
                "finish_reason": finish_reason,
            }
        )

    def tool(self, name: str, result: Any) -> None:
        """Record the result of a tool call.

        Args:
            name: The name of the tool. The result belongs to the first call to this tool that has
                no result, in the latest assistant turn with such a call.
            result: Text or JSON data.

        Raises:
            SemdiffError: If no call to `name` awaits a result, the recorder is closed, or the file
                cannot be written.
        """
        self.add({"role": "tool", "name": name, "content": result})

    def add(self, *messages: Any) -> None:
        """Record messages in order.

        Args:
            *messages: Messages or complete responses of OpenAI or Anthropic, as dictionaries or
                SDK objects.

        Raises:
            SemdiffError: If a message is malformed or exceeds the limit on tool calls, a tool
                result matches no pending call, the recorder is closed, or the file cannot be
                written.
        """
        self._log.add_messages(messages)

    def close(self) -> None:
        """End the recording. Wrapped clients remain usable, but record no further turns.

        Calling this method again is allowed.

        Raises:
            SemdiffError: If a turn of a wrapped client could not be recorded, or the existing file
                cannot be replaced.
        """
        self._log.close()

    def __enter__(self) -> Self:
        """Return this recorder, and postpone replacing an existing file until the block ends."""
        self._log.file.commits_on_close = True
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        """Close the recorder. If the block raised an exception, an existing file is preserved.

        Raises:
            SemdiffError: In the same cases as `close`.
        """
        self._log.close(has_failed=error_type is not None)

    def __fspath__(self) -> str:
        """Return the path of the file that contains the turns recorded so far.

        This is a staging file as long as the recording has not replaced an existing file.

        Raises:
            SemdiffError: If a turn of a wrapped client could not be recorded, or the recording was
                discarded.
        """
        self._log.raise_deferred_error()
        return str(self._log.file.get_readable_path())


def record(path: str | os.PathLike[str], *, overwrite: bool = False) -> Recorder:
    """Start recording a conversation to a transcript.

    Args:
        path: The transcript to create, with the suffix `.jsonl` or `.ndjson`. Missing parent
            directories are created.
        overwrite: Whether to replace an existing file. In a `with` block, the file is replaced
            when the block ends, unless it raised an exception or recorded no turn. Outside a
            `with` block, the first turn replaces the file.

    Returns:
        A `Recorder` that writes to `path`.

    Raises:
        SemdiffError: If `path` has an unsupported suffix or cannot be written, if it exists and
            `overwrite` is False, or if the `[tool.semdiff]` settings are invalid.
    """
    return Recorder(path, overwrite=overwrite)
