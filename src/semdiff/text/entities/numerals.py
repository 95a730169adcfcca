"""Extracts numbers that are written in digits or in words, with their values."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from semdiff.text.entities.vocabulary import (
    LETTER,
    WORD_END,
    build_alternation,
    load_vocabulary,
    lookup_word,
)


@dataclass(frozen=True)
class Numeral:
    """The span and value of a number, without its sign or unit."""

    start: int
    end: int
    value: Fraction
    is_word: bool = False
    is_ordinal: bool = False


_FRACTION_CHARACTERS = "½⅓⅔¼¾⅛⅜⅝⅞"
_DIGIT_NUMERAL = re.compile(
    rf"""(?:(?:(?P<integer>\d{{1,3}})\ )?
          (?![2468]/(?:[248]|16))(?P<numerator>[1-9])/(?P<denominator>[23458]|16)(?![\d/])
        | (?:(?P<leading_integer>\d{{1,9}})\ ?)?(?P<fraction>[{_FRACTION_CHARACTERS}])
        | (?P<decimal>\d{{1,3}}(?:[\ ']\d{{3}}){{1,6}}(?!\d)(?:[.,]\d{{1,30}})?
            | \d{{1,30}}(?:[.,]\d{{1,30}}){{0,9}} | (?<![\w.])\.\d{{1,30}})
          (?:(?P<power>⁻?[⁰¹²³⁴-⁹]{{1,2}}|\^-?\d\d?)
            | (?:[eE]|\ ?[×x*·]\ ?10(?:\^|(?=[⁻⁰¹²³⁴-⁹])))
              (?P<exponent>[-+]?\d\d?|⁻?[⁰¹²³⁴-⁹]{{1,2}})
            | (?P<ordinal>st|nd|rd|th)\b)?)""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")
_TEXT2NUM_LANGUAGES = {"en", "de", "es", "fr", "pt", "it", "nl", "da"}
_RANGE_SEPARATOR = re.compile(r"(?:[-–]| to )[$€£]?")
_FRACTION_OF_SCALE = re.compile(
    r"\b(?:(?P<half>half an?|a half)|(?:a )?quarter(?: of)?(?: an?)?)"
    r"(?=[ -](?:dozen|[mb]illion|trillion)\b)",
    re.IGNORECASE,
)
# In English, "2 500 ml bottles", "May 5 300 people" and "100 200 300" have separate numbers.
_COUNTED_NOUN = re.compile(r"-[a-z]| ?[A-Za-z]{1,3} [a-z]{2,}[^s]s\b")
_LABEL = re.compile(r"(?<=\w )[A-Z][a-z]+ \Z")
_NUMBER_LIST = re.compile(r"[1-9]\d\d(?: [1-9]\d\d){2,}")
_AND_A_HALF = re.compile(r"[ -]and[ -]a[ -]half\b")


def extract_numerals(text: str, language: str) -> list[Numeral]:
    """Return the numerals in order, with scale words applied: "1.5 million" is one numeral."""
    candidates = [
        *_extract_digit_numerals(text, load_vocabulary(language).decimal_mark),
        *(
            Numeral(*match.span(), Fraction(1, 2 if match["half"] else 4), is_word=True)
            for match in _FRACTION_OF_SCALE.finditer(text)
        ),
        *_extract_word_numerals(text, language),
    ]
    numerals: list[Numeral] = []
    for numeral in sorted(candidates, key=lambda numeral: numeral.start):
        if numerals and numeral.start < numerals[-1].end:
            continue
        if half := _AND_A_HALF.match(text, numeral.end):
            numeral = replace(numeral, end=half.end(), value=numeral.value + Fraction(1, 2))
        unscaled_value = numeral.value
        numeral = _apply_scale_words(text, numeral, language)
        if numerals:
            previous = numerals[-1]
            is_range = _RANGE_SEPARATOR.fullmatch(text, previous.end, numeral.start)
            if is_range and previous.value < unscaled_value < numeral.value:
                # In "3-5 million", the scale applies to both bounds.
                scale = numeral.value / unscaled_value
                numerals[-1] = replace(previous, value=previous.value * scale)
            # Add only after a letter, as in 3万5000. Otherwise 10^100 would be 10^10 plus 0.
            is_addend = previous.end == numeral.start and text[previous.end - 1].isalpha()
            if is_addend and previous.value > numeral.value:
                numeral = replace(previous, end=numeral.end, value=previous.value + numeral.value)
                numerals.pop()
        numerals.append(numeral)
    return numerals


@cache
def _compile_scale_pattern(language: str) -> re.Pattern[str]:
    scales = build_alternation(load_vocabulary(language).scales)
    return re.compile(rf"[ \xa0-]?({scales}){WORD_END}", re.IGNORECASE)


def _apply_scale_words(text: str, numeral: Numeral, language: str) -> Numeral:
    """Extend `numeral` with up to three scale words, as in "2 hundred thousand"."""
    for _ in range(3):
        if match := _compile_scale_pattern(language).match(text, numeral.end):
            scale = lookup_word(match[1], load_vocabulary(language).scales)
            numeral = replace(numeral, end=match.end(), value=numeral.value * scale)
    return numeral


def _extract_digit_numerals(text: str, decimal_mark: str) -> Iterator[Numeral]:
    for match in _DIGIT_NUMERAL.finditer(text):
        if match["numerator"]:
            fraction = Fraction(int(match["numerator"]), int(match["denominator"]))
            value = int(match["integer"] or 0) + fraction
        elif match["fraction"]:
            fraction = Fraction(unicodedata.numeric(match["fraction"])).limit_denominator(8)
            value = int(match["leading_integer"] or 0) + fraction
        elif (decimal := _parse_decimal(match["decimal"], decimal_mark)) is None or (
            decimal_mark == "." and _has_separate_numbers(match)
        ):
            for item in re.compile(r"\d+").finditer(text, *match.span("decimal")):  # as in 1,2,3
                yield Numeral(*item.span(), Fraction(int(item[0])))
            continue
        elif match["power"] and decimal:
            value = decimal ** _parse_exponent(match["power"])
        else:
            value = decimal * Fraction(10) ** _parse_exponent(match["exponent"] or "0")
        yield Numeral(*match.span(), value, is_ordinal=bool(match["ordinal"]))


def _parse_exponent(spelling: str) -> int:
    return int(unicodedata.normalize("NFKC", spelling).replace("−", "-").lstrip("^"))


def _has_separate_numbers(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    return bool(
        re.search(r" (?!0)", match["decimal"])
        and (
            _COUNTED_NOUN.match(text, end)
            or _LABEL.search(text, max(0, start - 30), start)
            or _NUMBER_LIST.fullmatch(match["decimal"])
        )
    )


def _parse_decimal(spelling: str, decimal_mark: str) -> Fraction | None:
    """Return the value of `spelling`, or None if it is a list of numbers.

    Both separator conventions are accepted. `decimal_mark` resolves "1,234" and "1.234".
    """
    digits = re.sub(r"[^\d.,]", "", spelling)
    group_mark = "," if decimal_mark == "." else "."
    for separator, point in ((group_mark, decimal_mark), (decimal_mark, group_mark)):
        grouped_integer = rf"[^\D0]\d{{0,2}}(?:\{separator}\d{{2,3}})*\{separator}\d{{3}}"
        if re.fullmatch(rf"(?:{grouped_integer}|\d*)(?:\{point}\d+)?", digits):
            return Fraction(digits.replace(separator, "").replace(point, "."))
    return None


class _Token:
    """Implements the token protocol of text2num, which defines the method names."""

    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word

    def nt_separated(self, _: _Token) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


def _extract_word_numerals(text: str, language: str) -> Iterator[Numeral]:
    if language not in _TEXT2NUM_LANGUAGES:
        return
    from text_to_num import find_numbers

    spans = [span for word in _TOKEN.finditer(text) for span in _split_at_hyphens(word, language)]
    tokens = [_Token(text[start:end].lower()) for start, end in spans]
    for number in find_numbers(tokens, language, 0):
        start, end = spans[number.start][0], spans[number.end - 1][1]
        if text[end : end + 1] == "-" and " " in text[start:end]:
            continue  # "twenty four-hour passes" may be twenty passes
        value = Fraction(str(number.value))
        yield Numeral(start, end, value, is_word=True, is_ordinal=number.is_ordinal)


def _split_at_hyphens(word: re.Match[str], language: str) -> list[tuple[int, int]]:
    """Return the spans of the parts of `word`. Only English words, such as "two-week", split."""
    if "-" not in word[0] or language != "en":
        return [word.span()]
    return [part.span() for part in re.compile(rf"{LETTER}+").finditer(word.string, *word.span())]
