"""Runs the entity extractors in priority order and resolves overlaps between their results."""

import re
from collections.abc import Iterable
from functools import lru_cache

from semdiff.text.entities.amounts import extract_amounts, extract_implicit_quantities
from semdiff.text.entities.choices import extract_choices
from semdiff.text.entities.dates import extract_dates
from semdiff.text.entities.entity import Entity
from semdiff.text.entities.formulas import extract_formulas
from semdiff.text.entities.literals import extract_identifiers, extract_verbatim_entities
from semdiff.text.entities.numerals import extract_numerals
from semdiff.text.entities.symbols import extract_symbols
from semdiff.text.entities.times import convert_timestamps_to_utc, extract_times


@lru_cache(maxsize=4096)  # the two texts of a pair share most of their sentences
def extract_entities(sentence: str, language: str) -> tuple[Entity, ...]:
    """Return the entities of `sentence` in order. Of two that overlap, the more specific wins."""
    entities: list[Entity] = []
    occupied_mask = bytearray(len(sentence))

    def is_free(start: int, end: int) -> bool:
        return not any(occupied_mask[start:end])

    def add_entities(candidates: Iterable[Entity]) -> None:
        for entity in candidates:
            if is_free(entity.start, entity.end):
                occupied_mask[entity.start : entity.end] = b"\1" * len(entity.text)
                entities.append(entity)

    numerals = extract_numerals(sentence, language)
    add_entities(extract_verbatim_entities(sentence))
    add_entities(extract_choices(sentence))
    add_entities(extract_dates(sentence, numerals, language))
    add_entities(extract_times(sentence, numerals, language))
    free_numerals = [numeral for numeral in numerals if is_free(numeral.start, numeral.end)]
    amounts = extract_amounts(sentence, free_numerals, language)
    # "5mg" and "1.234.567" also match as identifiers, but parse completely as amounts.
    add_entities(amount for amount in amounts if _is_standalone_amount(amount, sentence))
    add_entities(extract_formulas(sentence))
    add_entities(extract_identifiers(sentence))
    add_entities(amounts)
    add_entities(extract_implicit_quantities(sentence, language))
    add_entities(extract_symbols(sentence))
    return convert_timestamps_to_utc(sorted(entities, key=lambda entity: entity.start))


def _is_standalone_amount(amount: Entity, sentence: str) -> bool:
    """Return whether `amount` has a unit, scale or digit grouping, and is not in an identifier."""
    prefix = sentence[max(0, amount.start - 2) : amount.start]
    suffix = sentence[amount.end : amount.end + 2]
    return bool(
        (amount.unit or re.search(r"[kKM,]|\.\d{3}\.|^\D*[1-9]\d*[ ']\d{3}", amount.text))
        and not re.search(r"[A-Za-z_#]-?\Z|\d\.\Z", prefix)
        and not re.match(r"[A-Za-z\d_]|-[A-Z]|\.\d", suffix)
    )
