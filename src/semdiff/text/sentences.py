"""Splits text into sentences, and long sentences into model-sized chunks."""

import re
import zlib
from collections.abc import Callable, Iterator

import sentencex

MAX_CLAIM_TOKENS = 120
_MAX_CHUNK_TOKENS = 40
_MAX_UNPUNCTUATED_CHUNK_TOKENS = 20  # without punctuation, models miss a changed word more often

_APPROXIMATE_TOKEN = re.compile(r"[A-Za-zÀ-ɏ]{1,5}|[Ͱ-ԯ]{1,3}|\S")
_ABBREVIATION = re.compile(r"(?:\.\w|\d ?\w{1,4})\. \Z")
# sentencex reads these words as abbreviations.
_MISSED_BOUNDARY = re.compile(r"(?:(?<=\bMay\. )|(?<=\b[Nn]o\. ))(?=[A-Z][a-z ])")
_NOTATION_MARK = re.compile(r"(?:(?:[\d)]|\b[a-z])!| \.\.?) ?\Z")  # a factorial or a directory
_SENTENCE_END = re.compile(r"[^\W\d]{4}[.!?] |。")
_CLAUSE_END = re.compile(r"[;,:—] |[；，、]")
_SPACE = re.compile(" ")
_TRAILING_WORDS = re.compile(r"(?<= )(?:\S+ ){1,4}\Z")
_MAX_SPLITTER_LENGTH = 5000  # characters; sentencex takes quadratic time on some texts


def estimate_token_count(text: str) -> int:
    """Estimate the token count of `text` without loading a tokenizer. It tends to overestimate."""
    return len(_APPROXIMATE_TOKEN.findall(text))


def split_sentences(text: str, language: str) -> list[str]:
    """Return the non-empty sentences of `text`, without surrounding whitespace."""
    sentences: list[str] = []
    parts = [
        part
        for passage in _MISSED_BOUNDARY.split(text)
        for part in _split_recursively(passage, lambda part: len(part) <= _MAX_SPLITTER_LENGTH)
    ]
    for segment in (segment for part in parts for segment in sentencex.segment(language, part)):
        # A period in code or after an abbreviation ("e.g. five") does not end a sentence.
        previous = sentences[-1] if sentences else ""
        is_in_code = previous.count("`") % 2 == 1 and "`" in segment
        is_after_abbreviation = segment[:1].islower() and _ABBREVIATION.search(previous[-12:])
        is_in_notation = not segment[:1].isupper() and _NOTATION_MARK.search(previous[-4:])
        if (is_in_code or is_after_abbreviation or is_in_notation) and len(
            previous
        ) < _MAX_SPLITTER_LENGTH:
            sentences[-1] += segment
        else:
            sentences.append(segment)
    return [stripped for sentence in sentences if (stripped := sentence.strip())]


def split_into_chunks(sentence: str) -> list[str]:
    """Split `sentence` if it exceeds `MAX_CLAIM_TOKENS`, or else return it as the only chunk.

    Chunks overlap, so that a split does not separate a "not" from the words that it negates.
    """
    if len(sentence) <= MAX_CLAIM_TOKENS or estimate_token_count(sentence) <= MAX_CLAIM_TOKENS:
        return [sentence]
    chunks = list(_split_recursively(sentence, _is_within_chunk_limit))
    overlaps = ["", *map(_get_overlap, chunks[:-1])]
    return [(overlap + chunk).strip() for overlap, chunk in zip(overlaps, chunks, strict=True)]


def _get_overlap(chunk: str) -> str:
    """Return the suffix of `chunk` that is repeated at the start of the next chunk."""
    if chunk.endswith((". ", "! ", "? ", "。")):  # parentheses may contain complete sentences
        return ""
    return match[0] if (match := _TRAILING_WORDS.search(chunk[-60:])) else chunk[-8:]


def _is_within_chunk_limit(text: str) -> bool:
    max_tokens = _MAX_CHUNK_TOKENS if _CLAUSE_END.search(text) else _MAX_UNPUNCTUATED_CHUNK_TOKENS
    return len(text) < 10 * max_tokens and estimate_token_count(text) <= max_tokens


def _split_recursively(text: str, is_within_limit: Callable[[str], bool]) -> Iterator[str]:
    """Bisect `text` until every part satisfies `is_within_limit`."""
    if is_within_limit(text):
        yield text
    else:
        index = _find_split_index(text)
        yield from _split_recursively(text[:index], is_within_limit)
        yield from _split_recursively(text[index:], is_within_limit)


def _find_split_index(text: str) -> int:
    """Return an index in the middle half of `text`: after a sentence, else a clause, else a word.

    A hash of the surrounding characters selects the index, so that an edit moves few splits.
    """

    def hash_context(index: int) -> int:
        return zlib.crc32(text[max(0, index - 8) : index + 8].encode())

    start, end = len(text) // 4, 3 * len(text) // 4
    for pattern in (_SENTENCE_END, _CLAUSE_END, _SPACE):
        if indices := [match.end() for match in pattern.finditer(text, start, end)]:
            return min(indices, key=hash_context)
    return len(text) // 2
