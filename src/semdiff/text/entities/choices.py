"""Extracts the option letters in an answer to a multiple-choice question."""

import re
from collections.abc import Iterator, Mapping

from semdiff.text.entities.entity import Entity

_LETTER = r"(?:\([A-H]\)|[A-H]\)?)"
_PREFIX = (
    r"(?i:(?:the )?(?:(?:correct|final|best) )?(?:answer|option|choice)s?(?: is| are)?:? "
    r"(?:option )?)"
)
_CHOICE = re.compile(
    rf"(?:\A|(?=\w)\b{_PREFIX}(?<!\bption )(?<!hoice )|\A{_PREFIX})"
    rf"(?P<letters>{_LETTER}(?:(?:,? and |, ?| & ){_LETTER})*)"
    r"(?=[.!]?\Z|(?<=\)) |,? because\b)"
)
_OPTION_LABEL = re.compile(r"(?<!\S)\(?([A-H])[).:] +")
_OPTION_END = re.compile(r"\n|[.?] (?=[A-Z])")
_MAX_OPTION_LENGTH = 200
_MAX_INFERRED_OPTION_WORDS = 6


def extract_choices(text: str) -> Iterator[Entity]:
    """Yield each answer such as "B" or "The answer is (B)". Its value is the letters, in order."""
    for match in _CHOICE.finditer(text):
        letters = tuple(re.findall("[A-H]", match["letters"]))
        yield Entity("choice", match[0], match.start(), letters)


def parse_options(context: str | None, *answers: str) -> dict[str, str]:
    """Return the text of each option by letter, from `context` or an answer such as "B) Mars"."""
    _, *parts = _OPTION_LABEL.split(context or "")
    letters, texts = parts[::2], (_OPTION_END.split(text)[0].strip(" ,;.") for text in parts[1::2])
    if letters[:2] == ["A", "B"]:
        is_one_question = len(set(letters)) == len(letters)
        options = zip(letters, texts, strict=True) if is_one_question else ()
        return {letter: text for letter, text in options if len(text) <= _MAX_OPTION_LENGTH}
    pattern = rf"{_PREFIX}?\(?([A-H])\) ([^\sa-z]\S*(?: \S+){{0,{_MAX_INFERRED_OPTION_WORDS}}}?)\.?"
    matches = (
        re.fullmatch(pattern, answer[:_MAX_OPTION_LENGTH].replace("*", "")) for answer in answers
    )
    return {match[1]: match[2] for match in matches if match}


def expand_choice(sentence: str, options: Mapping[str, str]) -> str:
    """Rewrite an answer that is one of `options`, by its letter, its text or both, as "B) Mars"."""
    match = re.fullmatch(rf"({_PREFIX}?)(.*?)[.!]?", sentence) if options else None
    for letter, text in options.items():
        label, name = rf"\(?{letter}[).:,]?", rf"(?i:{re.escape(text)})"
        if match and re.fullmatch(rf"{label}(?: [-–—]? ?\(?{name}\)?)?|{name}", match[2]):
            return f"{match[1]}{letter}) {text}"
    return sentence
