"""Separates the reasoning that a model writes before its answer, such as `<think>…</think>`."""

import re
from typing import NamedTuple

_NAMES = "think|thinking|thought|reasoning|seed:think"
TAG_PATTERN = rf"(?ai:(</?(?:{_NAMES})>|\[/?think\]))"
"""Matches any opening or closing tag, as its only group."""

# These are compiled on first use, since most texts have no tag.
_OPENING_TAG = rf"[\s\ufeff]*+(?ai:(<(?:{_NAMES})>|\[think\]))"
_BLANK_LINES = r"\s*\Z|\s*\n|\s*"  # the indentation of a new line belongs to the answer
# The tags that chat templates open at the end of the prompt.
_UNPAIRED_TAG = r"(?ai)</(think|thought)>"
_REASONING_END = r"(?:^|[.!?…。！？] ?|[A-Za-z0-9)\]>\"”`])\Z"
_SENTENCE_CONTINUATION = r" +[a-z]|[.,;:)\]'”]"
_DATA_START = r"""[\s\ufeff]*+(?:\{|\[\s*[\[{"'])"""
_FENCE = r"(?m)^[ \t>]*+(`{3,}+|~{3,}+)"


class SplitReply(NamedTuple):
    """The two parts of a reply, whose concatenation is its text."""

    reasoning: str
    """The leading blocks with their tags and the adjacent whitespace, or "" if there is none."""
    answer: str

    @property
    def is_reasoning_only(self) -> bool:
        return bool(self.reasoning) and not self.answer


def split_reasoning(text: str) -> SplitReply:
    """Split `text` after its leading reasoning blocks, in linear time.

    An unclosed block extends to the end of `text`. Do not split an answer again: a closing tag in
    it is content, but could then be taken for the end of a block.
    """
    if "<" not in text and "[" not in text:
        return SplitReply("", text)
    end = _find_unpaired_tag_end(text)
    while opening := re.compile(_OPENING_TAG).match(text, end):
        tag = re.escape(f"{opening[1][0]}/{opening[1][1:]}".lower())
        # Reasoning may mention its own closing tag in a code span.
        pattern = re.compile(rf"(?ai){tag}(?!(?<=`{tag})`(?!`))")
        closing = pattern.search(text, opening.end())
        end = closing.end() if closing else len(text)
    if end and (blank_lines := re.compile(_BLANK_LINES).match(text, end)):
        return SplitReply(text[: blank_lines.end()], text[blank_lines.end() :])
    return SplitReply("", text)


def _find_unpaired_tag_end(text: str) -> int:
    """Return the end offset of a block whose opening tag was part of the prompt, or else 0.

    A doubtful tag is content, because a block would hide all changes in the text before it.
    """
    tag = re.search(_UNPAIRED_TAG, text) if "</" in text else None
    if tag is None:
        return 0
    prefix = text[: tag.start()]
    line = prefix.rpartition("\n")[2]
    is_mentioned = (
        not re.search(_REASONING_END, line)
        or re.match(_SENTENCE_CONTINUATION, text[tag.end() :])
        or re.fullmatch(r" *\d+\. ", line)  # a list item
        or prefix.rstrip().endswith(":")
    )
    is_paired = f"<{tag[1].lower()}" in prefix.lower() or re.search(TAG_PATTERN, prefix)
    is_quoted = re.match(_DATA_START, prefix) or _has_open_quote(line) or _has_open_fence(prefix)
    return 0 if is_mentioned or is_paired or is_quoted else tag.end()


def _has_open_quote(line: str) -> bool:
    """Return whether `line` ends within a code span or a double-quoted string."""
    line = re.sub(r"\\.", "", line)
    return any(len(re.findall(delimiter, line)) % 2 for delimiter in ("`+", '["“”]'))


def _has_open_fence(text: str) -> bool:
    open_fence = ""
    for fence in re.findall(_FENCE, text):
        if not open_fence:
            open_fence = fence
        elif fence.startswith(open_fence):
            open_fence = ""
    return bool(open_fence)
