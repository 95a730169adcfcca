"""Selects pending changes, and applies a reviewer's choice to each."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.reviewed_pairs import REVIEWED_FILE, REVIEWED_KIND, ReviewedPairsFile
from semdiff.comparison.options import Options
from semdiff.comparison.policy import parse_policy
from semdiff.errors import SemdiffError
from semdiff.goldens.answers import normalize_reply, to_stored_value
from semdiff.goldens.file import Golden, read_golden, write_golden
from semdiff.goldens.pending import (
    PENDING_DIRECTORY_NAME,
    PendingChange,
    compute_redact_digest,
    delete_pending_change,
    read_pending_changes,
)
from semdiff.io.files import find_upwards
from semdiff.redaction import create_redaction
from semdiff.settings import Settings, load_settings


class ReviewChoice(StrEnum):
    """A reviewer's decision on a pending change. The value is its status in a report."""

    accept = "accepted"
    keep_both = "kept-both"
    same = "same-meaning"
    reject = "rejected"


class StaleChangeError(SemdiffError):
    """The golden or the `redact` setting was modified after the pending change was saved."""


@dataclass(frozen=True)
class Review:
    """The pending changes under review, and the files that the choices modify."""

    root: Path
    """The project directory, to which the golden paths are relative."""
    changes: list[PendingChange]
    pairs_file: ReviewedPairsFile

    def read_current_golden(self, change: PendingChange) -> Golden:
        """Read the golden that `change` failed against.

        Raises:
            StaleChangeError: If the golden is unreadable, or it or `redact` was modified since.
        """
        path = self.root / change.golden
        try:
            golden = read_golden(path)
        except SemdiffError as error:
            raise StaleChangeError(str(error)) from error
        if golden.digest != change.golden_sha256:
            if repr(change.actual) in map(repr, golden.answers):
                raise StaleChangeError("The golden already contains this answer.")
            raise StaleChangeError("The golden was edited after this failure.")
        if compute_redact_digest(path) != change.redact_sha256:
            raise StaleChangeError("The `redact` setting changed after this failure.")
        return golden

    def apply_choice(self, change: PendingChange, choice: ReviewChoice) -> None:
        """Update the golden and the pairs file as `choice` requires, and delete `change`.

        Rejecting a stale change only deletes it.

        Raises:
            StaleChangeError: If `change` is stale and `choice` is not `reject`.
        """
        try:
            # The file may have been edited while the reviewer was deciding.
            golden = self.read_current_golden(change)
        except StaleChangeError:
            if choice is not ReviewChoice.reject:
                raise
        else:
            path = self.root / change.golden
            settings = load_settings(path.parent)
            group = create_redaction(settings).redact_text(change.golden)
            self.pairs_file.add(_create_labelled_pairs(change, choice, group))
            if choice is not ReviewChoice.reject:
                write_golden(path, _revise_golden(golden, change, choice, settings))
        delete_pending_change(self.root, change.golden, if_equal_to=change)


def open_review(source: Path | None, selectors: Sequence[str], pairs_file: Path | None) -> Review:
    """Load the pending changes to review.

    Args:
        source: The directory to read, or None for the nearest `.semdiff/` in or above the
            working directory.
        selectors: Test names, test IDs, files or directories. If empty, all changes are selected.
        pairs_file: The file for the labelled pairs, or None for the default in the project root.

    Raises:
        SemdiffError: If `source` is not a directory or has no pending changes, a pending change is
            invalid, or a selector matches no change.
    """
    if source:
        changes = _read_artifact_changes(source)
        root = _find_project_root(source, changes)
    elif pending_directory := find_upwards(PENDING_DIRECTORY_NAME):
        changes = read_pending_changes(pending_directory)
        root = pending_directory.parent
    else:
        changes = []
        root = Path.cwd()
    if selectors:
        changes = _select_changes(changes, selectors)
    return Review(root, changes, ReviewedPairsFile(pairs_file or root / REVIEWED_FILE))


def _read_artifact_changes(source: Path) -> list[PendingChange]:
    if not source.is_dir():
        raise SemdiffError(f"--from {source} is not a directory. Extract a zip archive first.")
    changes = read_pending_changes(source)
    if not changes:
        raise SemdiffError(
            f"{source} contains no pending changes. Check that the artifact includes hidden files."
        )
    return changes


def _find_project_root(source: Path, changes: list[PendingChange]) -> Path:
    """Return the first directory that contains a golden of `changes`.

    The candidates are the working directory, which is also the default, its ancestors, and the
    parent of a `source` named `.semdiff`.
    """
    working_directory = Path.cwd()
    candidates = [working_directory, *working_directory.parents]
    if source.name == PENDING_DIRECTORY_NAME:
        candidates.append(source.absolute().parent)
    for directory in candidates:
        if any((directory / change.golden).exists() for change in changes):
            return directory
    return working_directory


def _select_changes(changes: list[PendingChange], selectors: Sequence[str]) -> list[PendingChange]:
    for selector in selectors:
        if not any(_is_selected(change, selector) for change in changes):
            raise SemdiffError(f"No pending change matches {selector}.")
    return [
        change
        for change in changes
        if any(_is_selected(change, selector) for selector in selectors)
    ]


def _is_selected(change: PendingChange, selector: str) -> bool:
    """Match complete components only, so that `test_refund` does not select `test_refund_late`."""
    variants = (selector, os.path.normpath(selector).replace(os.sep, "/"))
    pattern = rf"(^|/|::)({'|'.join(map(re.escape, variants))})($|/|::|\[)"
    return any(re.search(pattern, text) for text in (change.test, change.golden))


def _revise_golden(
    golden: Golden, change: PendingChange, choice: ReviewChoice, settings: Settings
) -> Golden:
    """Return `golden` with the answer and the policy of `change`."""
    rules = parse_policy(settings.policy if change.policy is None else change.policy)
    options = Options(rules, redaction=create_redaction(settings))
    # `accept` replaces all answers, because any that remained would let the previous meaning pass.
    retained_answers = [] if choice is ReviewChoice.accept else golden.answers
    bare_json_flags = [
        golden.is_bare_json for answer in retained_answers if isinstance(answer, dict | list)
    ]
    if isinstance(change.actual, dict | list):
        bare_json_flags.append(change.bare_json)
    answers = [
        to_stored_value(normalize_reply(answer), options)
        for answer in (*retained_answers, change.actual)
    ]
    unique_answers = list({repr(answer): answer for answer in answers}.values())
    return replace(
        golden,
        answers=unique_answers,
        policy=change.policy,
        is_bare_json=bool(bare_json_flags) and all(bare_json_flags),
    )


def _create_labelled_pairs(
    change: PendingChange, choice: ReviewChoice, group: str
) -> list[LabelledPair]:
    """Return the calibration pairs that `choice` implies for the texts of `change`."""
    # `accept` and `keep_both` imply no label, because two valid answers can differ in meaning.
    if choice not in (ReviewChoice.same, ReviewChoice.reject):
        return []
    text_pairs = dict.fromkeys(
        difference.texts
        for difference in change.differences
        # A looser mode accepts added or omitted claims, so only `equivalent` supports `same`.
        if difference.texts and (choice is ReviewChoice.reject or difference.mode == "equivalent")
    )
    return [
        LabelledPair(
            expected=expected,
            actual=actual,
            label="same" if choice is ReviewChoice.same else "different",
            context=change.context,
            kind=REVIEWED_KIND,
            group=group,
        )
        for expected, actual in text_pairs
        if expected.strip() and actual.strip()
    ]
