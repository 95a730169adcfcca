"""Escapes text from a user or a model, so that it is safe to print."""

import re

# Control characters, bidirectional overrides, surrogates and noncharacters. A terminal interprets
# or rejects them, and XML does not allow them.
_UNPRINTABLE_PATTERN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    r"|\r(?!\n)"
)
_TAB_OR_LINE_BREAK_PATTERN = re.compile(r"[\t\r\n\u2028\u2029]")


def escape_unprintable(text: str) -> str:
    """Return `text` with unprintable characters as backslash escapes. Keep tabs and line breaks."""
    return _UNPRINTABLE_PATTERN.sub(_escape_match, text)


def escape_line(text: str) -> str:
    """Return `text` with tabs and line breaks escaped too, for a name or a one-line heading."""
    return _TAB_OR_LINE_BREAK_PATTERN.sub(_escape_match, escape_unprintable(text))


def _escape_match(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1]
