"""Masks secrets in text, including those escaped for Markdown, HTML, JSON or a URL."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

type Span = tuple[int, int]


class _Decoder(NamedTuple):
    pattern: re.Pattern[str]
    decode_match: Callable[[re.Match[str]], str]


_ESCAPE = re.compile(
    r"\\(?:u(?P<code>[0-9a-fA-F]{4})|x(?P<byte>[0-9a-fA-F]{2})|(?P<character>[nrt_]|[^\w\s]))"
    r"|(?P<entity>&#?\w{1,10};)"
    r"|(?i:%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3})"
)
_CONTROL_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_ASCII_PUNCTUATION = {"‘": "'", "’": "'", "“": '"', "”": '"', "‑": "-"}
_FORMATTING = re.compile(
    r"[*`\u200b-\u200d\u2060\ufeff\xad‘’“”‑]|~~|(?P<space>[^\S\r\n]{2,}|[^\S\r\n ])"
)
_EMPHASIS_UNDERSCORES = re.compile(r"(?<!_)(?:\b_++|_++\b)")


def mask_matches(patterns: Sequence[re.Pattern[str]], text: str, placeholder: str) -> str:
    """Replace each match of a pattern in `text`, literal or decoded, with `placeholder`.

    A match within `placeholder` is skipped, so masking is idempotent.
    """
    if not patterns:
        return text
    spans = sorted(_find_spans(patterns, text, placeholder, _DECODERS))
    return replace_spans(text, spans, placeholder)


def replace_spans(text: str, spans: Iterable[Span], placeholder: str) -> str:
    """Replace sorted `spans` with `placeholder`. Adjacent or overlapping spans are merged."""
    segments: list[str] = []
    offset = 0
    for start, end in spans:
        if start > offset or not segments:
            segments += [text[offset:start], placeholder]
        offset = max(offset, end)
    return "".join([*segments, text[offset:]]) if segments else text


def compute_name_digest(name: str) -> str:
    """Return the suffix that keeps a shortened or redacted name unique.

    Stored names contain it, so the algorithm must not change.
    """
    import hashlib  # lazy, since loading OpenSSL slows `import semdiff`

    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:10]


def _find_spans(
    patterns: Sequence[re.Pattern[str]], text: str, placeholder: str, decoders: Sequence[_Decoder]
) -> list[Span]:
    """Return the spans of `text` that match, directly or after each of `decoders` is applied."""
    spans = [
        match.span()
        for pattern in patterns
        for match in pattern.finditer(text)
        if match[0] and not _is_within_placeholder(match, placeholder)
    ]
    for index, decoder in enumerate(decoders):
        decoded_text = decoder.pattern.sub(decoder.decode_match, text)
        if decoded_text != text:
            decoded_spans = _find_spans(patterns, decoded_text, placeholder, decoders[index + 1 :])
            if decoded_spans:
                spans += _map_spans_to_source(decoded_spans, text, decoder)
            break
    return spans


def _map_spans_to_source(spans: list[Span], source: str, decoder: _Decoder) -> list[Span]:
    """Convert spans of the decoded text to spans of `source`."""
    # The source span of each character of the decoded text.
    starts: list[int] = []
    ends: list[int] = []
    offset = 0
    for match in decoder.pattern.finditer(source):
        decoded_length = len(decoder.decode_match(match))
        starts += [*range(offset, match.start()), *[match.start()] * decoded_length]
        ends += [*range(offset + 1, match.start() + 1), *[match.end()] * decoded_length]
        offset = match.end()
    starts += range(offset, len(source))
    ends += range(offset + 1, len(source) + 1)
    return [(starts[start], ends[end - 1]) for start, end in spans]


def _is_within_placeholder(match: re.Match[str], placeholder: str) -> bool:
    length = len(placeholder)
    return placeholder in match.string[max(match.end() - length, 0) : match.start() + length]


def _decode_escape(match: re.Match[str]) -> str:
    if digits := match["code"] or match["byte"]:
        return chr(int(digits, 16))
    if character := match["character"]:
        return _CONTROL_ESCAPES.get(character, character)
    return html.unescape(match[0]) if match["entity"] else unquote(match[0])


def _decode_formatting(match: re.Match[str]) -> str:
    return " " if match["space"] else _ASCII_PUNCTUATION.get(match[0], "")


# Each decodes the output of the previous one. Escapes can be nested, as in a URL within JSON.
_DECODERS: tuple[_Decoder, ...] = (
    _Decoder(_ESCAPE, _decode_escape),
    _Decoder(_ESCAPE, _decode_escape),
    _Decoder(_FORMATTING, _decode_formatting),
    _Decoder(_EMPHASIS_UNDERSCORES, lambda _: ""),
)
