"""The entity type, and the rules for comparing two entities."""

import cmath
import re
import sys
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from operator import attrgetter
from typing import Literal

from semdiff.text.entities.units import (
    CONFUSABLE_DIMENSIONS,
    UNITS_BY_ENGLISH_NAME,
    UNITS_BY_SYMBOL,
    Unit,
)

EntityKind = Literal[
    "number",
    "amount",
    "date",
    "weekday",
    "time",
    "identifier",
    "URL",
    "code",
    "symbol",
    "formula",
    "choice",
]

_COMPOUND_ADJECTIVE = re.compile(r"[\w.,]+-[a-z]+")
_UNTYPED_KINDS = ("number", "identifier", "formula")  # "5/20" may be a date
_INTERCHANGEABLE_SYMBOLS = [{"->", "-"}, {"->", "/"}, {"->", "="}, {"|", "-"}, {"|", "/"}]
_INTERCHANGEABLE_SYMBOLS += [{"[x]", "👍"}, {"✗", "👎"}]
_ROUNDING_TOLERANCE = 0.02  # 2/3 is rounded to 0.67
_RELATIVE_TOLERANCE = Fraction(5, 100)  # 350 °F is rounded to 180 °C, and a month to 30 days


@dataclass(frozen=True)
class Entity:
    """A typed span of a sentence, with a normalized value."""

    kind: EntityKind
    text: str
    start: int
    value: Hashable
    """Equal for two entities of one kind exactly when they are certainly equivalent."""
    numbers: tuple[Fraction, ...] = ()
    """The numbers as written, before any conversion."""
    unit: Unit | None = None
    base_value: Fraction = Fraction(0)
    """An amount converted to the base unit of its dimension."""
    interpretations: tuple[tuple[int | None, ...], ...] = ()
    """The possible parses of a date or time, with None for an omitted part."""
    utc_offsets: tuple[int, ...] = ()
    """The possible offsets of a time's zone, in minutes."""
    sample_value: complex | None = None
    """The value of a formula, with a fixed number for each variable."""
    is_explicit: bool = True
    """False for phrases such as "one" and "a day", which are often not a quantity."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def key(self) -> Hashable:
        return self.kind, self.value


def may_be_equal(first: Entity, second: Entity) -> bool:
    """Return whether the entities are equal, or so close that only their sentences can decide."""
    if first.key == second.key:
        return True
    if first.utc_offsets and second.utc_offsets:
        return not _list_utc_times(first).isdisjoint(_list_utc_times(second))
    if first.interpretations and second.interpretations:
        return first.kind == second.kind and _has_shared_interpretation(first, second)
    if first.unit and second.unit:
        return _are_amounts_close(first, first.unit, second, second.unit)
    kinds = {first.kind, second.kind}
    if kinds == {"symbol"}:
        return {first.value, second.value} in _INTERCHANGEABLE_SYMBOLS
    tolerance = _ROUNDING_TOLERANCE if "number" in kinds else 1e-9
    if "formula" in kinds and _have_equal_values(first, second, tolerance=tolerance):
        return True
    if kinds in ({"identifier"}, {"formula"}) or kinds.isdisjoint(_UNTYPED_KINDS):
        return False
    return not set(first.numbers).isdisjoint(second.numbers)


def are_comparable(first: Entity, second: Entity) -> bool:
    """Return whether replacing `first` with `second` is a change of value."""
    if first.is_explicit != second.is_explicit:
        return False  # "twice a day" is "every 12 hours"
    if first.unit and second.unit:
        return first.unit.dimension == second.unit.dimension or (
            first.is_explicit and first.numbers == second.numbers
        )
    if {first.kind, second.kind} == {"formula", "number"}:
        return not re.search(
            r"[^\W\d⁰¹²³⁴-⁹]|[!,]", min(first, second, key=attrgetter("kind")).text
        )
    return first.kind == second.kind


def find_shared_spelling(entity: Entity, candidates: Iterable[Entity]) -> str:
    """Return the text of the first candidate that equals `entity`, or else `entity.text`.

    NLI models often treat two spellings of one value as different values.
    """
    for candidate in candidates:
        if entity.numbers == candidate.numbers and entity.unit and candidate.unit:
            if any(map(_COMPOUND_ADJECTIVE.fullmatch, (entity.text, candidate.text))):
                continue  # "a 5-minute walk" cannot become "walk 5-minute"
            is_money = "money" in (entity.unit.system, candidate.unit.system)
            if is_money and may_be_equal(entity, candidate):
                return candidate.text  # "pounds" is parsed as a mass, but may be a currency
        if entity.key == candidate.key or _is_equal_formula(entity, candidate):
            return candidate.text
    return entity.text


def _is_equal_formula(*entities: Entity) -> bool:
    """Detect a fraction and its decimal, or a formula and the same with its operands commuted."""
    first, second = sorted(entities, key=attrgetter("kind"))
    if first.kind != "formula" or second.kind not in ("formula", "number"):
        return False
    is_decimal = re.fullmatch(r"-?\d+/\d+ -?[\d.]+", f"{first.text} {second.text}")
    is_commuted = sorted(re.findall(r"\w", first.text)) == sorted(re.findall(r"\w", second.text))
    return bool(is_decimal or is_commuted) and _have_equal_values(first, second)


def _have_equal_values(*entities: Entity, tolerance: float = 1e-9) -> bool:
    if any(abs(number) > sys.float_info.max for entity in entities for number in entity.numbers):
        return False
    first, second = (
        entity.numbers[0] if entity.kind == "number" else entity.sample_value for entity in entities
    )
    return (
        first is not None and second is not None and cmath.isclose(first, second, rel_tol=tolerance)
    )


def _list_utc_times(time: Entity) -> set[int]:
    return {
        (3600 * (hour or 0) + (seconds or 0) - 60 * offset) % 86400
        for hour, seconds in time.interpretations
        for offset in time.utc_offsets
    }


def _has_shared_interpretation(first: Entity, second: Entity) -> bool:
    pairs = list(product(first.interpretations, second.interpretations))
    if first.kind == "date" and len(first.interpretations) > 1 and len(second.interpretations) > 1:
        # A writer uses one order of day and month, so 03/04 and 04/03 differ.
        pairs = pairs[:1]
    return any(
        all(
            first_part is None or second_part is None or first_part == second_part
            for first_part, second_part in zip(*pair, strict=True)
        )
        for pair in pairs
    )


def _are_amounts_close(first: Entity, first_unit: Unit, second: Entity, second_unit: Unit) -> bool:
    """Return whether an ambiguous unit or a rounded conversion explains the unequal values."""
    if first_unit.dimension != second_unit.dimension:
        units = {first_unit, second_unit}
        is_confusable = (
            units == {UNITS_BY_SYMBOL["m"], UNITS_BY_ENGLISH_NAME["minute"]}
            or units == {UNITS_BY_SYMBOL["£"], UNITS_BY_ENGLISH_NAME["pound"]}
            or {first_unit.dimension, second_unit.dimension} in CONFUSABLE_DIMENSIONS
        )
        is_us_dollar = any(re.search(r"(?i)\bU\.?S", amount.text) for amount in (first, second))
        return is_confusable and not is_us_dollar and first.numbers == second.numbers
    if first_unit.system == second_unit.system or first.numbers == second.numbers:
        return False
    tolerance = _RELATIVE_TOLERANCE * max(abs(first.base_value), abs(second.base_value))
    if first_unit.dimension == "heat":
        # A relative tolerance vanishes near 0 °C, where temperatures are rounded to a degree.
        tolerance = max(tolerance, Fraction(1))
    return abs(first.base_value - second.base_value) <= tolerance
