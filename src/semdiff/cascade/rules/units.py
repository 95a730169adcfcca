"""Finds an equal number whose unit or precision changed, where the question makes that matter."""

import re
from collections.abc import Iterator
from decimal import Decimal

from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import TextPair
from semdiff.decisions import Difference
from semdiff.text.entities.entity import Entity
from semdiff.text.entities.vocabulary import load_vocabulary

_SHARE_WORD = re.compile(r"[%％]|per ?cent|prozent|pour ?cent|por ?c[ie]", re.IGNORECASE)
_PRECISION_WORD = re.compile(r"significant (?:fig|digit)|sig figs|decimal places", re.IGNORECASE)
_DECIMAL = re.compile(r"\d+(?:\.\d+)?")


def find_changed_precision(pair: TextPair) -> Difference | None:
    """Detect "2.50" for "2.5", if the question or the expected text is about precision."""
    if not _PRECISION_WORD.search(f"{pair.context} {pair.expected.text}"):
        return None
    expected, actual = (
        {Decimal(digits): digits for digits in _DECIMAL.findall(side.text)} for side in pair.sides
    )
    for value, digits in expected.items():
        if actual.get(value, digits) != digits and pair.required_directions:
            return pair.reject(STRUCTURAL, f"a fact changed: {digits} became {actual[value]}")
    return None


def find_changed_units(pair: TextPair) -> Iterator[Difference]:
    if not pair.required_directions:
        return
    for expected, actual in pair.match_changed_claims(lambda claim: claim.template):
        question = " ".join([pair.context or "", *(parent.text for parent in expected.ancestors)])
        for entities in zip(expected.explicit_entities, actual.explicit_entities, strict=True):
            amount, number = sorted(entities, key=lambda entity: entity.kind)
            if (amount.kind, number.kind) != ("amount", "number"):
                continue
            text = " ".join([question, *expected.template])
            if amount.numbers == number.numbers and _lacks_unit(text, amount, pair.language):
                yield pair.reject(
                    STRUCTURAL,
                    f"a fact changed: {entities[0].text} became {entities[1].text}",
                    excerpts=(expected.text, actual.text),
                )


def _lacks_unit(text: str, amount: Entity, language: str) -> bool:
    """Return whether a bare number in `text` cannot have the unit of `amount`."""
    assert amount.unit
    if amount.unit.dimension == "share":
        return not _SHARE_WORD.search(text)
    vocabulary = load_vocabulary(language)
    names = re.findall(rf"(?<![\w'])(?:{vocabulary.unit_pattern})(?![\w'])", text)
    units = set(map(vocabulary.lookup_unit, names))
    has_rival = any(unit.dimension == amount.unit.dimension for unit in units)
    return has_rival and amount.unit not in units
