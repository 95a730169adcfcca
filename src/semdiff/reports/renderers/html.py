"""Renders a report as one self-contained HTML page. The template escapes every value."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from rapidfuzz import fuzz

from semdiff import explanation
from semdiff.decisions import SEVERITIES, Difference, get_severity
from semdiff.escaping import escape_line, escape_unprintable
from semdiff.reports.model import Report, format_turn_counts
from semdiff.reports.renderers.highlights import TextSpan, diff_words, merge_spans

_MAX_ALIGNED_LENGTH = 20_000  # in characters. Alignment takes quadratic time
_MAX_FUZZY_QUERY_LENGTH = 400
_MIN_FUZZY_SCORE = 75


def render_html(report: Report) -> str:
    template, style, script = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(
        report=report,
        explanation=explanation,
        escape_line=escape_line,
        escape_unprintable=escape_unprintable,
        severities=SEVERITIES,
        get_severity=get_severity,
        format_turn_counts=format_turn_counts,
        highlight_sides=_highlight_sides,
        highlight_full_texts=_highlight_full_texts,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _highlight_sides(difference: Difference) -> list[list[TextSpan] | None]:
    """Return the spans of the expected and the actual side, or None for an absent side."""
    sides = explanation.format_sides(difference)
    expected, actual = sides.get("-"), sides.get("+")
    if expected and actual and len(expected) + len(actual) <= _MAX_ALIGNED_LENGTH:
        return list(diff_words(expected, actual))
    return [
        None if side is None else [TextSpan(side, is_changed=True)] for side in (expected, actual)
    ]


def _highlight_full_texts(differences: list[Difference]) -> list[list[TextSpan]]:
    """Return the spans of both texts of one field, or [] if `differences` contain them in full."""
    texts = [escape_unprintable(text) for text in differences[0].texts or ()]
    claims_by_side = [
        [explanation.format_sides(difference).get(sign, "") for difference in differences]
        for sign in "-+"
    ]
    if all(text.strip() in claims for text, claims in zip(texts, claims_by_side, strict=False)):
        return []
    return list(map(_highlight_claims, texts, claims_by_side, strict=True))


def _highlight_claims(text: str, claims: list[str]) -> list[TextSpan]:
    changed_flags = bytearray(len(text))
    for claim in filter(None, "\n".join(claims).split("\n")):
        start, end = _locate_claim(claim, text)
        changed_flags[start:end] = b"\1" * (end - start)
    return merge_spans(text, changed_flags)


def _locate_claim(claim: str, text: str) -> tuple[int, int]:
    """Return the start and end offsets of `claim` in `text`, or (0, 0) if there is no match.

    A claim has no emphasis markup or line breaks, so an exact match may not exist.
    """
    if (start := text.find(claim)) >= 0:
        return start, start + len(claim)
    if len(text) > _MAX_ALIGNED_LENGTH:
        return 0, 0
    query = claim[:_MAX_FUZZY_QUERY_LENGTH]
    match = fuzz.partial_ratio_alignment(query, text, score_cutoff=_MIN_FUZZY_SCORE)
    return (match.dest_start, match.dest_end) if match else (0, 0)
