"""Writes the file of a run in progress: locking, resuming, redaction and compaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from semdiff.errors import SemdiffError
from semdiff.io.files import (
    append_line,
    check_writable,
    create_empty_file,
    get_staging_path,
    replace_with_staged,
)
from semdiff.messages.run_file import Attempt, Run, format_attempt, read_run, write_run
from semdiff.messages.turns import Turn
from semdiff.redaction import Redaction
from semdiff.settings import REDACTION_PLACEHOLDER
from semdiff.suites.suite import Suite
from semdiff.text.response_metrics import measure_response
from semdiff.transcripts.redaction import redact_turn

_HEADER_TEXT_FIELDS = ("suite", "label", "target", "judge", "system")
_FAILURE_TEXT_FIELDS = ("reason", "expected", "actual")


@contextmanager
def lock_run_file(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on the run file at `path`.

    A run rewrites its file from memory, so two concurrent runs would lose each other's attempts.

    Raises:
        SemdiffError: `path` is not a writable regular file, or another process holds the lock.
    """
    check_writable(path)
    if path.exists() and not path.is_file():
        raise SemdiffError(f"Cannot write a run to {path}: it is not a regular file.")
    resolved_path = path.resolve()
    # The run file is replaced during the run, so it cannot carry the lock itself.
    lock_path = resolved_path.with_name(f".{resolved_path.name}.lock")
    new_directories = [directory for directory in resolved_path.parents if not directory.exists()]
    lock = FileLock(lock_path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SemdiffError(
            f"Another semdiff process is writing {path}. Wait for it to finish, or choose another"
            " --out."
        ) from None
    except OSError, NotImplementedError:
        pass  # On a file system without locks, run unlocked.
    try:
        yield
    finally:
        with suppress(OSError):
            lock_path.unlink()
        lock.release()
        with suppress(OSError):  # These are empty only if the run never started.
            for directory in new_directories:
                directory.rmdir()


class RunLog:
    """The attempts of one run, which are appended to its file as they finish.

    A run that overwrites another is written to a staging file until it has succeeded.

    Raises:
        SemdiffError: Both `overwrite` and `resume` are set, `path` exists and neither is set, or
            the run to resume is of a different suite.
    """

    def __init__(
        self, path: Path, suite: Suite, redaction: Redaction, *, overwrite: bool, resume: bool
    ) -> None:
        self.path, self.suite, self._redaction = path, suite, redaction
        header = suite.build_header()
        redacted_fields = {
            name: redaction.redact_value(getattr(header, name) or None)
            for name in _HEADER_TEXT_FIELDS
        }
        self._header = replace(header, **redacted_fields)
        self._attempts: dict[tuple[str, int | None], Attempt] = {}
        if overwrite and resume:
            raise SemdiffError("--overwrite and --resume are mutually exclusive. Choose one.")
        self._staging_path, self._write_path = get_staging_path(path), path
        if not (path.exists() and path.stat().st_size):
            return
        if not (overwrite or resume):
            raise SemdiffError(
                f"{path} exists. Choose another --out, or add --overwrite to replace it or"
                " --resume to continue it."
            )
        if overwrite or self._staging_path.exists():
            self._write_path = self._staging_path
        if resume:
            self._resume_run(read_run(self._write_path, allow_truncated_line=True))

    def is_pending(self, case_id: str, attempt_number: int) -> bool:
        """Return whether the attempt is missing or has an error."""
        attempt = self._attempts.get((case_id, attempt_number))
        return attempt is None or bool(attempt.error)

    def has_attempt(self, case_id: str, attempt_number: int) -> bool:
        return (case_id, attempt_number) in self._attempts

    def get_reusable_reply(self, case_id: str, attempt_number: int) -> Turn | None:
        """Return the stored reply, which saves a request, unless redaction has altered it."""
        attempt = self._attempts.get((case_id, attempt_number))
        if attempt is None or not attempt.has_output:
            return None
        texts = [attempt.reply.text, *(call.arguments for call in attempt.reply.calls)]
        return None if any(REDACTION_PLACEHOLDER in text for text in texts) else attempt.reply

    def start_run(self) -> None:
        """Write the header and any resumed attempts."""
        if self._write_path == self._staging_path:
            create_empty_file(self._write_path, mode_source=self.path)
        else:  # A later --resume would mistake a stale staging file for this run.
            self._staging_path.unlink(missing_ok=True)
        self._write_file(self._attempts.values(), finished=False)

    def add_attempt(self, attempt: Attempt) -> None:
        attempt = self._redact_attempt(attempt)
        self._attempts[attempt.id, attempt.number] = attempt
        append_line(self._write_path, format_attempt(self._to_stored_attempt(attempt)))

    def finish_run(self) -> Run:
        """Rewrite the file in the suite's order, and return the run.

        The fixed order keeps the diff of a committed run to the attempts that changed. A staging
        file replaces `path` only if the run is complete and has no errors.
        """
        numbers = range(1, self.suite.repeat + 1)
        cases = {
            case.id: [
                attempt for number in numbers if (attempt := self._attempts.get((case.id, number)))
            ]
            for case in self.suite.cases
        }
        is_complete = all(len(attempts) == len(numbers) for attempts in cases.values())
        sorted_attempts = (attempt for attempts in cases.values() for attempt in attempts)
        self._write_file(sorted_attempts, finished=is_complete)
        run = Run(str(self._write_path), replace(self._header, finished=is_complete), cases)
        if self._write_path != self._staging_path:
            return run
        if not is_complete or any(attempt.error for attempt in self._attempts.values()):
            return replace(run, preserved_path=str(self.path))
        replace_with_staged(self.path, self._staging_path)
        return replace(run, name=str(self.path))

    def _resume_run(self, run: Run) -> None:
        if run.header.suite_hash != self._header.suite_hash:
            raise SemdiffError(
                f"{self.path} cannot be resumed: it was not run with the current suite, target,"
                " --repeat and --compact. Choose another --out, or use --overwrite."
            )
        self._header = replace(self._header, label=self._header.label or run.header.label)
        self._attempts = {
            (attempt.id, attempt.number): self._redact_attempt(attempt)
            for attempts in run.cases.values()
            for attempt in attempts
        }

    def _redact_attempt(self, attempt: Attempt) -> Attempt:
        redact_value = self._redaction.redact_value
        failures = [
            failure
            | {key: redact_value(failure[key]) for key in _FAILURE_TEXT_FIELDS if key in failure}
            for failure in attempt.failures
        ]
        return replace(
            attempt,
            reply=redact_turn(attempt.reply, self._redaction),
            question=redact_value(attempt.question),
            error=redact_value(attempt.error),
            failures=failures,
        )

    def _write_file(self, attempts: Iterable[Attempt], *, finished: bool) -> None:
        header = replace(self._header, finished=finished)
        write_run(self._write_path, header, map(self._to_stored_attempt, attempts))

    def _to_stored_attempt(self, attempt: Attempt) -> Attempt:
        """Return `attempt`, or in a compact run a copy with response metrics instead of text."""
        if not (self.suite.compact and (attempt.has_output or attempt.error)):
            return attempt
        reply = attempt.reply
        metrics = (
            [*measure_response(reply.answer, reply.finish_reason)] if attempt.has_output else None
        )
        return replace(attempt.remove_text(), response_metrics=metrics)
