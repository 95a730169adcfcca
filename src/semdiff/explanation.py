"""Formats the failure message, and the parts of it that each report format lays out itself."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from semdiff.decisions import ABSENT, CheckFailure, Difference, TurnDifference, get_severity
from semdiff.escaping import escape_line, escape_unprintable

_MAX_QUESTION_LENGTH = 200

Style = Literal["plain", "title", "heading", "removed", "added"]
Highlighter = Callable[[str, str], tuple[str, str]]
"""Takes the formatted expected and actual sides, and returns them with their changes marked."""


class StyledLine(NamedTuple):
    """Escaped text and its style. Only `plain` text may contain line breaks."""

    text: str
    style: Style = "plain"


def join_lines(lines: Iterable[StyledLine]) -> str:
    """Return the text of `lines` without styles."""
    return "\n".join(line.text for line in lines)


def join_blocks(blocks: Iterable[Iterable[StyledLine]]) -> list[StyledLine]:
    """Return the lines of `blocks`, with an empty line between adjacent blocks."""
    return [line for block in blocks for line in (StyledLine(""), *block)][1:]


def format_differences(differences: Sequence[Difference]) -> str:
    """Return the failure message for `differences` as plain text."""
    return join_lines(build_difference_lines(differences))


def build_difference_lines(
    differences: Sequence[Difference], highlight: Highlighter | None = None
) -> list[StyledLine]:
    """Return the failure message for `differences` as styled lines.

    Args:
        differences: The differences, in display order.
        highlight: Applied to the sides of each difference whose values have the same type.
    """
    blocks = []
    previous_question = ""
    for field_differences in group_by_field(differences):
        for difference in field_differences:
            question = format_question(difference)
            new_question = "" if question == previous_question else question
            blocks.append(_build_difference_block(difference, new_question, highlight))
            previous_question = question
        # A conversation has many answers, and the turn number locates each one in its file.
        if not isinstance(field_differences[0], TurnDifference):
            full_texts = format_full_texts(field_differences[0])
            blocks[-1] += [StyledLine(f"  {text}") for text in full_texts]
    return join_blocks(blocks)


def group_by_field(differences: Sequence[Difference]) -> list[list[Difference]]:
    """Group adjacent differences of the same field, so that its full texts are printed once."""
    groups = groupby(differences, lambda difference: (difference.place, difference.texts))
    return [list(group) for _, group in groups]


def format_sides(difference: Difference) -> dict[str, str]:
    """Return the expected value under the key "-" and the actual one under "+", unless absent."""
    needs_ascii = _are_confusable_strings(difference.expected, difference.actual)
    format_value = json.dumps if needs_ascii else _format_value
    is_prose = difference.texts or isinstance(difference, CheckFailure)
    return {
        sign: escape_unprintable(
            value if is_prose and isinstance(value, str) else format_value(value)
        )
        for sign, value in (("-", difference.expected), ("+", difference.actual))
        if value is not ABSENT
    }


def build_diff_lines(sides: dict[str, str], indent: str = "") -> list[StyledLine]:
    """Return each line of `sides`, a result of `format_sides`, after `indent` and its sign."""
    return [
        StyledLine(f"{indent}{sign} {line}", "removed" if sign == "-" else "added")
        for sign, text in sides.items()
        for line in text.split("\n")
    ]


def format_evidence(difference: Difference) -> list[str]:
    """Return the lines with the layer, score, threshold, scorer and note of `difference`."""
    if difference.layer == "check":
        lines = []
    elif difference.scorer is None or difference.score is None or difference.threshold is None:
        lines = [f"layer {difference.layer} · exact, no model scored this"]
    else:
        lines = [
            f"layer {difference.layer} · score {difference.score:.3f}"
            f" · threshold {difference.threshold:g}",
            f"scorer {difference.scorer}",
        ]
    return [escape_unprintable(line) for line in (*lines, difference.note) if line]


def format_question(difference: Difference) -> str:
    """Return the user's question as one truncated line, or "". It only serves to locate a turn."""
    question = " ".join((getattr(difference, "question", None) or "").split())
    if len(question) > _MAX_QUESTION_LENGTH:
        question = f"{question[:_MAX_QUESTION_LENGTH]}…"
    return escape_unprintable(question)


def format_full_texts(difference: Difference) -> list[str]:
    """Return the labelled expected and actual texts of a prose field, or [] for another field.

    Continuation lines are not indented, so that each text can be copied or searched for verbatim.
    """
    if not difference.texts:
        return []
    return [
        escape_unprintable(f"{label} {text if text.strip() else _format_value(text)}")
        for label, text in zip(("expected:", "actual:  "), difference.texts, strict=True)
    ]


def _build_difference_block(
    difference: Difference, question: str, highlight: Highlighter | None
) -> list[StyledLine]:
    sides = format_sides(difference)
    if highlight and type(difference.expected) is type(difference.actual):
        sides["-"], sides["+"] = highlight(sides["-"], sides["+"])
    heading = escape_line(f"{difference.place}: {difference.reason}")
    lines = [StyledLine(heading, "plain" if get_severity(difference) == "low" else "heading")]
    if question:
        lines.append(StyledLine(f"  user: {question}"))
    lines += build_diff_lines(sides, indent="  ")
    return lines + [StyledLine(f"  {line}") for line in format_evidence(difference)]


def _are_confusable_strings(*values: Any) -> bool:
    """Return whether `values` are strings that print alike, as a space and a no-break space do."""
    if not all(isinstance(value, str) for value in values):
        return False
    normalized_texts = (unicodedata.normalize("NFKC", value) for value in values)
    return len({"".join(filter(str.isprintable, text)) for text in normalized_texts}) == 1


def _format_value(value: Any) -> str:
    """Return JSON-like text for display only: a matcher or a date is formatted with `str`."""
    if isinstance(value, dict):
        entries = [f"{_format_value(key)}: {_format_value(item)}" for key, item in value.items()]
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join([_format_value(item) for item in value]) + "]"
    if value is None or isinstance(value, str | int | float):
        return json.dumps(value, ensure_ascii=False)
    return str(value)
