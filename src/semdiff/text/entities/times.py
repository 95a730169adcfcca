"""Extracts times of day. A meridiem is "a" (a.m.), "p" (p.m.), "n" (at night) or None."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

from semdiff.text.entities.entity import Entity
from semdiff.text.entities.numerals import Numeral
from semdiff.text.entities.time_zones import match_time_zone
from semdiff.text.entities.vocabulary import build_alternation, load_vocabulary, lookup_word
from semdiff.text.language import ENGLISH

_MERIDIEM = (
    r"(?:\s?(?P<meridiem>[ap])(?:\.\s?m\b\.?|m\b)|(?: o'clock)? (?:in the|at) "
    r"(?P<day_period>morning|afternoon|evening|night)\b)"
)
_CLOCK_TIME = re.compile(
    rf"(?:(?<![\w.:])|(?<=\dT)|(?<=[\u2e80-\ud7ff]))(?P<hour>\d\d?)"
    rf"(?:(?:[:h]| h |\.(?=\d\d\s?[ap]\.?m\b))(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:\.0{1,9}(?!\d))?)?)?(?![\d:]\d)"
    rf"{_MERIDIEM}?",
    re.IGNORECASE,
)
_MINUTE_OFFSETS = {"half past": 30, "quarter past": 15, "quarter to": -15}
_HOUR_PREFIX = re.compile(rf"\b(?:a )?({'|'.join(_MINUTE_OFFSETS)}) \Z", re.IGNORECASE)
_HOUR_SUFFIX = re.compile(rf"{_MERIDIEM}| o'clock| (?:Uhr|uur)\b", re.IGNORECASE)
_CJK_TIME = re.compile(
    r"(?:(?P<am>午前|上午|早上|朝|오전|아침)|(?P<pm>午後|下午|晚上|오후|저녁))?"
    r"\s??(?P<hour>\d\d?)\s?[時点시](?![間간])"
    r"(?:\s?(?P<minute>\d\d?)\s?[分분]?|\s?(?P<half_past>[半반]))?"
)
_HOUR_AFTER_PREPOSITION = re.compile(r"(?<!\d à )(?:(?<=\bà )|(?<=\b[àa]s ))\d\d? ?h\b(?! \d)")
# Compound times such as "halb drei" and "tres y diez" are not parsed, so the model compares them.
_COMPOUND_TIME_PREFIX = re.compile(
    r"\b(?:halb|half|nach|vor|over|voor|y|e|menos|moins|meno|heures) \Z"
)
_NOON_OR_MIDNIGHT = re.compile(r"\b(?:12 ?)?(noon|midday|midnight)\b", re.IGNORECASE)


def extract_times(text: str, numerals: Sequence[Numeral], language: str) -> Iterator[Entity]:
    """Yield times of day, most specific first, since the first of two that overlap wins."""
    times = list(_extract_local_times(text, numerals, language))
    for time in times:
        if zone := match_time_zone(text, time.end):
            hour, seconds = time.interpretations[0]
            local_seconds = 3600 * (hour or 0) + (seconds or 0)
            # These do not wrap around at midnight, since the date would change too.
            utc_seconds = tuple(local_seconds - 60 * offset for offset in zone.utc_offsets)
            spelling = text[time.start : zone.end]
            yield replace(
                time, text=spelling, value=("UTC", *utc_seconds), utc_offsets=zone.utc_offsets
            )
    yield from times


def convert_timestamps_to_utc(entities: Sequence[Entity]) -> tuple[Entity, ...]:
    """Give a date and its adjacent time their values in UTC, if the zone has one offset."""
    converted = list(entities)
    for index, (date, time) in enumerate(pairwise(entities)):
        match date.value, time.value:
            case ((int(year), int(month), int(day)),), ("UTC", int(seconds)) if (
                date.end + 1 == time.start and 1 < year < datetime.MAXYEAR
            ):
                day_count, seconds = divmod(seconds, 86400)
                utc_date = datetime.date(year, month, day) + datetime.timedelta(day_count)
                converted[index] = replace(date, value=(utc_date.timetuple()[:3],))
                converted[index + 1] = replace(time, value=("UTC", seconds))
    return tuple(converted)


def _extract_local_times(text: str, numerals: Sequence[Numeral], language: str) -> Iterator[Entity]:
    if language != ENGLISH:
        yield from _extract_localized_times(text, numerals, language)
    for match in _NOON_OR_MIDNIGHT.finditer(text):
        hour = 0 if match[1].lower() == "midnight" else 12
        yield from _create_time(text, *match.span(), hour, 0, "p" if hour else "a")
    for match in _CLOCK_TIME.finditer(text):
        if match["minute"]:
            seconds = 60 * int(match["minute"]) + int(match["second"] or 0)
            meridiem = _parse_meridiem(match) or ("a" if match["hour"].startswith("0") else None)
            yield from _create_time(text, *match.span(), int(match["hour"]), seconds, meridiem)
    for match in _CJK_TIME.finditer(text):
        minutes = 30 if match["half_past"] else int(match["minute"] or 0)
        meridiem = "p" if match["pm"] else "a" if match["am"] else None
        yield from _create_time(text, *match.span(), int(match["hour"]), 60 * minutes, meridiem)
    for numeral in numerals:
        prefix = _HOUR_PREFIX.search(text, max(0, numeral.start - 16), numeral.start)
        suffix = _HOUR_SUFFIX.match(text, numeral.end)
        if numeral.value.denominator == 1 and (prefix or suffix):
            start = prefix.start() if prefix else numeral.start
            end = suffix.end() if suffix else numeral.end
            minutes = lookup_word(prefix[1], _MINUTE_OFFSETS) if prefix else 0
            meridiem = _parse_meridiem(suffix) if suffix else None
            yield from _create_time(text, start, end, int(numeral.value), 60 * minutes, meridiem)


@cache
def _compile_day_period_pattern(language: str) -> re.Pattern[str]:
    day_periods = build_alternation(load_vocabulary(language).day_periods)
    minutes = r"(?:(?::| ?h ?)(?P<minute>[0-5]\d))?"
    return re.compile(
        rf"{minutes}(?: ?(?:h|heures?|horas?|Uhr|uur))? (?P<day_period>{day_periods})\b",
        re.IGNORECASE,
    )


def _extract_localized_times(
    text: str, numerals: Sequence[Numeral], language: str
) -> Iterator[Entity]:
    """Yield times such as "las tres de la tarde", and "à 15 h", which is otherwise a duration."""
    for numeral in numerals:
        is_compound = _COMPOUND_TIME_PREFIX.search(text, max(0, numeral.start - 8), numeral.start)
        if numeral.value.denominator != 1 or is_compound:
            continue
        hour = int(numeral.value)
        if match := _compile_day_period_pattern(language).match(text, numeral.end):
            seconds = 60 * int(match["minute"] or 0)
            meridiem = lookup_word(match["day_period"], load_vocabulary(language).day_periods)
            yield from _create_time(text, numeral.start, match.end(), hour, seconds, meridiem)
        elif match := _HOUR_AFTER_PREPOSITION.match(text, numeral.start):
            yield from _create_time(text, *match.span(), hour, 0, None)


def _parse_meridiem(match: re.Match[str]) -> str | None:
    if match["day_period"]:
        return {"morning": "a", "night": "n"}.get(match["day_period"].lower(), "p")
    return match["meridiem"].lower() if match["meridiem"] else None


def _create_time(
    text: str, start: int, end: int, hour: int, offset_seconds: int, meridiem: str | None
) -> Iterator[Entity]:
    """Yield the time `offset_seconds` after `hour`, unless it is out of range.

    Each interpretation is (hour, seconds). An hour from 1 to 12 without `meridiem` has two.
    """
    if hour > 24 or (hour == 24 and offset_seconds > 0):  # a lap time of 24:30 is not 0:30
        return
    if meridiem == "n":
        meridiem = "p" if 6 <= hour < 12 else "a"
    if meridiem and hour <= 12:
        hours = [hour % 12 + (12 if meridiem == "p" else 0)]
    else:
        hours = [hour, (hour + 12) % 24] if 1 <= hour <= 12 else [hour % 24]
    times = tuple(divmod((3600 * candidate + offset_seconds) % 86400, 3600) for candidate in hours)
    numbers = tuple(map(Fraction, {hour, hour % 12 or 12, *hours}))
    yield Entity("time", text[start:end], start, times[0], numbers, interpretations=times)
