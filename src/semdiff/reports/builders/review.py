"""Formats the output of `semdiff review`: each pending change, and the final summary."""

from collections import Counter
from functools import partial

from semdiff.escaping import escape_unprintable
from semdiff.explanation import build_difference_lines
from semdiff.goldens.pending import PendingChange
from semdiff.goldens.review import Review
from semdiff.reports.model import Report
from semdiff.reports.renderers.highlights import diff_words, mark_changes
from semdiff.reports.renderers.terminal import render_lines

_ANSI_REVERSE_VIDEO = "\x1b[7m", "\x1b[27m"


def format_change_heading(change: PendingChange, number: int, change_count: int) -> str:
    return escape_unprintable(f"[{number}/{change_count}] {change.test}\ngolden {change.golden}")


def format_change_details(change: PendingChange, answer_count: int, *, use_color: bool) -> str:
    """Return the question and the differences of `change`, with the changed words marked.

    Args:
        change: The pending change.
        answer_count: The number of accepted answers in its golden.
        use_color: Whether to use ANSI codes. If false, brackets mark the changed words.
    """
    lines = [f"question: {escape_unprintable(change.context)}"] if change.context else []
    if answer_count > 1:
        lines.append(f"This is the closest of {answer_count} answers. Accept replaces them all.")
    highlight = partial(_highlight_words, use_color=use_color)
    difference_lines = build_difference_lines(change.differences, highlight)
    return "\n".join([*lines, "", render_lines(difference_lines, use_color=use_color), ""])


def format_review_summary(report: Report, review: Review, *, is_read_only: bool) -> str:
    """Return the number of changes with each outcome, and the next steps.

    Args:
        report: One item for each change of `review`.
        review: The finished review.
        is_read_only: Whether neither a flag nor a terminal was available to make a choice.
    """
    counts = Counter("left" if item.exit_code else item.status for item in report.items)
    totals = ", ".join(f"{count} {status.replace('-', ' ')}" for status, count in counts.items())
    lines = [totals or "No changes are pending"]
    if pair_count := review.pairs_file.added_count:
        noun = "pair" if pair_count == 1 else "pairs"
        lines.append(
            f"Added {pair_count} labelled {noun} to {review.pairs_file.path}."
            " Commit that file, and run `semdiff calibrate`"
        )
    if counts["left"] and is_read_only:
        lines.append("To decide, use a terminal, or --accept, --keep-both, --same or --reject")
    return "".join(f"{escape_unprintable(line)}.\n" for line in lines)


def _highlight_words(expected: str, actual: str, *, use_color: bool) -> tuple[str, str]:
    expected_spans, actual_spans = diff_words(expected, actual)
    if use_color:
        return (
            mark_changes(expected_spans, *_ANSI_REVERSE_VIDEO),
            mark_changes(actual_spans, *_ANSI_REVERSE_VIDEO),
        )
    return mark_changes(expected_spans, "[-", "-]"), mark_changes(actual_spans, "{+", "+}")
