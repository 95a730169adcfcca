"""Converts numerals to entities by attaching their sign, unit or currency."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

from semdiff.text.entities.entity import Entity
from semdiff.text.entities.numerals import Numeral
from semdiff.text.entities.units import UNITS_BY_ENGLISH_NAME, UNITS_BY_SYMBOL, Unit
from semdiff.text.entities.vocabulary import (
    WORD_END,
    build_alternation,
    load_vocabulary,
    lookup_word,
)
from semdiff.text.language import ENGLISH

_CURRENCY = build_alternation(
    symbol for symbol, unit in UNITS_BY_SYMBOL.items() if unit.system == "money"
)
_MINUS = r"(?:(?<![\w%)°-])[-−]|(?<![\w%)°] )(?<![\w%)°])–|\b(?:minus|negative) )"
_PREFIX = re.compile(
    rf"(?P<sign>{_MINUS})?(?:(?<!\w)(?P<currency>{_CURRENCY})\s?(?P<inner_sign>[-−])?)?\Z"
)
_SCALE_SUFFIX = re.compile(r"(?:[kKMB]|m|bn)(?![\w/])")
_SCALES_BY_INITIAL = {"k": 10**3, "m": 10**6, "b": 10**9}
_AND_A_HALF = re.compile(r" (?:and a half|y medi[oa]|et demie?|e mei[oa]|e mezz[oa])\b")
_RANGE_SEPARATOR = re.compile(r"\s?[-–—~]\s?| (?:to|or|through|bis|a|à|tot) ")
_BETWEEN_PREFIX = re.compile(r"\b(?:between|entre|tra|fra) \Z", re.IGNORECASE)
_BETWEEN_SEPARATORS = (" and ", " y ", " et ", " e ")
_COMPOUND_SEPARATORS = ("", " ", " and ", " und ", " et ", " y ", " e ", " en ")
# A decimal is a label after a name, a part of a document, or a word for a release.
_LABEL_PREFIX = re.compile(
    r"(?:\b[A-Z][\w.]* |§ ?|\b(?:section|chapter|clause|article|paragraph|rule|figure|table|step"
    r"|item|exercise|appendix|build|firmware)s? "
    r"|(?i:\b(?:version|release|upgrade|downgrade))[^.]{0,30})\Z"
)
_COUNTS = {"once": 1, "single": 1, "twice": 2, "both": 2, "couple": 2, "pair": 2, "double": 2}
_COUNTS |= {"dozen": 12}
_COUNT_WORD = re.compile(rf"\b(?:{build_alternation(_COUNTS)}|(?P<half>half))\b", re.IGNORECASE)
_UNIT_DETERMINER = re.compile(
    r"\b(?:(?P<half>half (?:an?|of an?)|a half)|an?|per|each|every)(?= )|(?<=\w)/", re.IGNORECASE
)
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= dict.fromkeys(["yearly", "annual", "annually"], "year")
_PERIOD_WORD = re.compile(rf"\b(?:{build_alternation(_PERIODS)})\b", re.IGNORECASE)


def extract_amounts(text: str, numerals: Sequence[Numeral], language: str) -> list[Entity]:
    """Return the amounts, plain numbers and version numbers that `numerals` form in `text`."""
    entities: list[Entity] = []
    for numeral in numerals:
        entity = _parse_amount(text, numeral, language)
        if entities and _has_shared_affixes(text, entities[-1], numeral, entity):
            entities[-1], entity = _share_affixes(entities[-1], numeral, entity)
        if entities and (unit := entity.unit):
            previous = entities[-1]
            combined_text = text[previous.start : entity.end]
            if re.fullmatch(r"\d+h ?\d+m", combined_text):  # "m" is minutes, not meters
                unit = UNITS_BY_ENGLISH_NAME["min"]
                entity = _create_amount(entity.text, entity.start, numeral.value, unit)
            if _is_compound(text, previous, entity):
                sign = -1 if previous.numbers[0] < 0 else 1
                total = previous.base_value + sign * entity.base_value
                entities[-1] = replace(
                    previous, text=combined_text, base_value=total, value=(unit.dimension, total)
                )
                continue
            if previous.kind == "number" and _is_range(text, previous, entity):
                # In "3-5 days", the unit applies to both bounds.
                entities[-1] = _create_amount(
                    previous.text, previous.start, previous.numbers[0], unit
                )
        entities.append(entity)
    return entities


def extract_implicit_quantities(text: str, language: str) -> Iterator[Entity]:
    """Yield English quantities without a numeral, such as "an hour", "monthly" and "twice"."""
    if language != ENGLISH:
        return
    for match in _UNIT_DETERMINER.finditer(text):
        count = Fraction(1, 2) if match["half"] else Fraction(1)
        entity = _parse_amount(text, Numeral(*match.span(), count, is_word=True), language)
        if entity.unit:
            yield replace(entity, is_explicit=False)
    for match in _PERIOD_WORD.finditer(text):
        unit = UNITS_BY_ENGLISH_NAME[lookup_word(match[0], _PERIODS)]
        yield replace(_create_amount(match[0], match.start(), Fraction(1), unit), is_explicit=False)
    for match in _COUNT_WORD.finditer(text):
        count = Fraction(1, 2) if match["half"] else Fraction(lookup_word(match[0], _COUNTS))
        yield Entity("number", match[0], match.start(), count, (count,), is_explicit=False)


@cache
def _compile_unit_pattern(language: str) -> re.Pattern[str]:
    units = load_vocabulary(language).unit_pattern
    # German inflects beyond the forms that CLDR lists: "in 14 Tagen".
    inflection = "n?" if language == "de" else ""
    adjective = r" [a-z]{4,} (?=(?:minute|hour|day|week|month|year)s)"  # "3 free months"
    return re.compile(rf"(?:[\s-]?|{adjective})({units}){inflection}{WORD_END}(?!'(?!s\b)\w)")


def _parse_amount(text: str, numeral: Numeral, language: str) -> Entity:
    """Extend `numeral` with the sign, currency, scale suffix and unit around it in `text`."""
    prefix = _PREFIX.search(text, max(0, numeral.start - 16), numeral.start)
    assert prefix  # the pattern matches the empty string
    start, end, number = prefix.start(), numeral.end, numeral.value
    unit = UNITS_BY_SYMBOL[prefix["currency"]] if prefix["currency"] else None
    if (scale := _SCALE_SUFFIX.match(text, end)) and (unit or scale[0] in "kKM"):
        end = scale.end()
        number *= _SCALES_BY_INITIAL[scale[0][0].lower()]
    if not numeral.is_ordinal and (suffix := _compile_unit_pattern(language).match(text, end)):
        suffix_unit = load_vocabulary(language).lookup_unit(suffix[1])
        # "three hour-long sessions" are not sessions of three hours.
        is_modifier = suffix[0][0] == " " and text.startswith(("-long", "-old"), suffix.end())
        if (unit is None and not is_modifier) or (unit and _can_refine_currency(suffix_unit, unit)):
            unit, end = suffix_unit, suffix.end()
            if half := _AND_A_HALF.match(text, end):
                end = half.end()
                number += Fraction(1, 2)
    if prefix["sign"] or prefix["inner_sign"]:
        number = -number
    spelling = text[start:end]
    if unit:
        return _create_amount(spelling, start, number, unit)
    is_decimal = re.fullmatch(r"\d+\.\d+", spelling)
    if is_decimal and _LABEL_PREFIX.search(text, max(0, start - 40), start):
        return Entity("identifier", spelling, start, spelling, (number,))  # Python 3.10 is not 3.1
    if re.fullmatch(r"[1-9]\d*\.10", spelling):  # without a unit, 2.10 may differ from 2.1
        return Entity("number", spelling, start, (number, spelling), (number,))
    is_vague = language == ENGLISH and spelling.endswith("s")  # "hundreds"
    is_explicit = not numeral.is_word or (number > 1 and not (numeral.is_ordinal or is_vague))
    value = ("ordinal", number) if numeral.is_ordinal else number
    return Entity("number", spelling, start, value, (number,), is_explicit=is_explicit)


def _can_refine_currency(suffix_unit: Unit, prefix_unit: Unit) -> bool:
    """Return whether `suffix_unit` applies: it does in "$5 CAD", but not in "C$5 dollars"."""
    is_compatible = prefix_unit.dimension in ("$", "¥", suffix_unit.dimension)
    return suffix_unit.system == "money" and is_compatible


def _create_amount(spelling: str, start: int, number: Fraction, unit: Unit) -> Entity:
    base_value = number * unit.factor + unit.offset
    value = (unit.dimension, base_value)
    return Entity("amount", spelling, start, value, (number,), unit, base_value)


def _is_range(text: str, lower: Entity, upper: Entity) -> bool:
    separator = text[lower.end : upper.start]
    has_between_prefix = _BETWEEN_PREFIX.search(text, max(0, lower.start - 8), lower.start)
    is_joined = _RANGE_SEPARATOR.fullmatch(separator) or (
        has_between_prefix and separator in _BETWEEN_SEPARATORS
    )
    return bool(is_joined) and lower.numbers < upper.numbers


def _has_shared_affixes(text: str, lower: Entity, numeral: Numeral, upper: Entity) -> bool:
    """Detect a range such as "$3-5M", which has one currency and one scale for both bounds."""
    is_money = lower.unit is not None and lower.unit.system == "money"
    return bool(
        (is_money or lower.kind == "number")
        and text[lower.end : upper.start] in ("-", "–")
        and upper.kind != "identifier"
        and upper.unit in (None, lower.unit)
        and 0 < lower.numbers[0] < numeral.value
    )


def _share_affixes(lower: Entity, numeral: Numeral, upper: Entity) -> tuple[Entity, Entity]:
    """`numeral` is the upper bound without its scale suffix."""
    number = lower.numbers[0] * upper.numbers[0] / numeral.value
    if not lower.unit:
        is_scaled = number != lower.numbers[0]
        return replace(lower, value=number, numbers=(number,)) if is_scaled else lower, upper
    return (
        _create_amount(lower.text, lower.start, number, lower.unit),
        _create_amount(upper.text, upper.start, upper.numbers[0], lower.unit),
    )


def _is_compound(text: str, major: Entity, minor: Entity) -> bool:
    """Return whether `major` and `minor` form one amount, as in "2 hours and 30 minutes"."""
    return bool(
        major.unit
        and minor.unit
        and major.unit.dimension == minor.unit.dimension
        and major.unit.system == minor.unit.system
        and minor.base_value < major.unit.factor
        and minor.unit.factor < major.unit.factor
        and text[major.end : minor.start] in _COMPOUND_SEPARATORS
    )
