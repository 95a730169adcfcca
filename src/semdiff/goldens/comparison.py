"""Compares a reply with its golden, and writes the golden or a pending change."""

import operator
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from semdiff.comparison.compare import compare_with_any
from semdiff.comparison.options import Options, resolve_options
from semdiff.errors import SemdiffError
from semdiff.escaping import escape_unprintable
from semdiff.goldens.answers import create_answer, normalize_reply, parse_fenced_answer
from semdiff.goldens.file import Golden, read_golden, redact_golden, write_golden
from semdiff.goldens.pending import (
    PendingChange,
    compute_redact_digest,
    delete_pending_change,
    save_pending_change,
)
from semdiff.redaction import create_redaction, redact_error_message
from semdiff.settings import Settings
from semdiff.verdict import SemanticMismatch, Verdict

GoldenStatus = Literal["passed", "written", "pending", "missing", "unredacted", "failed"]
"""Only `passed` and `written` pass the test. `pending` means that a pending change was saved."""


class GoldenOutcome(NamedTuple):
    """The result of a `GoldenComparison`."""

    status: GoldenStatus
    verdict: Verdict = Verdict()
    error: Exception | None = None
    """The exception that fails the test, or None if it passes."""


@dataclass(frozen=True, kw_only=True)
class GoldenComparison:
    """The comparison of one reply with one golden file."""

    path: Path
    """The golden file, which need not exist."""
    less_redacted_path: Path | None = None
    """The existing golden file, if its name contains a secret and `path` does not exist."""
    root: Path
    """The project directory, which contains `path` and `.semdiff/`."""
    test_id: str
    settings: Settings
    policy: Any = None
    """Overrides the policy of the golden, unless it is None."""
    option_overrides: dict[str, Any] = field(default_factory=dict)
    """Additional keyword arguments for `resolve_options`."""
    allow_record: bool = False
    """Whether to write a missing golden."""
    allow_update: bool = False
    """Whether to rewrite a golden that fails or contains a secret."""
    is_xfail: bool = False
    """The reply of an xfail test is known to be wrong, so it is never stored."""

    def run(self, reply: Any) -> GoldenOutcome:
        """Compare `reply` with the golden. A `SemdiffError` is returned in the outcome."""
        try:
            reply = normalize_reply(reply)
            source_path = self.less_redacted_path or self.path
            if not os.path.lexists(source_path):
                return self._handle_missing_golden(reply)
            golden = read_golden(source_path)
            redacted_golden = redact_golden(golden, create_redaction(self.settings))
            if redacted_golden or source_path != self.path:
                return self._handle_unredacted_golden(reply, source_path, redacted_golden or golden)
            return self._check_reply(reply, golden)
        except SemdiffError as error:
            prefix = "" if str(self.path) in str(error) else f"{self._relative_path}: "
            message = prefix + redact_error_message(error, [self.path])
            return GoldenOutcome("failed", error=SemdiffError(escape_unprintable(message)))

    @property
    def _relative_path(self) -> str:
        return self.path.relative_to(self.root).as_posix()

    def _handle_missing_golden(self, reply: Any) -> GoldenOutcome:
        message = f"The golden {self._relative_path} is missing."
        if self.is_xfail:
            remedy = "The reply of an xfail test is not recorded, so write the file manually."
            return GoldenOutcome("failed", error=SemdiffError(f"{message} {remedy}"))
        if not self.allow_record:
            remedy = "Run pytest with --semdiff-record to write it."
            return GoldenOutcome("missing", error=SemdiffError(f"{message} {remedy}"))
        empty_golden = Golden([], self.policy)
        return self._record_reply(reply, empty_golden, self._resolve_options(empty_golden))

    def _handle_unredacted_golden(
        self, reply: Any, source_path: Path, redacted_golden: Golden
    ) -> GoldenOutcome:
        """Redact the stored answers instead of replacing them, which preserves their meaning."""
        # A pending change that predates the `redact` entry is stale, and contains the secret too.
        delete_pending_change(self.root, source_path.relative_to(self.root).as_posix())
        if not self.allow_update:
            message = (
                f"The golden {self._relative_path} has a value that matches `redact` in its content"
                " or its file name. Run pytest with --semdiff-update to redact it."
            )
            return GoldenOutcome("unredacted", error=SemdiffError(escape_unprintable(message)))
        try:
            source_path.rename(self.path)
        except OSError as error:  # not chained, because it quotes the unredacted file name
            raise SemdiffError(f"Cannot write {self.path}: {error.strerror}.") from None
        write_golden(self.path, redacted_golden)
        outcome = self._check_reply(reply, read_golden(self.path))
        return outcome._replace(status="written") if outcome.status == "passed" else outcome

    def _check_reply(self, reply: Any, golden: Golden) -> GoldenOutcome:
        """Compare `reply` with `golden`. On a mismatch, update it or save a pending change."""
        if self.policy is not None:
            golden = replace(golden, policy=self.policy)
        options = self._resolve_options(golden)
        verdict = _compare_with_golden(golden, reply, options)
        if verdict.ok:
            delete_pending_change(self.root, self._relative_path)
            return GoldenOutcome("passed", verdict)
        location = f"golden {self._relative_path}"
        if self.is_xfail:
            return _create_mismatch("failed", verdict, location)
        if self.allow_update:
            return self._record_reply(reply, golden, options)
        if len(golden.answers) > 1:
            location += f", the closest of its {len(golden.answers)} answers"
        try:
            self._save_for_review(reply, golden, verdict, options)
        except SemdiffError as error:
            note = f"{location}\nIt cannot be reviewed: {error}"
            return _create_mismatch("failed", verdict, note)
        remedy = "If the change is right, run `semdiff review`, or pytest with --semdiff-update."
        return _create_mismatch("pending", verdict, f"{location}\n{remedy}")

    def _record_reply(self, reply: Any, golden: Golden, options: Options) -> GoldenOutcome:
        """Write `golden` with `reply` as its only answer."""
        answer = create_answer(reply, options)
        updated_golden = replace(golden, answers=[answer.value], is_bare_json=answer.is_bare_json)
        # Detects a mistyped policy, or an empty reply under `consistent`, before writing.
        verdict = _compare_with_golden(updated_golden, reply, options)
        if not verdict.ok:
            note = (
                f"{self._relative_path} was not written, because this reply would fail against"
                " itself."
            )
            return _create_mismatch("failed", verdict, note)
        write_golden(self.path, updated_golden)
        delete_pending_change(self.root, self._relative_path)
        return GoldenOutcome("written", verdict)

    def _save_for_review(
        self, reply: Any, golden: Golden, verdict: Verdict, options: Options
    ) -> None:
        answer = create_answer(reply, options)
        change = PendingChange(
            test=options.redaction.redact_text(self.test_id),
            golden=self._relative_path,
            golden_sha256=golden.digest,
            redact_sha256=compute_redact_digest(self.path),
            policy=golden.policy,
            context=options.context,
            bare_json=answer.is_bare_json,
            actual=answer.value,
            differences=verdict.differences,
        )
        save_pending_change(self.root, change)

    def _resolve_options(self, golden: Golden) -> Options:
        return resolve_options(
            policy=golden.policy, settings=self.settings, **self.option_overrides
        )


def _compare_with_golden(golden: Golden, reply: Any, options: Options) -> Verdict:
    answers = list(map(parse_fenced_answer, golden.answers))
    has_fenced_answer = any(map(operator.is_not, answers, golden.answers, strict=True))
    options = replace(options, expects_bare_json=golden.is_bare_json and not has_fenced_answer)
    return compare_with_any(answers, reply, options)


def _create_mismatch(status: GoldenStatus, verdict: Verdict, note: str) -> GoldenOutcome:
    error = SemanticMismatch(verdict)
    error.add_note(f"\n{escape_unprintable(note)}")
    return GoldenOutcome(status, verdict, error)
