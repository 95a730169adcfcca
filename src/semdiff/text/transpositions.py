"""Detects two phrases that are transposed in an English sentence."""

import re
from itertools import combinations
from typing import NamedTuple

_TOKEN = re.compile(r"(?!(?:an?|the)\b)\b\w+|[,;/&+=]")
# Operand order is irrelevant for these tokens: "tea, milk and sugar", "Paris is the capital".
_SYMMETRIC_CONNECTIVE = re.compile(
    r"[,;/&+=]|and|n?or|but|as|is|are|was|were|equals|with|plus|times|versus|vs|beside|near"
)
_START_TOKEN, _END_TOKEN = "<", ">"


class _Span(NamedTuple):
    """A token sequence that both sentences contain, with its exclusive end indices."""

    expected_start: int
    expected_end: int
    actual_start: int
    actual_end: int


def find_transposed_phrases(expected: str, actual: str) -> tuple[str, str] | None:
    """Return two phrases that exchanged positions while their adjacent words did not, or None.

    For "from Bern to Graz today" and "from Graz to Bern today", the result is ("bern", "graz").
    """
    expected_tokens, actual_tokens = (
        [_START_TOKEN, *_TOKEN.findall(text.lower()), _END_TOKEN] for text in (expected, actual)
    )

    def has_same_neighbors(span: _Span, replacement: _Span) -> bool:
        return (
            expected_tokens[span.expected_start - 1] == actual_tokens[replacement.actual_start - 1]
            and expected_tokens[span.expected_end] == actual_tokens[replacement.actual_end]
        )

    for first, second in combinations(_find_common_spans(expected_tokens, actual_tokens), 2):
        gap = expected_tokens[first.expected_end : second.expected_start]
        if not gap or second.actual_end >= first.actual_start:
            continue
        is_symmetric = all(map(_SYMMETRIC_CONNECTIVE.fullmatch, (gap[0], gap[-1])))
        # The NLI model detects a reversed sentence, and tells "Ann met Bo" from "Ann paid Bo".
        is_entire_sentence = (
            first.expected_start == 1 and expected_tokens[second.expected_end] == _END_TOKEN
        )
        if is_symmetric or is_entire_sentence:
            continue
        if has_same_neighbors(first, second) and has_same_neighbors(second, first):
            return (
                " ".join(expected_tokens[first.expected_start : first.expected_end]),
                " ".join(expected_tokens[second.expected_start : second.expected_end]),
            )
    return None


def _find_common_spans(expected_tokens: list[str], actual_tokens: list[str]) -> list[_Span]:
    """Return the longest common span around each token that occurs once in both lists, in order."""
    spans = set()
    for index, token in enumerate(expected_tokens[1:-1], 1):
        is_unique = expected_tokens.count(token) == actual_tokens.count(token) == 1
        if not is_unique or _SYMMETRIC_CONNECTIVE.fullmatch(token):
            continue
        shift = actual_tokens.index(token) - index
        start, end = index, index + 1
        while expected_tokens[start - 1] == actual_tokens[start - 1 + shift] != _START_TOKEN:
            start -= 1
        while expected_tokens[end] == actual_tokens[end + shift] != _END_TOKEN:
            end += 1
        while _SYMMETRIC_CONNECTIVE.fullmatch(expected_tokens[start]):
            start += 1
        while _SYMMETRIC_CONNECTIVE.fullmatch(expected_tokens[end - 1]):
            end -= 1
        spans.add(_Span(start, end, start + shift, end + shift))
    return sorted(spans, key=lambda span: (span.expected_start, span.actual_start, span.actual_end))
