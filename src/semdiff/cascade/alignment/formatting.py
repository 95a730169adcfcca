"""Formats claims as the running text that an NLI model reads."""

import re
import unicodedata
from collections.abc import Hashable, Sequence

from semdiff.text.claims import Claim
from semdiff.text.entities.entity import Entity, find_shared_spelling
from semdiff.text.language import ENGLISH
from semdiff.text.sentences import (
    MAX_CLAIM_TOKENS,
    estimate_token_count,
    split_into_chunks,
    split_sentences,
)

_FINAL_PUNCTUATION = re.compile(r"[.!?:,;。！？：，、；]\W?\Z")
_SUPERSCRIPT = re.compile(r"(?<=\d)[⁻⁰¹²³⁴-⁹]+")
_SUPERSCRIPT_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_SYMBOL_WORDS: dict[Hashable, str] = {
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
    "[x]": "(yes)",
    "[ ]": "(no)",
    "✗": "(no)",
}


def format_claim(claim: Claim, language: str, reference_entities: Sequence[Entity] = ()) -> str:
    """Return the text of `claim`, with each entity written as its equal in `reference_entities`."""
    text = claim.text
    for entity in reversed(claim.explicit_entities):
        replacement = find_shared_spelling(entity, reference_entities)
        if entity.kind == "symbol" and language == ENGLISH:
            replacement = _describe_symbol(entity, claim) or replacement
        text = text[: entity.start] + replacement + text[entity.end :]
    # The tokenizers read 10² as 102.
    return _SUPERSCRIPT.sub(lambda match: "^" + match[0].translate(_SUPERSCRIPT_DIGITS), text)


def _describe_symbol(symbol: Entity, claim: Claim) -> str | None:
    """Return the words for a symbol that the tokenizers lack."""
    value = str(symbol.value)
    if value in _SYMBOL_WORDS:
        return _SYMBOL_WORDS[value]
    if value.startswith("★") and len(symbol.text) > 1:
        return f"{value.count('★')} stars"
    is_emoji = unicodedata.category(value[0]) == "So"
    if is_emoji and (symbol.text == claim.text or claim.text[: symbol.start].endswith(": ")):
        return ", ".join(unicodedata.name(character, "").lower() for character in value)
    return None


def get_missing_punctuation(claim: Claim, text: str) -> str:
    """Return the mark that ends `text`, the formatted `claim`, if it has none."""
    if _FINAL_PUNCTUATION.search(text):
        return ""
    return ":" if claim.is_parent else "."


def extract_question(context: str) -> str:
    """Return `context` or, if it is too long, the part that ends with its last question."""
    text = " ".join(context.encode(errors="backslashreplace").decode().split())
    if estimate_token_count(text) <= MAX_CLAIM_TOKENS:
        return text
    chunks = [
        chunk
        for sentence in split_sentences(text, ENGLISH)
        for chunk in split_into_chunks(sentence)
    ]
    question_indices = [index for index, chunk in enumerate(chunks) if chunk.endswith(("?", "？"))]
    end = question_indices[-1] + 1 if question_indices else len(chunks)
    start = end - 1
    while start and estimate_token_count(" ".join(chunks[start - 1 : end])) <= MAX_CLAIM_TOKENS:
        start -= 1
    return " ".join(chunks[start:end])
