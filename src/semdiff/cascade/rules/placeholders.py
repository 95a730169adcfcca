"""Finds an unfilled template placeholder, which models take for a name."""

import re
from collections.abc import Iterator

from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import TextPair, order_excerpts
from semdiff.decisions import Difference

_PLACEHOLDER = re.compile(
    r"\{\{ ?[\w.]{1,60} ?\}\}|\[(?i:(?:your|insert) [\w' ]{1,40}|(?:[\w']{1,20}[ _]){0,2}name)\]"
)


def find_placeholders(pair: TextPair) -> Iterator[Difference]:
    """Yield the first placeholder of a text, if the other text has none."""
    for direction in pair.required_directions:
        for claim in direction.source.changed_claims:
            if match := _PLACEHOLDER.search(claim.text):
                if not _PLACEHOLDER.search(direction.target.text):
                    yield pair.reject(
                        STRUCTURAL,
                        f"the placeholder {match[0]} was {direction.unmatched_kind}",
                        kind=direction.unmatched_kind,
                        excerpts=order_excerpts(direction, claim.text),
                    )
                break
