"""Computes and marks the word-level differences between two texts."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

# Chinese and Japanese have no spaces, so each of their characters is a token.
_TOKEN_PATTERN = re.compile(r"\d+(?:[.,:]\d+)+|[^\W\u2e80-\u9fff]+|[ \t]+|.", re.DOTALL)


class TextSpan(NamedTuple):
    text: str
    is_changed: bool


def diff_words(expected: str, actual: str) -> tuple[list[TextSpan], list[TextSpan]]:
    """Split `expected` and `actual` into changed and unchanged spans, by a word-level alignment."""
    from rapidfuzz.distance import Levenshtein

    expected_tokens = _TOKEN_PATTERN.findall(expected)
    actual_tokens = _TOKEN_PATTERN.findall(actual)
    # Whitespace tokens would all match each other, and misalign the words.
    expected_indices = [index for index, token in enumerate(expected_tokens) if token.strip()]
    actual_indices = [index for index, token in enumerate(actual_tokens) if token.strip()]
    edits = Levenshtein.editops(
        [expected_tokens[index] for index in expected_indices],
        [actual_tokens[index] for index in actual_indices],
    )
    removed_indices, added_indices = set(expected_indices), set(actual_indices)
    for block in edits.as_matching_blocks():
        removed_indices.difference_update(expected_indices[block.a : block.a + block.size])
        added_indices.difference_update(actual_indices[block.b : block.b + block.size])
    return (
        _build_spans(expected_tokens, removed_indices),
        _build_spans(actual_tokens, added_indices),
    )


def mark_changes(spans: Iterable[TextSpan], prefix: str, suffix: str) -> str:
    """Join `spans`, with each changed one between `prefix` and `suffix`."""
    return "".join(f"{prefix}{text}{suffix}" if is_changed else text for text, is_changed in spans)


def merge_spans(tokens: Iterable[str], changed_flags: Iterable[int]) -> list[TextSpan]:
    """Merge adjacent `tokens` that have the same value in `changed_flags` into one span."""
    groups = groupby(zip(tokens, changed_flags, strict=True), key=itemgetter(1))
    return [TextSpan("".join(token for token, _ in group), bool(flag)) for flag, group in groups]


def _build_spans(tokens: list[str], changed_indices: set[int]) -> list[TextSpan]:
    changed_flags = [index in changed_indices for index in range(len(tokens))]
    for index in range(1, len(tokens) - 1):
        if changed_flags[index - 1] and changed_flags[index + 1] and tokens[index][0] in " \t":
            changed_flags[index] = True
    return merge_spans(tokens, changed_flags)
