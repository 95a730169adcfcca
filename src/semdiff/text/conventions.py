"""Finds what two texts and their question say about how both texts are to be read."""

import re
from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from semdiff.text.entities.choices import parse_options
from semdiff.text.entities.literals import CODE_SPAN
from semdiff.text.markdown import states_order

_EMPHASIS_NAME = re.compile(
    r"\b(?:bold(?:ed|face)?|italic\w*|highlighted|negrit[ao]s?|cursiva|fett\w*|kursiv|en gras"
    r"|italique|grassetto)\b|太字|粗体",
    re.IGNORECASE,
)
_INDEXED_WORD = re.compile(r"\b([A-Za-z]{1,40})\[\d")


class Conventions(NamedTuple):
    choices: Mapping[str, str] = MappingProxyType({})
    """The options of a multiple-choice question, by letter."""
    inline_code: Collection[str] = ()
    """The code spans of either text. A code block with the same code is read as a span."""
    indexed_words: Collection[str] = ()
    """The words that both texts write as "word[1]", which may be an index and not a citation."""
    has_one_cited_text: bool = False
    """Whether only one text has markers such as "[1]", so that they replace no value."""
    has_meaningful_emphasis: bool = False
    """Whether both texts refer to emphasis, as in "Allergens are in bold"."""
    has_ordered_lists: bool = False
    """Whether the question asks for an order, so that bullets and rows cannot be moved."""


def detect_conventions(expected: str, actual: str, context: str | None) -> Conventions:
    texts = expected, actual
    return Conventions(
        choices=parse_options(context, *texts),
        inline_code={span[2] for text in texts for span in CODE_SPAN.finditer(text)},
        indexed_words=set.intersection(
            *(set(_INDEXED_WORD.findall(text) if "[" in text else ()) for text in texts)
        ),
        has_one_cited_text=sum(bool(re.search(r"\[\d", text)) for text in texts) == 1,
        has_meaningful_emphasis=any("*" in text or "_" in text for text in texts)
        and all(map(_EMPHASIS_NAME.search, texts)),
        has_ordered_lists=states_order(context or ""),
    )
