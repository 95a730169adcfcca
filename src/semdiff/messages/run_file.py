"""Reads and writes run files: JSONL with a header line, followed by one attempt per line.

Runs of other tools have no header, and may also be JSON lists or tables.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from semdiff.errors import SemdiffError
from semdiff.io.files import decode_text, read_bytes, read_first_line, write_atomically
from semdiff.io.json import JSONL_SUFFIXES, format_json, format_json_line, parse_json
from semdiff.io.keys import normalize_key, normalize_keys
from semdiff.io.tables import TABLE_SUFFIXES, Columns, parse_rows
from semdiff.limits import MAX_ATTEMPTS, MAX_REPEAT, MAX_RUN_BYTES, check_text_length
from semdiff.messages.reader import read_reply
from semdiff.messages.turns import UNFINISHED_REASONS, Turn

FORMAT_VERSION = 1
TRUNCATION_FAILURE = {"check": "length", "reason": "the answer is cut off by the length limit"}
_PASSED_VALUES = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "1", "1.0"), True),
    **dict.fromkeys(("false", "fail", "failed", "no", "0", "0.0"), False),
}
_REPLY_KEYS = {
    "tool_calls", "function_call", "refusal", "finish_reason", "stop_reason", "status", "model",
    "system_fingerprint",
}  # fmt: skip
_COLUMNS = Columns(
    ("id", "output or passed"),
    ("input", "case_hash", "error", "tool_calls", "model", "system_fingerprint", "finish_reason"),
)


@dataclass(frozen=True)
class RunHeader:
    """The first line of a run file. The field names are the stored keys."""

    suite: str | None = None
    label: str | None = None
    suite_hash: str | None = None
    """The hash of all settings that must be unchanged for `--resume`."""
    target: str | None = None
    judge: str | None = None
    system: str | None = None
    prompt_hash: str | None = None
    temperature: int | float | None = None
    repeat: int | None = None
    compact: bool = False
    finished: bool = True


@dataclass(slots=True)
class Attempt:
    """One request for the case `id`, with its reply and its verdict."""

    id: str
    reply: Turn
    has_output: bool = True
    """If false, `reply` has only the model, the fingerprint and the finish reason."""
    number: int | None = None
    case_hash: str | None = None
    passed: bool | None = None
    is_checked: bool = False
    """Whether `passed` comes from checks. A truncated attempt fails even without checks."""
    failures: list[dict[str, Any]] = field(default_factory=list)
    """Each has `check` and `number`, and outside a compact run the fields of a difference."""
    error: str | None = None
    """The reason that there is no verdict. If there is an output, only the checks must rerun."""
    question: str | None = None
    policy: Any = None
    response_metrics: list[Any] | None = None
    """The metrics of an output that is not stored."""

    def remove_text(self) -> Attempt:
        """Return the copy that a compact run stores, without input, output or failure details."""
        failures = [
            {key: failure.get(key) for key in ("check", "number")} for failure in self.failures
        ]
        error = self.error and "the call or a check failed. A compact run does not store why"
        return replace(
            self, has_output=False, failures=failures, error=error, question=None, policy=None
        )


@dataclass(frozen=True)
class Run:
    """The header of a run, and its attempts grouped by case ID."""

    name: str
    header: RunHeader
    cases: dict[str, list[Attempt]]
    preserved_path: str | None = None
    """The path of the earlier run that was not overwritten, because this run has errors."""


class _FailureSchema(msgspec.Struct):
    check: Annotated[str, msgspec.Meta(min_length=1)]
    number: int | float | None = None
    path: str | None = None
    mode: str | None = None
    kind: str | None = None
    reason: str | None = None
    layer: str | None = None
    scorer: str | None = None
    note: str | None = None
    score: int | float | None = None
    threshold: int | float | None = None


class _AttemptSchema(msgspec.Struct):
    """The typed keys of an attempt that only semdiff writes."""

    attempt: int | None = None
    failures: list[_FailureSchema] | None = None
    habits: Annotated[list[int], msgspec.Meta(min_length=5, max_length=5)] | None = None


def read_run(path: Path, *, allow_truncated_line: bool = False) -> Run:
    """Read a run of semdiff or of another tool.

    Args:
        path: A JSONL, JSON or table file.
        allow_truncated_line: Ignore an incomplete last line, which a killed process can leave.

    Raises:
        SemdiffError: The file is unreadable, malformed or over a limit.
    """
    content = read_bytes(path, MAX_RUN_BYTES)
    text = decode_text(_remove_truncated_line(content) if allow_truncated_line else content, path)
    del content
    if text.startswith("{") and text.count("\n{") > MAX_ATTEMPTS:  # fail before parsing
        raise SemdiffError(f"{path} is over the limit of {MAX_ATTEMPTS:,} attempts.")
    header: RunHeader | None = None
    attempts: list[Attempt] = []
    for line_number, raw_row in parse_rows(text, path, _COLUMNS):
        try:
            if not isinstance(raw_row, dict):
                raise ValueError('an attempt must be an object with "id", and "output" or "passed"')
            row = normalize_keys(raw_row)
            if "semdiff" in row and "id" not in row:
                if header or attempts:
                    raise ValueError("a second run starts here. A file can contain only one run")
                header = _parse_header(row)
            elif len(attempts) < MAX_ATTEMPTS:
                attempts.append(_parse_attempt(row, is_native=header is not None))
            else:
                raise ValueError(f"the limit is {MAX_ATTEMPTS:,} attempts")
        except (ValueError, SemdiffError) as error:
            raise SemdiffError(f"{path}:{line_number}: {str(error).rstrip('.')}.") from error
    cases = _group_by_case(attempts)
    for case_id, case_attempts in cases.items():
        if len(case_attempts) > MAX_REPEAT:
            raise SemdiffError(f"{path}: {case_id} is over the limit of {MAX_REPEAT:,} attempts.")
    return Run(str(path), header or RunHeader(), cases)


def write_run(path: Path, header: RunHeader, attempts: Iterable[Attempt]) -> None:
    """Write a run file atomically."""
    header_line = format_json_line({"semdiff": FORMAT_VERSION} | asdict(header))
    write_atomically(path, "".join([header_line, *map(format_attempt, attempts)]))


def format_attempt(attempt: Attempt) -> str:
    """Return the JSONL line of `attempt`, including its newline."""
    reply = attempt.reply
    calls = [{"name": call.name, "args": call.args} for call in reply.calls]
    output_fields = {"output": reply.text, "tool_calls": calls} if attempt.has_output else {}
    optional_fields = {
        "checked": False if attempt.passed is False and not attempt.is_checked else None,
        "failures": attempt.failures or None,
        "error": attempt.error,
        "input": attempt.question,
        "policy": attempt.policy,
        "habits": attempt.response_metrics,
    }
    return format_json_line(
        {
            "id": attempt.id,
            "attempt": attempt.number,
            "case_hash": attempt.case_hash,
            "passed": attempt.passed,
            **output_fields,
            "model": reply.model,
            "system_fingerprint": reply.fingerprint,
            "finish_reason": reply.finish_reason,
            **{key: value for key, value in optional_fields.items() if value is not None},
        }
    )


def is_run_file(path: Path) -> bool:
    """Return whether the first row of `path` is a run header or an attempt.

    The result is false for a malformed file, so that the transcript reader reports the error.
    """
    suffix = path.suffix.lower()
    if not path.is_file() or suffix not in (*JSONL_SUFFIXES, *TABLE_SUFFIXES, ".json"):
        return False
    text = (
        read_first_line(path)
        if suffix in JSONL_SUFFIXES
        else decode_text(read_bytes(path, MAX_RUN_BYTES), path)
    )
    try:
        _, row = next(parse_rows(text, path, _COLUMNS), (0, None))
    except SemdiffError:
        return False
    keys = list(map(normalize_key, row)) if isinstance(row, dict) else []
    return "semdiff" in keys or (_COLUMNS.match_header(keys) and {"type", "role"}.isdisjoint(keys))


def _remove_truncated_line(content: bytes) -> bytes:
    preceding_lines, _, last_line = content.rpartition(b"\n")
    try:
        json.loads(last_line)
    except ValueError, RecursionError:
        return preceding_lines or content
    return content


def _group_by_case(attempts: Iterable[Attempt]) -> dict[str, list[Attempt]]:
    """Group `attempts` by case ID. A later attempt with the same number replaces an error."""
    cases: dict[str, list[Attempt]] = {}
    error_indices: dict[tuple[str, int | None], int] = {}
    for attempt in attempts:
        case_attempts = cases.setdefault(attempt.id, [])
        key = (attempt.id, attempt.number)
        index = error_indices.pop(key, len(case_attempts))
        if index < len(case_attempts):
            case_attempts[index] = attempt
        else:
            case_attempts.append(attempt)
        if attempt.error and attempt.number is not None:
            error_indices[key] = index
    return cases


def _parse_header(row: dict[str, Any]) -> RunHeader:
    version = row["semdiff"]
    if not isinstance(version, int | float):
        raise ValueError(f'"semdiff" is the format version and must be the number {FORMAT_VERSION}')
    if version != FORMAT_VERSION:
        raise ValueError(
            f"this run has format version {version!r:.20}, and this release reads version"
            f" {FORMAT_VERSION}. Upgrade semdiff"
        )
    keys = (header_field.name for header_field in fields(RunHeader))
    values = {key: row[key] for key in keys if row.get(key) is not None}
    msgspec.convert(values, RunHeader)  # only validates: its result would round a Decimal
    return RunHeader(**values)


def _parse_attempt(row: dict[str, Any], *, is_native: bool) -> Attempt:
    """Parse one row. `is_native` is true if semdiff wrote the run, and false for another tool."""
    passed = _parse_passed(row.get("passed"))
    if type(calls := row.get("tool_calls")) is str:  # as in a table cell
        try:
            row = row | {"tool_calls": parse_json(calls.strip() or "[]")}
        except ValueError:
            raise ValueError('"tool_calls" must be a JSON list') from None
    case_id = str(row["id"]).strip() if type(row.get("id")) in (str, int) else ""
    if not case_id:
        raise ValueError('an attempt needs an "id" that is a string or an integer')
    has_output = row.get("output") is not None or bool(row.get("tool_calls"))
    if passed is None and not (has_output or row.get("error") or is_native):
        message = 'an attempt needs "output" or "passed"'
        if "messages" in row:
            message += ". This looks like a suite: create a run from it with `semdiff run`"
        raise ValueError(message)

    reply = _parse_reply(row)
    attempt = Attempt(case_id, reply, has_output, passed=passed)
    attempt.is_checked = passed is not None and row.get("checked") is not False
    attempt.case_hash = str(row["case_hash"]) if row.get("case_hash") else None
    attempt.error = str(row["error"]) if row.get("error") else None
    attempt.question = question if type(question := row.get("input")) is str else None
    # A native run has already failed a truncated reply, unless a check allowed it.
    if reply.finish_reason == "length" and not is_native:
        attempt.passed = False
    if reply.finish_reason in UNFINISHED_REASONS:
        attempt.has_output, attempt.passed = False, None
        attempt.error = attempt.error or f"the reply ended with {reply.finish_reason}, unfinished"
    if is_native:  # another tool may use these keys for other data
        native_fields = msgspec.convert(row, _AttemptSchema)
        attempt.number = native_fields.attempt
        attempt.response_metrics = native_fields.habits
        attempt.failures = row.get("failures") or []  # the schema omits `expected` and `actual`
        attempt.policy = row.get("policy")
    return attempt


def _parse_reply(row: dict[str, Any]) -> Turn:
    output = row.get("output")
    if type(output) is not str:
        output = "" if output is None else format_json(output)
    check_text_length(output, "the output")
    message = {key: value for key, value in row.items() if key in _REPLY_KEYS}
    return read_reply(message | {"role": "assistant", "content": output})


def _parse_passed(value: Any) -> bool | None:
    if value is None or type(value) is bool:
        return value
    text = str(value).strip().lower()
    if text and text not in _PASSED_VALUES:
        raise ValueError(f'"passed" must be true or false, not {format_json(value):.40}')
    return _PASSED_VALUES.get(text)
