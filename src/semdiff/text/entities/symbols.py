"""Extracts operators, status marks and ratings, which models handle poorly or ignore."""

import re
import unicodedata
from collections.abc import Hashable, Iterator

from semdiff.text.emoji import find_emoji
from semdiff.text.entities.entity import Entity

_SYMBOL = re.compile(
    # Between two names, ">" separates the parts of a menu path.
    r"(?<=[^\W\d]{2} )(?P<separator>[>›»→]|->)(?= [A-Z][\w-])"
    r"|[<>]=?(?=\s?[\d$€£])|(?<![^ ])(?:[<>=!]=?|[-+*/×÷]|\*\*|&&|\|\|?|<-|[-=]>)(?= )"
    r"|(?<=\b\w)=(?=[\d-])|\[[ xX]\]|\A\([ •]\)|[¬±←-⇿∀-⋿▲▼](?<![−∞√])"
)
_ASCII_SYMBOLS = {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*", "÷": "/"}
_ASCII_SYMBOLS |= {"→": "->", "⇒": "->", "=>": "->", "←": "<-", "⇐": "<-"}
_USUAL_MAX_RATING = 5
_RATING = re.compile("(?P<filled>[★⭐]+)☆*")


def extract_symbols(text: str) -> Iterator[Entity]:
    for emoji in find_emoji(text):
        if emoji.is_value:
            yield Entity("symbol", emoji.text, emoji.start, _normalize_emoji(emoji.text))
    for match in _SYMBOL.finditer(text):
        symbol = "->" if match["separator"] else match[0].lower()
        yield Entity("symbol", match[0], match.start(), _ASCII_SYMBOLS.get(symbol, symbol))


def _normalize_emoji(emoji: str) -> Hashable:
    symbol = emoji.replace("\ufe0f", "")
    if rating := _RATING.fullmatch(symbol):
        empty_count = 0 if len(symbol) == _USUAL_MAX_RATING else symbol.count("☆")
        return "★" * len(rating["filled"]) + "☆" * empty_count
    name = unicodedata.name(symbol, "") if len(symbol) == 1 else ""
    if "CHECK" in name:
        return "[x]"
    if "CROSS" in name or name.endswith(" X"):
        return "✗"
    return {"☐": "[ ]", "➡": "->", "⬅": "<-"}.get(symbol, symbol)
