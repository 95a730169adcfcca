"""Each language's words for months, units and large numbers. CLDR supplies all but English."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from semdiff.text.entities.units import (
    UNITS_BY_CLDR_NAME,
    UNITS_BY_ENGLISH_NAME,
    UNITS_BY_SYMBOL,
    Unit,
)
from semdiff.text.language import ENGLISH

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MERIDIEMS = {"morning": "a", "afternoon": "p", "evening": "p"}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
_SCALES |= {"crore": 10**7, "billion": 10**9, "bn": 10**9, "trillion": 10**12}

# Chinese, Japanese and Korean put no space between a number and the next word, so `\b` fails.
LETTER = r"[^\W\d_\u2e80-\ud7ff]"
WORD_END = rf"(?:(?<=[\u2e80-\ud7ff])|(?!{LETTER}|[\d_]))"


@dataclass(frozen=True)
class Vocabulary:
    """The words of one language. All dictionary keys are in lower case."""

    decimal_mark: str
    months: dict[str, int]
    weekdays: dict[str, int]
    scales: dict[str, int]
    unit_names: dict[str, Unit]
    day_periods: dict[str, str] = field(default_factory=dict)
    """Maps a phrase such as "du soir" to its meridiem, "a" or "p"."""

    def lookup_unit(self, spelling: str) -> Unit:
        return UNITS_BY_SYMBOL.get(spelling) or lookup_word(
            spelling.replace("-", " "), self.unit_names
        )

    @cached_property
    def unit_pattern(self) -> str:
        # Longest first, so that "km/h" and "MB/s" win over "km" and "MB".
        names = {name: f"(?i:{build_alternation([name])})" for name in self.unit_names}
        spellings = names | {symbol: re.escape(symbol) for symbol in UNITS_BY_SYMBOL}
        return "|".join(spellings[key] for key in sorted(spellings, key=len, reverse=True))


def build_alternation(words: Iterable[str]) -> str:
    """Return a regex for any of `words`, longest first. It never matches if `words` is empty."""
    escaped = (re.escape(word).replace(r"\ ", r"[\s-]") for word in words)
    return "|".join(sorted(escaped, key=len, reverse=True)) or "(?!)"


def lookup_word[T](spelling: str, words: Mapping[str, T]) -> T:
    """Return the value in `words` for a case-insensitive match of `build_alternation(words)`."""
    word = spelling.lower()
    if word not in words:  # unlike str.lower, re.IGNORECASE equates NİSAN with nisan
        word = next(
            key for key in words if re.fullmatch(build_alternation([key]), spelling, re.IGNORECASE)
        )
    return words[word]


@cache
def load_vocabulary(language: str) -> Vocabulary:
    if language == ENGLISH:
        months, weekdays = (
            _enumerate_names(names.split()) | _enumerate_names(name[:3] for name in names.split())
            for names in (_MONTHS, _WEEKDAYS)
        )
        return Vocabulary(".", months | {"sept": 9}, weekdays, _SCALES, UNITS_BY_ENGLISH_NAME)
    return _load_cldr_vocabulary(language)


def _enumerate_names(names: Iterable[str]) -> dict[str, int]:
    """Map each alphabetic name, in lower case, to its 1-based position."""
    return {name.lower(): number for number, name in enumerate(names, 1) if name.isalpha()}


def _load_cldr_vocabulary(language: str) -> Vocabulary:
    from babel import Locale, localedata
    from babel.numbers import get_decimal_symbol
    from babel.units import format_unit

    if not localedata.exists(language):
        return Vocabulary(".", {}, {}, {}, {})
    locale = Locale.parse(language)
    months: dict[str, int] = {}
    for context in ("format", "stand-alone"):
        months |= _enumerate_names(
            locale.months[context]["wide"][number] for number in range(1, 13)
        )
    scales = {}
    for formats_by_scale in locale.compact_decimal_formats.get("long", {}).values():
        for scale, number_format in formats_by_scale.items():
            if match := re.fullmatch(r"0\s?([^\W\d]+)", number_format.pattern):
                scales[match[1].lower()] = int(scale)
    unit_names = {
        "min": UNITS_BY_ENGLISH_NAME["min"],
        "euro": UNITS_BY_SYMBOL["€"],
        "euros": UNITS_BY_SYMBOL["€"],
    }
    for name, unit in UNITS_BY_CLDR_NAME.items():
        for count in (1, 2, 5):  # these counts cover every plural form
            spelling = format_unit(count, name, locale=locale)
            if match := re.fullmatch(r"\d\s?(\D+)", spelling):
                unit_names[" ".join(match[1].lower().replace("-", " ").split())] = unit
    weekdays = _enumerate_names(locale.days["format"]["wide"][number] for number in range(7))
    day_periods = {
        name.lower().replace("’", "'"): meridiem
        for width in ("wide", "abbreviated")
        for period, name in locale.day_periods["format"][width].items()
        if (meridiem := _MERIDIEMS.get(period.rstrip("12")))
    }
    decimal_mark = get_decimal_symbol(locale)
    return Vocabulary(decimal_mark, months, weekdays, scales, unit_names, day_periods)
