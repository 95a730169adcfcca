"""Distinguishes decorative emoji from those that are a value, such as a status or a rating."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from semdiff.text.markdown import Block

# Emoji that are one of several alternatives, by Unicode name. A status is a value anywhere, and a
# pictogram unless it is next to a complete sentence or starts a heading.
_STATUS_NAME = re.compile(
    r"CHECK|CROSS MARK|MULTIPLICATION|BALLOT|THUMBS|(?:BLACK|WHITE) STAR|TRIANGLE|TREND|DIGIT"
    r"|(?:LARGE|MEDIUM|SMALL)(?: \w+)? (?:CIRCLE|SQUARE)|PLACE MEDAL|(?:PLUS|MINUS) SIGN"
)
_PICTOGRAM_NAME = re.compile(
    r"WARNING|NO ENTRY|HOURGLASS|ARROW|LOCK$|REGIONAL INDICATOR|CLOUD|SUN WITH RAYS|SNOWFLAKE"
    r"|SUIT|CHESS"
)
_FACE_NAME = re.compile(r"\bFACE\b")
_APPROVAL_NAME = re.compile("CHECK|THUMBS UP")
_CANDIDATE = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]")
_EMOJI_RUN = r"(?:(?=[\p{Emoji_Presentation}★☆✓✗✘☐☒]|(?![©®™])\p{Extended_Pictographic})\X)+"
_VALUE_PREFIX = re.compile(r"(?:[:：=]|\b(?:is|are|was|were|the|an?))\s?\Z")
_CLAUSE_END = re.compile(r"\w \w+ \w{4,} \Z")
_SENTENCE_START = re.compile(r" [A-Z][a-z']* [a-z]+ \w")
_SENTENCE_MARK = re.compile(r"[.!?。！？](?!\S)")


class EmojiRun(NamedTuple):
    """Adjacent emoji."""

    text: str
    start: int
    end: int
    is_value: bool
    """True if another emoji in this position would change the meaning."""


def find_emoji(text: str) -> Iterator[EmojiRun]:
    if not _CANDIDATE.search(text):
        return
    import regex  # only for texts that may have an emoji

    for match in regex.finditer(_EMOJI_RUN, text):
        start, end = match.span()
        prefix, suffix = text[max(0, start - 8) : start], text[end : end + 2].lstrip()
        is_rating = match[0].count(match[0][0]) > 1 and (
            match[0][0] == "⭐" or (bool(suffix) and not _ends_sentence(prefix))
        )
        is_subject = not prefix and (
            not suffix
            or suffix[0].islower()
            or suffix[0] in ":="
            or _has_name(match[0], _FACE_NAME)
        )
        is_predicate = _VALUE_PREFIX.search(prefix) and not (
            prefix.endswith(": ") and suffix[:1].isupper()
        )
        is_value = bool(is_rating or is_subject or is_predicate) or any(
            _has_name(match[0], pattern) for pattern in (_STATUS_NAME, _PICTOGRAM_NAME)
        )
        yield EmojiRun(match[0], start, end, is_value)


def remove_decorations(text: str, block: Block, preceding_text: str) -> tuple[str, list[str]]:
    """Return `text` without the emoji that decorate a sentence, and those emoji.

    Args:
        text: The normalized text of `block`.
        block: A block that is not code.
        preceding_text: The claim before it, or "".
    """
    parts: list[str] = []
    decorations: list[str] = []
    offset = previous_end = backtick_count = 0
    for run in find_emoji(text):
        backtick_count += text.count("`", previous_end, run.start)
        previous_end = run.end
        # In "Your seat is booked 🎉 Have a nice trip!", the emoji is the full stop.
        is_stop = (
            not run.is_value
            and _CLAUSE_END.search(text, max(0, run.start - 60), run.start)
            and _SENTENCE_START.match(text, run.end)
        )
        prefix = text[max(offset, run.start - 8) : run.start].rstrip()
        if run.text == text:
            is_decoration = _is_closing_line(run, block, preceding_text)
        else:
            is_decoration = _is_decoration(run, text, block, prefix, is_chained=offset > 0)
        if (is_decoration or is_stop) and backtick_count % 2 == 0:
            parts.append(text[offset : run.start].strip() + ("." if is_stop else ""))
            decorations.append(run.text)
            offset = run.end
    return " ".join(filter(None, [*parts, text[offset:].strip()])), decorations


def _is_closing_line(run: EmojiRun, block: Block, preceding_text: str) -> bool:
    """Return whether a block that is only `run` follows a statement, and is not a status."""
    return preceding_text.endswith((".", "!")) and not (block.is_item or _is_status(run))


def _is_decoration(
    run: EmojiRun, text: str, block: Block, prefix: str, *, is_chained: bool
) -> bool:
    """`prefix` precedes `run`, back to the last decoration. `is_chained` says that there is one."""
    suffix = text[run.end : run.end + 2].lstrip()
    if _is_status(run):  # "Your table is booked. ✅" repeats the sentence
        is_final = prefix.endswith((".", "!")) and not (suffix or block.is_item)
        return is_final and len(run.text) <= 2 and _has_name(run.text, _APPROVAL_NAME)
    if prefix:
        is_after_label = prefix.endswith(":") and not run.is_value
        return is_after_label or _ends_sentence(prefix)
    if is_chained or not run.is_value:
        return is_chained or suffix[:1].isalpha()
    is_sentence = block.role == "heading" or _SENTENCE_MARK.search(text, run.end, run.end + 500)
    return bool(is_sentence) and suffix[:1].isupper() and run.text.count(run.text[0]) == 1


def _is_status(run: EmojiRun) -> bool:
    return _has_name(run.text, _STATUS_NAME) or run.text.count("⭐") > 1


def _ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_MARK.fullmatch(text.rstrip()[-1:]))


def _has_name(emoji: str, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(unicodedata.name(character, "")) for character in emoji)
