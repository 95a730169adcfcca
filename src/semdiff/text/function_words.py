"""Detects substitutions of English function words and names, which NLI models often miss."""

import re
from collections.abc import Hashable
from itertools import permutations
from typing import NamedTuple

from rapidfuzz.distance import DamerauLevenshtein

_BEFORE_NUMBER = r"(?= [$€£]?\d)"
_BEFORE_TIME = r"(?= (?:[$€£]?\d|(?-i:[A-Z][a-z]+day)\b))"
_NOT_NEGATED = r"(?! (?:not|never|only)\b|'t)"  # "must not" is "may not"

# Each string lists synonyms. "We" and "you" are interchangeable in "we can solve it".
_WORD_CLASSES = {
    "person": (
        "I|me|my|we|us|our|you|your",
        "he|him|his",
        "she|her",
        "they|them|their",
    ),
    "modal": (
        f"(?:must|have to|has to){_NOT_NEGATED}",
        f"(?:should|ought to){_NOT_NEGATED}",
        f"(?:may|might|can|could){_NOT_NEGATED}",
    ),
    "deadline": (f"by{_BEFORE_TIME}", f"(?:on|at|to){_BEFORE_TIME}"),
    "bound": (
        f"(?:at least|a minimum of|not? (?:less|fewer) than){_BEFORE_NUMBER}",
        f"(?:more than|greater than|over|above){_BEFORE_NUMBER}",
        f"(?:at most|up to|a maximum of|not? more than){_BEFORE_NUMBER}",
        f"(?:less than|fewer than|under|below){_BEFORE_NUMBER}",
    ),
}
_SYNONYM_GROUPS = [
    rf"(?P<{word_class}_{index}>(?i:\b(?:{words})\b))"
    for word_class, groups in _WORD_CLASSES.items()
    for index, words in enumerate(groups)
]
_MASKED_WORD = re.compile("|".join([*_SYNONYM_GROUPS, r"(?<= )(?P<name>[A-Z][A-Za-z]+)\b"]))
_GENDERED_PRONOUNS = [
    re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for words in _WORD_CLASSES["person"][1:3]
]
_ROMAN_NUMERAL = re.compile("[IVXL]+")


class MaskedSentence(NamedTuple):
    """A sentence whose function words and names are replaced with their word class."""

    template: Hashable
    masked_words: dict[tuple[int, str], re.Match[str]]
    """The replaced words, keyed by their word index in `template` and their word class."""


def mask_function_words(sentence: str) -> MaskedSentence:
    """Mask `sentence`. A bound such as "at least" gets no placeholder, so it may be absent."""
    words: list[str] = []
    masked_words = {}
    offset = 0
    for match in _MASKED_WORD.finditer(sentence):
        words += sentence[offset : match.start()].lower().split()
        word_class = str(match.lastgroup).partition("_")[0]
        masked_words[len(words), word_class] = match
        if word_class != "bound":
            words.append(f"<{word_class}>")
        offset = match.end()
    words += sentence[offset:].lower().rstrip(".!").split()
    return MaskedSentence(tuple(words), masked_words)


def describe_word_change(expected: MaskedSentence, actual: MaskedSentence) -> str | None:
    """Return the reason why two sentences with equal templates differ in meaning, or None."""
    for key, word in sorted((expected.masked_words | actual.masked_words).items()):
        expected_word, actual_word = expected.masked_words.get(key), actual.masked_words.get(key)
        if expected_word is None or actual_word is None:
            return f'only one text has "{word[0]}"'
        if expected_word.lastgroup == actual_word.lastgroup == "name":
            is_changed = _are_confusable_names(expected_word[0], actual_word[0])
        else:
            is_changed = expected_word.lastgroup != actual_word.lastgroup
        if is_changed:
            return f'"{expected_word[0]}" became "{actual_word[0]}"'
    return None


def _are_confusable_names(*names: str) -> bool:
    """Return whether two names differ slightly: Anna and Anne do, but US and USA do not.

    Names with a larger edit distance may be synonyms, which the NLI model recognizes.
    """
    shorter, longer = sorted((name.upper() for name in names), key=len)
    if all(map(_ROMAN_NUMERAL.fullmatch, names)):
        return shorter != longer
    return not longer.startswith(shorter) and DamerauLevenshtein.distance(shorter, longer) == 1


def find_gender_change(
    expected_sentence: str, actual_sentence: str, expected_text: str, actual_text: str
) -> tuple[str, str] | None:
    """Return the pronouns of the expected and actual sentence if their genders differ.

    The result is None if either full text uses both genders, since the pronouns may then refer to
    different people.
    """
    for expected_gender, actual_gender in permutations(_GENDERED_PRONOUNS):
        expected_pronoun = expected_gender.search(expected_sentence)
        actual_pronoun = actual_gender.search(actual_sentence)
        if (
            expected_pronoun
            and actual_pronoun
            and not actual_gender.search(expected_text)
            and not expected_gender.search(actual_text)
        ):
            return expected_pronoun[0], actual_pronoun[0]
    return None
