"""Finds a changed source, if both texts name their sources."""

import re
from collections.abc import Sequence

from semdiff.cascade.pair import TextPair
from semdiff.decisions import Difference

_NAME_PART = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)*")
_IGNORED_PARTS = {"pdf", "md", "txt", "doc", "docx", "htm", "html", "http", "https", "www", "the"}
_MAX_COMPARED_SOURCES = 100


def find_changed_sources(pair: TextPair, layer: str) -> Difference | None:
    """Compare the sources of the whole texts, and then those of each sentence that both have."""
    if not (pair.expected.sources and pair.actual.sources):
        return None
    source_lists: list[tuple[Sequence[str], Sequence[str]]]
    source_lists = [(pair.expected.sources, pair.actual.sources)]
    cited_claims = pair.with_changed_claims(
        *([claim for claim in side.claims if claim.sources] for side in pair.sides)
    )
    source_lists += [
        (expected.sources, actual.sources)
        for expected, actual in cited_claims.match_changed_claims(lambda claim: claim.template)
    ]
    for expected, actual in source_lists:
        dropped, added = _subtract_sources(expected, actual), _subtract_sources(actual, expected)
        if (dropped and pair.requires(pair.forward)) or (added and pair.requires(pair.backward)):
            return pair.reject(
                layer,
                "a cited source changed",
                excerpts=("; ".join(dropped) or None, "; ".join(added) or None),
            )
    return None


def _subtract_sources(names: Sequence[str], other_names: Sequence[str]) -> list[str]:
    """Return the `names` that are neither a longer nor a shorter form of one of `other_names`."""
    other_parts = set(map(_split_name, other_names))
    candidates = list(other_parts)[:_MAX_COMPARED_SOURCES]
    return [
        name
        for name in dict.fromkeys(names)
        if (parts := _split_name(name)) not in other_parts
        and not any(parts <= other or other <= parts for other in candidates)
    ]


def _split_name(name: str) -> frozenset[str]:
    """Return the words of a source, so that "Refund Policy" equals "refund_policy.pdf"."""
    return frozenset(_NAME_PART.findall(name.lower())) - _IGNORED_PARTS or frozenset([name])
