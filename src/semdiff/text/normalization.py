"""Rewrites a block of prose without the differences that cannot carry meaning."""

import re
import unicodedata

from semdiff.text.entities.literals import CODE_SPAN

_EMPHASIS = re.compile(
    r"(?<![A-Za-z\d*_\\])(?!__[a-z_]+__)(\*{1,3}|_{1,3})(?=[^\s*_./])(.{1,500}?)(?<=\S)\1"
    r"(?![A-Za-z\d*_])"
)
_MENU_PATH = re.compile(r"`([A-Z][\w &]{1,40}(?:(?: [>›»→]| ->) [A-Z][\w &]{1,40}){1,9})`")
# A link whose text is a number is a citation.
_LINK = re.compile(r"\[(?!\d\d?\])([^\[\]\n]{1,300})\]\(([^\s()]{1,2000})\)")
_ESCAPE = re.compile(r"\\(?:(_|\$(?=\d)|\[(?=\d\d?\\\]))|(?<=\d\\)(\]))")
# sentencex never splits inside quotes, so a quoted passage would be one long claim.
_QUOTED_PASSAGE = re.compile(r'(?<!\S)"(?=[^"]*?[a-z][.!?] [A-Z])([^"\s][^"]{80,})"')
_TYPOGRAPHY_TABLE = str.maketrans("‘’“”‑", "''\"\"-", "\u200b\u2060\ufeff\xad")
_TIMESTAMP = re.compile(
    r"(?<![\w/=-])(?P<date>\d{4}-\d\d-\d\d)(?:T|(?= \d\d:\d\d:) )"
    r"(?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?)"
    r"(?: ?(?P<zone>Z|(?:\+|(?<! )-)\d\d(?::?\d\d)?))?(?![\w-]|:\d)"
)
_CHEMICAL_SUBSCRIPT = re.compile("(?:(?<=[A-Z)])|(?<=[A-Z][a-z]))[₀-₉]+")
# Ends at a space if possible. NFC normalization takes quadratic time on a long run of accents.
_NORMALIZATION_SEGMENT = re.compile(r".{1,500}\S{0,500}", re.DOTALL)


def normalize_text(text: str, *, describe_emphasis: bool = False) -> str:
    """Remove emphasis, typographic variants and extra whitespace, except in code spans.

    With `describe_emphasis`, "**rice**" becomes "rice (in bold)".
    """
    segments = _NORMALIZATION_SEGMENT.findall(text)
    text = "".join(unicodedata.normalize("NFC", segment) for segment in segments)
    text = text.encode(errors="backslashreplace").decode()
    text = _MENU_PATH.sub(r"\1", text)
    code_spans: list[str] = []

    def mask_code_span(match: re.Match[str]) -> str:
        code_spans.append(match[0])
        return "\0"

    text = CODE_SPAN.sub(mask_code_span, text.replace("\0", "\ufffd")).translate(_TYPOGRAPHY_TABLE)
    text = _LINK.sub(lambda link: link[2] if link[1] == link[2] else f"{link[1]} ({link[2]})", text)
    if describe_emphasis:
        text = _EMPHASIS.sub(_describe_emphasis, text)
    text = " ".join(_EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text)).split())
    text = _ESCAPE.sub(r"\1\2", text)  # some models escape every underscore or dollar sign
    text = _TIMESTAMP.sub(_format_timestamp, text)
    text = _CHEMICAL_SUBSCRIPT.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _QUOTED_PASSAGE.sub(r"\1", text)
    remaining_spans = iter(code_spans)
    return re.sub("\0", lambda _: next(remaining_spans), text)


def _describe_emphasis(match: re.Match[str]) -> str:
    if ":" in (match[2][-1], match.string[match.end() : match.end() + 1]):  # a label
        return match[0]
    return f"{match[2]} (in {'italics' if len(match[1]) == 1 else 'bold'})"


def _format_timestamp(match: re.Match[str]) -> str:
    """Write an ISO 8601 timestamp as prose does, where "08:00-09:00" is a range."""
    zone = f" UTC{match['zone'].removesuffix('Z')}" if match["zone"] else ""
    time = match["time"].rstrip("0").rstrip(".") if "." in match["time"] else match["time"]
    return f"{match['date']} {time}{zone}"
