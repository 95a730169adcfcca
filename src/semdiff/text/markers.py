"""Rewrites the starts of lines so that a Markdown parser reads them as their writer meant them."""

import re

WORD_JOINER = "\u2060"
"""Invisible. It prevents a leading operator from being parsed as markup."""

_SIGNED_VALUE = r"[$€£¥₹]\s?\d|\d[\d.,]*\s?(?:[%°$€£]|[A-Z]{3}\b|$)"
_UNICODE_BULLET = re.compile(r"^([ \t]*)[•◦▪‣·–][ \t]+", re.MULTILINE)
_BULLET = re.compile(r"(?P<indent>[ \t]*)(?P<marker>[-+–])[ \t]+(?P<item>\S.*)")
_LEADING_COMPARISON = re.compile(r"^(?=>[ \t]*[\d=$€£])", re.MULTILINE)  # "> 5" is no quotation
_STEP_LABEL = re.compile(r"^([*_]{0,2})Step (\d\d?)[:.)]\1:? +", re.MULTILINE)
_KEYCAP_NUMBER = re.compile(r"^(\d)\ufe0f?\u20e3 +", re.MULTILINE)
_INLINE_NUMBER = re.compile(r"(?:^|(?<=:) |[,;]? )(\d\d?)[.)] (?=\S)")
_MIN_INLINE_ITEMS = 3  # "1. Set it to 2. Then save." has one item


def normalize_markers(source: str) -> str:
    """Convert list markers to Markdown syntax, and protect signs. `source` has no code block."""
    source = "\n".join(map(_split_inline_list, _protect_signs(source.split("\n"))))
    source = _UNICODE_BULLET.sub(r"\1- ", source)
    source = _KEYCAP_NUMBER.sub(r"\1. ", _STEP_LABEL.sub(r"\2. ", source))
    return _LEADING_COMPARISON.sub(WORD_JOINER, source)


def _protect_signs(lines: list[str]) -> list[str]:
    """Keep a "+" or "-" that may be a sign, as in "+ $500" or a diff, in the text of its item."""
    bullets = [_BULLET.match(line) for line in lines]
    markers_by_indent: dict[str, list[str]] = {}
    for bullet in filter(None, bullets):
        markers_by_indent.setdefault(bullet["indent"], []).append(bullet["marker"])
    mixed_indents = {
        indent
        for indent, markers in markers_by_indent.items()
        if "+" in markers and len(set(markers)) > 1
    }

    def protect_sign(bullet: re.Match[str]) -> str:
        indent, marker, item = bullet.groups()
        is_value = re.match(_SIGNED_VALUE, item)
        if is_value and len(markers_by_indent[indent]) == 1 and marker == "–":
            return f"{indent}−{item}"
        is_sign = is_value and (marker == "+" or len(markers_by_indent[indent]) == 1)
        if is_sign or indent in mixed_indents:
            return f"{indent}- {WORD_JOINER}{marker.replace('–', '-')} {item}"
        return bullet[0]

    return [
        protect_sign(bullet) if bullet else line
        for line, bullet in zip(lines, bullets, strict=True)
    ]


def _split_inline_list(line: str) -> str:
    """Put each item of "1. Yes 2. No 3. Yes" on its own line."""
    matches = list(_INLINE_NUMBER.finditer(line))
    numbers = [int(match[1]) for match in matches]
    if len(numbers) < 2 or numbers != list(range(1, len(numbers) + 1)) or "`" in line:
        return line
    is_short = len(line[matches[0].end() : matches[1].start()].split()) == 1
    introduction = line[: matches[0].start()]
    if introduction[-1:] not in ("", ":") or not (is_short or len(numbers) >= _MIN_INLINE_ITEMS):
        return line
    return _INLINE_NUMBER.sub(r"\n\1. ", line).lstrip("\n")
