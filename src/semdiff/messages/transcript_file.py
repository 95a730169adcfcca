"""Reads and writes transcript files: JSONL with one message per line, or a JSON list."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.io.directories import list_files
from semdiff.io.files import write_atomically
from semdiff.io.json import JSONL_SUFFIXES, format_json_line, read_json, read_json_lines
from semdiff.limits import MAX_TURNS
from semdiff.messages.reader import extract_request_messages, is_message, read_messages
from semdiff.messages.turns import Conversation, ToolCall, Turn

_REQUEST_KEYS = {"messages", "system", "model", "tools"}


def read_transcript(path: Path) -> Conversation:
    """Read a transcript, as a JSON list if the suffix is `.json` and as JSONL otherwise.

    Raises:
        SemdiffError: The file is unreadable, malformed or over a limit.
    """
    return _parse_file_entries(path, _read_entries(path))


def read_if_transcript(path: Path) -> Conversation | None:
    """Read a transcript, or return None for other content, such as text or a list of records."""
    if path.suffix.lower() not in (".json", *JSONL_SUFFIXES):
        return None
    entries = _read_entries(path)
    is_empty_jsonl = not entries and path.suffix.lower() in JSONL_SUFFIXES
    if is_empty_jsonl or any(is_message(message) for _, message in entries):
        return _parse_file_entries(path, entries)
    return None


def read_transcripts(path: Path) -> dict[str, Conversation]:
    """Read one transcript file, or all transcripts in a directory, keyed by relative path.

    Raises:
        SemdiffError: A transcript is invalid, or the directory contains none.
    """
    if not path.is_dir():
        return {path.name: read_transcript(path)}
    conversations = {
        name: conversation
        for name, file in list_files(path).items()
        if (conversation := read_if_transcript(file))
    }
    if not conversations:
        raise SemdiffError(f"{path} contains no transcripts, which are .jsonl files of messages.")
    return conversations


def parse_conversation(entries: Sequence[tuple[int, Any]], location_prefix: str) -> Conversation:
    """Parse numbered messages as a conversation.

    Args:
        entries: Pairs of a line or turn number and a message.
        location_prefix: The text before that number in an error, such as `"log.jsonl:"`.

    Raises:
        SemdiffError: A message is malformed, or a limit is exceeded.
    """
    if len(entries) > MAX_TURNS:
        raise SemdiffError(
            f"{location_prefix}{entries[MAX_TURNS][0]}: the limit is {MAX_TURNS:,} turns."
        )
    current_number = 0

    def iterate_messages() -> Iterator[Any]:
        nonlocal current_number
        for number, message in entries:
            current_number = number
            yield message

    try:
        return Conversation(read_messages(iterate_messages()))
    except ValueError as error:
        raise SemdiffError(f"{location_prefix}{current_number}: {error}.") from error


def write_transcript(path: Path, turns: Iterable[Turn]) -> None:
    """Write `turns` atomically, as a JSON list if the suffix is `.json` and as JSONL otherwise."""
    lines = list(map(format_turn, turns))
    if path.suffix.lower() == ".json":
        lines = ["[\n", ",\n".join(map(str.rstrip, lines)), "\n]\n"]
    write_atomically(path, "".join(lines))


def format_turn(turn: Turn) -> str:
    """Return the JSONL line of `turn`, including its newline."""
    optional_fields = {
        "name": turn.name,
        "tool_call_id": turn.call_id,
        "is_error": turn.is_error,
        "tool_calls": [_serialize_call(call, turn) for call in turn.calls],
        "finish_reason": turn.finish_reason,
        "model": turn.model,
        "prompt_hash": turn.prompt_hash,
        "given": turn.is_prefilled,
        "replaces_prompt": turn.replaces_prompt,
        "extra": turn.extra,
    }
    request_fields = {"tools": turn.tools, "response_format": turn.response_format}
    return format_json_line(
        {"role": turn.role, "content": turn.parts or turn.text}
        | {key: value for key, value in optional_fields.items() if value}
        | {key: value for key, value in request_fields.items() if value is not None}
    )


def _serialize_call(call: ToolCall, step: Turn) -> dict[str, Any]:
    fields = {"name": call.name, "args": call.args}
    if stable_id := step.get_stable_id(call):
        fields["id"] = stable_id
    if call.is_built_in:
        fields["built_in"] = True
    return fields


def _read_entries(path: Path) -> list[tuple[int, Any]]:
    """Return each message with its line number, or with its 1-based index in a JSON list."""
    if path.suffix.lower() != ".json":
        return list(read_json_lines(path))
    document = read_json(path)
    # An object with any other key is data, all of which must be compared.
    is_request = isinstance(document, dict) and document.keys() <= _REQUEST_KEYS
    if is_request and isinstance(document.get("messages"), list):
        document = extract_request_messages(document)
    return list(enumerate(document if isinstance(document, list) else [None], 1))


def _parse_file_entries(path: Path, entries: Sequence[tuple[int, Any]]) -> Conversation:
    is_json_list = path.suffix.lower() == ".json"
    return parse_conversation(entries, f"{path}: turn " if is_json_list else f"{path}:")
