"""The dialog of `semdiff review`: prints each change, and applies the reviewer's choice."""

import sys

import typer

from semdiff.cli import output
from semdiff.escaping import escape_unprintable
from semdiff.goldens.pending import PendingChange
from semdiff.goldens.review import Review, ReviewChoice, StaleChangeError
from semdiff.outcome import ReportItem
from semdiff.reports.builders.review import format_change_details, format_change_heading
from semdiff.reports.model import Report
from semdiff.verdict import Verdict

_CHOICE_LABELS = {
    ReviewChoice.accept: "[a]ccept",
    ReviewChoice.keep_both: "keep [b]oth",
    ReviewChoice.same: "same [m]eaning",
    ReviewChoice.reject: "[r]eject",
}
_CHOICE_BY_INPUT = {
    **dict.fromkeys(("a", "accept"), ReviewChoice.accept),
    **dict.fromkeys(("b", "both", "keep both"), ReviewChoice.keep_both),
    **dict.fromkeys(("m", "same", "same meaning"), ReviewChoice.same),
    **dict.fromkeys(("r", "reject"), ReviewChoice.reject),
}
_SKIP_INPUTS = ("s", "skip", "")
_QUIT_INPUTS = ("q", "quit")


class ReviewDialog:
    """Applies `preset_choice` to every change, or prompts for each one if there is a terminal."""

    def __init__(
        self, review: Review, preset_choice: ReviewChoice | None, *, use_stderr: bool
    ) -> None:
        self._review = review
        self._preset_choice = preset_choice
        self._use_stderr = use_stderr
        self._is_interactive = bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
        self._has_quit = False

    @property
    def is_read_only(self) -> bool:
        return not (self._preset_choice or self._is_interactive)

    def process_changes(self) -> Report:
        """Return a report in which the status of each change is its choice, or `regressed`."""
        items = []
        for number, change in enumerate(self._review.changes, 1):
            choice = None if self._has_quit else self._process_change(change, number)
            items.append(
                ReportItem(change.golden, choice or "regressed", Verdict(change.differences))
            )
        return Report("review", items)

    def _process_change(self, change: PendingChange, number: int) -> ReviewChoice | None:
        """Return the choice that was applied to `change`, or None if it is still pending."""
        self._print_text(format_change_heading(change, number, len(self._review.changes)))
        try:
            answer_count = len(self._review.read_current_golden(change).answers)
        except StaleChangeError as error:
            self._print_stale_error(error)
            choice = self._preset_choice or self._prompt_for_choice(ReviewChoice.reject)
            if choice is not ReviewChoice.reject:
                return None
        else:
            use_color = output.is_color_enabled()
            self._print_text(format_change_details(change, answer_count, use_color=use_color))
            choice = self._preset_choice or self._prompt_for_choice(*_CHOICE_LABELS)
        if choice:
            try:
                self._review.apply_choice(change, choice)
            except StaleChangeError as error:
                self._print_stale_error(error)
                return None
        return choice

    def _prompt_for_choice(self, *choices: ReviewChoice) -> ReviewChoice | None:
        """Return one of `choices`, or None on skip, on quit, and without a terminal."""
        labels = ", ".join(_CHOICE_LABELS[choice] for choice in choices)
        while self._is_interactive:
            try:
                response = input(f"{labels}, [s]kip or [q]uit? ").strip().lower()
            except EOFError, KeyboardInterrupt:
                response = "quit"
            choice = _CHOICE_BY_INPUT.get(response)
            self._has_quit = response in _QUIT_INPUTS
            if choice in choices or response in _SKIP_INPUTS or self._has_quit:
                self._print_text("")
                return choice
        return None

    def _print_stale_error(self, error: StaleChangeError) -> None:
        message = f"Not applied: {error} Run the test again, or reject this change.\n"
        self._print_text(escape_unprintable(message))

    def _print_text(self, text: str) -> None:
        typer.echo(text, err=self._use_stderr)
