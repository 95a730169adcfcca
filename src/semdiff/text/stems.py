"""Language-independent stemming by prefix, for approximate word matching between sentences."""

import re
from functools import lru_cache

_STEM = re.compile(r"[\u2e80-\ud7ff]|\d+|([^\W\d\u2e80-\ud7ff]{4,5})[^\W\d\u2e80-\ud7ff]*")


def list_stems(text: str) -> list[str]:
    """Return the stems of `text` in order: numbers, CJK characters and five-letter word prefixes.

    Words of up to three letters are omitted, since most are function words.
    """
    return [match[1] or match[0] for match in _STEM.finditer(text.lower())]


@lru_cache(maxsize=4096)
def extract_stems(text: str) -> frozenset[str]:
    """Return the distinct stems of `text`."""
    return frozenset(list_stems(text))
