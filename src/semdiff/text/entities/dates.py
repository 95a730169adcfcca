"""Extracts explicit dates and weekdays."""

import calendar
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from semdiff.text.entities.entity import Entity
from semdiff.text.entities.numerals import Numeral
from semdiff.text.entities.vocabulary import LETTER, build_alternation, load_vocabulary, lookup_word
from semdiff.text.language import ENGLISH

_DATE_START = r"(?<![A-Za-z\d./:-])"
_DATE_END = r"(?![A-Za-z\d]|[./:-]\d)"
_YEAR_FIRST = re.compile(rf"{_DATE_START}(\d{{4}})([-/.])(\d\d?)\2(\d\d?)(?:(?=T\d)|{_DATE_END})")
_YEAR_LAST = re.compile(
    rf"{_DATE_START}(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d|(?<=/)\d\d){_DATE_END}"
)
_CJK_DATE = re.compile(r"(?:(\d{4})\s?[年년]\s?)?(\d\d?)\s?[月월](?:\s?(\d\d?)\s?[日号일])?")
_LEAP_YEAR = 2000
_YEAR_SUFFIX = re.compile(r"(?:,? (?:de |of )?(?P<year>[12]\d{3})(?!\d|[.,]\d))?")


def extract_dates(text: str, numerals: Sequence[Numeral], language: str) -> Iterator[Entity]:
    """Yield dates and weekdays, most specific first, since the first of two that overlap wins."""
    for match in _YEAR_FIRST.finditer(text):
        yield from _create_date(text, *match.span(), (int(match[1]), int(match[3]), int(match[4])))
    for match in _YEAR_LAST.finditer(text):
        year = int(("20" + match[4])[-4:])
        day, month = int(match[1]), int(match[3])
        interpretations = [(year, month, day)]
        if language == ENGLISH:  # American English puts the month first
            interpretations.append((year, day, month))
        yield from _create_date(text, *match.span(), *interpretations)
    for match in _CJK_DATE.finditer(text):
        parts = tuple(int(digits) if digits else None for digits in match.groups())
        yield from _create_date(text, *match.span(), parts)
    yield from _extract_month_name_dates(text, numerals, language)
    yield from _extract_weekdays(text, language)


@cache
def _compile_month_pattern(language: str) -> re.Pattern[str]:
    months = build_alternation(load_vocabulary(language).months)
    return re.compile(rf"(?<!{LETTER})(?i:{months})(?!{LETTER})")


@cache
def _compile_weekday_pattern(language: str) -> re.Pattern[str]:
    weekdays = build_alternation(load_vocabulary(language).weekdays)
    return re.compile(rf"(?<!{LETTER})(?i:{weekdays})(?!{LETTER})")


def _extract_month_name_dates(
    text: str, numerals: Sequence[Numeral], language: str
) -> Iterator[Entity]:
    day_numerals = [
        numeral
        for numeral in numerals
        if numeral.value.denominator == 1 and 1 <= numeral.value <= 31
    ]
    for match in _compile_month_pattern(language).finditer(text):
        if language == ENGLISH and match[0] in ("may", "march", "mar"):  # verbs in lower case
            continue
        start, end = match.span()
        day = None
        for numeral in day_numerals:
            gap_before, gap_after = text[numeral.end : start], text[end : numeral.start]
            if numeral.end <= start and re.fullmatch(r"(?:\.|er|º)? (?:of |de )?", gap_before):
                day, start = int(numeral.value), numeral.start
                break
            if language == ENGLISH and gap_after in (" ", ". ", " the "):
                day, end = int(numeral.value), numeral.end
                break
        suffix = _YEAR_SUFFIX.match(text, end)
        assert suffix  # the pattern matches the empty string
        year = int(suffix["year"]) if suffix["year"] else None
        month = lookup_word(match[0], load_vocabulary(language).months)
        month_name = match[0].lower()
        # Without a day or year, "May" can start a question and "Jan" can be a name.
        if day or year or len(month_name) > 3 or (month_name == "may" and start > 0):
            yield from _create_date(text, start, suffix.end(), (year, month, day))


def _extract_weekdays(text: str, language: str) -> Iterator[Entity]:
    for match in _compile_weekday_pattern(language).finditer(text):
        if len(match[0]) > 3 or match[0].istitle():  # "sat" and "sun" are ordinary words
            weekday = lookup_word(match[0], load_vocabulary(language).weekdays)
            yield Entity("weekday", match[0], match.start(), weekday)


def _create_date(
    text: str, start: int, end: int, *interpretations: tuple[int | None, ...]
) -> Iterator[Entity]:
    """Yield one date with the valid (year, month, day) `interpretations`, if there are any."""
    valid_dates = tuple(
        (year, month, day)
        for year, month, day in dict.fromkeys(interpretations)
        if month and month <= 12 and (day or 1) <= calendar.monthrange(year or _LEAP_YEAR, month)[1]
    )
    if valid_dates:
        numbers = tuple(Fraction(part) for part in valid_dates[0] if part)
        spelling = text[start:end]
        yield Entity("date", spelling, start, valid_dates, numbers, interpretations=valid_dates)
