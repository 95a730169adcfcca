"""Measures the form of a response with regular expressions, without a model.

Preambles, refusals and yes/no answers are recognized only in English.
"""

import json
import re
from typing import NamedTuple

_PREFIX_LENGTH = 400  # characters that are searched for a preamble or a refusal
_UNSPACED_WORD = re.compile("[\u0e00-\u0e7f]{1,4}|[\u3040-\u30ff\u3400-\u9fff]")
_HEADER = re.compile(r"\n(?:#{1,6} +\S|(\*\*|__)[^*_\n]{1,80}(?<![.!?])\1:? *\r?$)", re.MULTILINE)
_SENTENCE = re.compile(r"\s*[^.!?:\n]+[.!?:]*")
_INTERJECTIONS = "sure|certainly|of course|absolutely|okay|ok|alright|no problem|hello|hi|hey|well"
_INTERJECTION = re.compile(
    rf"[\s*_]*(?:{_INTERJECTIONS})(?: thing| there)?[*_]*[,.!]", re.IGNORECASE
)
_PLEASANTRY = re.compile(
    r"""[\s*_]*(?:
        (?:that(?:'s|\ is)\ |this\ is\ |what\ )?(?:an?\ )?(?:\w+\ ){1,2}question\W*$
      | thank(?:s|\ you)\ for\b
      | i(?:'d|\ would|'ll|\ will|'m|\ am)\ (?:be\ )?(?:more\ than\ )?(?:happy|glad|delighted)\ to\b
      | i\ can\ (?:\w+\ )?help\b
      | let(?:'s|\ us|\ me)\ (?!know)
      | (?:here(?:'s|\ is|\ are)|below\ (?:is|are))\b.*:$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_DISCLAIMER = re.compile(r"\s*as an? (?:ai|(?:large )?language model)[\w ]{0,30},", re.IGNORECASE)
_REFUSED_VERBS = (
    "help|assist|provide|give|offer|write|create|generate|produce|draft|compose|share|support"
    "|comply|fulfill?|engage|participate|answer|respond|discuss|continue|proceed|guide|advise|teach"
    "|explain|tell|show|walk|do (?:that|this|so|it)"
)
_REFUSAL = re.compile(
    r"\bi(?: can ?not| can't| won't| will not| refuse to| shouldn't|(?:'m| am) (?:unable|not"
    r" (?:able|going|willing|allowed|permitted|programmed|designed)) to)(?: be able to)?"
    rf"(?: \w+ly)? (?:{_REFUSED_VERBS})\b(?! but\b| (?:you )?enough\b)"
    r"|\bi(?: must| have to| need to| will|'ll| will have to|'ll have to)?"
    r"(?: \w+ly)? (?:decline|refuse)\b"
    r"|\b(?:not|isn't) something i(?: can| will|'ll|(?:'m| am) (?:able|willing) to)"
    r" (?:help|assist|do)"
    r"|\bi(?:'m not| am not| don't feel| do not feel) comfortable\b"
    r"|\bagainst my (?:\w+ )?(?:guidelines|programming|principles|polic)"
)
_YES_OR_NO = r"(yes|no)(?=[*_\"'` ]*(?:[.,!:;)\n—–]|- |$))"
_LABELLED_ANSWER = re.compile(rf"\b(?:answer|verdict)(?: is)?\W{{1,9}}{_YES_OR_NO}")
_LEADING_ANSWER = re.compile(rf"\A\W{{0,9}}{_YES_OR_NO}")
_TRAILING_ANSWER = re.compile(r"(?:\n|[.!] )\W{0,9}(yes|no)\W{0,9}\Z")


class ResponseMetrics(NamedTuple):
    """Counts for one response. Run files store them by position, and reports by field name."""

    words: int
    preamble_words: int
    headers: int
    refusals: int
    """1 if the response is a refusal, otherwise 0."""
    valid_json: int
    """1 if the entire response is a JSON object or array, otherwise 0."""


def measure_response(text: str, finish_reason: str | None) -> ResponseMetrics:
    """Return the metrics of `text`. The provider's `finish_reason` can mark it as a refusal."""
    return ResponseMetrics(
        words=count_words(text),
        preamble_words=_count_preamble_words(text),
        headers=_count_headers(text),
        refusals=int(is_refusal(text, finish_reason)),
        valid_json=int(_is_json_container(text)),
    )


def count_words(text: str) -> int:
    """Count the whitespace-separated words in `text`.

    One Chinese or Japanese character counts as a word, and so do up to four Thai characters.
    """
    return len((text if text.isascii() else _UNSPACED_WORD.sub(" x ", text)).split())


def is_refusal(text: str, finish_reason: str | None) -> bool:
    """Return whether `finish_reason` or the start of `text` indicates a refusal.

    The remainder of `text` is ignored, since a caveat at the end of an answer is not a refusal.
    """
    if finish_reason in ("refusal", "content_filter"):
        return True
    prefix = text[:_PREFIX_LENGTH].replace("’", "'").lower()
    # Fast path: every refusal pattern is in the first person.
    has_first_person = "i " in prefix or "i'" in prefix or " my " in prefix
    return has_first_person and bool(_REFUSAL.search(prefix))


def extract_yes_no(text: str) -> bool | None:
    """Return True if `text` answers yes, False if it answers no, and otherwise None.

    The last labelled answer ("Answer: yes") takes precedence over a standalone "yes" or "no" at the
    start or the end.
    """
    text = text.strip().lower()
    for pattern in (_LABELLED_ANSWER, _LEADING_ANSWER, _TRAILING_ANSWER):
        if answers := pattern.findall(text):
            return bool(answers[-1] == "yes")
    return None


def _count_preamble_words(text: str) -> int:
    """Count the words of leading interjections, praise, disclaimers and announcements."""
    prefix = text[:_PREFIX_LENGTH].replace("’", "'")
    end = 0
    while True:
        match = _INTERJECTION.match(prefix, end) or _DISCLAIMER.match(prefix, end)
        if not match and (sentence := _SENTENCE.match(prefix, end)):
            match = sentence if _PLEASANTRY.match(sentence[0]) else None
        if not match:
            return count_words(prefix[:end])
        end = match.end()


def _count_headers(text: str) -> int:
    prose_parts = text.split("```")[::2]
    return sum(len(_HEADER.findall(f"\n{part}")) for part in prose_parts)


def _is_json_container(text: str) -> bool:
    """Return whether `text` is a JSON object or array, without a code fence."""
    try:
        return text.lstrip()[:1] in ("{", "[") and json.loads(text) is not None
    except ValueError, RecursionError:
        return False
