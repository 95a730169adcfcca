"""Extracts the entities that are compared literally: code, URLs and identifiers."""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from operator import itemgetter

from semdiff.text.entities.entity import Entity

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,2000}?)(?<!`)\1(?!`)")

# ASCII classes throughout, because in Chinese and Japanese the next word follows without a space.
_URL_OR_CODE = re.compile(
    r"""(?P<URL>(?:[a-z]{2,12}://|www\.)[!#-'*-;=?-Z^-~]*[\w/=#&]
        | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)
      | (?P<code>(?<![\w/.~<-])(?:--[a-z][\w-]* | (?:~|\.\.?)?/[a-z_.][\w./-]*[\w/])
        | \b[A-Za-z]:\\[\w\\.-]*\w
        | (?<=\w\w\ )(?:-[A-Za-z]{1,3}(?=[.,]?(?:\ (?![-+*/=])|\Z)) | \.\.(?!\.))
        | (?<![\w%])(?:[%\\][A-Za-z](?![A-Za-z])[-/:.]?)*[%\\][A-Za-z]\b)""",
    re.VERBOSE | re.ASCII,
)
_PHONE_NUMBER = re.compile(
    r"(?<![\w.,-])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,5}|\(?\d{3}\)?[ .-]?\d{3}[.-]\d{4})(?!\w)"
)
_TOKEN = re.compile(r"#?\w+(?:[-./]\w+)*(?:\(\)|\+\+|#)?", re.ASCII)
_CODE_TOKEN = re.compile(r"_|[a-z]{2}[A-Z]|[a-z]{2}\.[a-z]{2}|\w(?:\(\)|\+\+|#)$")
_NUMERIC_TOKEN = re.compile(
    r"[\d.]+(?:[-/][\d.]+)?(?:st|nd|rd|th|s|x|e-?\d+)?(?:[-/][A-Za-z][a-z]+)*"
)
_PREFIXED_NUMBER = re.compile(r"(?:[a-z]{3,}-)+[\d./]{1,4}s?")


def extract_verbatim_entities(text: str) -> Iterator[Entity]:
    """Yield code, URLs, email addresses and phone numbers, whose content is not parsed further.

    The order is by priority, since the first of two that overlap wins.
    """
    for match in CODE_SPAN.finditer(text):
        if not re.fullmatch(r"v?[1-9][\d.]* ?[A-Za-z%]{0,3}", match[2]):  # `90s` is an amount
            yield Entity("code", match[0], match.start(), match[2].strip())
    for match in _URL_OR_CODE.finditer(text):
        if match["URL"]:
            yield Entity("URL", match[0], match.start(), match[0].removesuffix("/"))
        else:
            yield Entity("code", match[0], match.start(), match[0])
    for match in _PHONE_NUMBER.finditer(text):
        yield Entity("identifier", match[0], match.start(), re.sub(r"\D", "", match[0]))


def extract_identifiers(text: str) -> Iterator[Entity]:
    """Yield identifiers such as A-48213, 2.8.1, 007 and max_retries."""
    for match in _TOKEN.finditer(text):
        token = match[0].removeprefix("#")
        if re.search(r"\d", token):
            is_serial = re.fullmatch(r"0\d+|\d{16,}|\d+(?:\.\d+){2,}|\d+(?:-\d+){2,}", token)
            is_numeric = _NUMERIC_TOKEN.fullmatch(token) or _PREFIXED_NUMBER.fullmatch(token)
            is_fraction = token.isdigit() and text[match.start() - 1 : match.start()] == "."
            if is_fraction or (is_numeric and not is_serial):
                continue
            token = token.removeprefix("v") if re.fullmatch(r"v[\d.]+", token) else token
            # "350F" and "v2" may be written elsewhere as a number and a word.
            number = re.fullmatch(r"[A-Za-z]?(\d{1,9}(?:\.\d{1,9})?)[A-Za-z]{0,4}", token)
            numbers = (Fraction(number[1]),) if number else ()
            yield Entity("identifier", match[0], match.start(), token, numbers)
        elif _CODE_TOKEN.search(token) and token.strip("_"):
            yield Entity("identifier", match[0], match.start(), token)


def parse_code_block(code: str) -> Entity:
    """Return `code` as one entity whose value ignores margins, blank lines and JSON layout."""
    value = textwrap.dedent("\n".join(line.rstrip() for line in code.split("\n") if line.strip()))
    if "\n" not in value:
        value = value.removeprefix("$ ")  # a shell prompt
    if value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):  # invalid JSON is compared as text
            # Pairs preserve duplicate keys. The tag distinguishes a float from a string.
            value = repr(
                json.loads(
                    value,
                    object_pairs_hook=lambda pairs: ("{}", sorted(pairs, key=itemgetter(0))),
                    parse_float=lambda digits: ("float", digits),
                )
            )
    return Entity("code", code, 0, value)
