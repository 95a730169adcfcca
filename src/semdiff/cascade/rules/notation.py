"""Finds sentences with the same words in which a mark, a bracket or a letter's case differs."""

import re
from collections.abc import Hashable, Iterator
from itertools import product

from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import TextPair
from semdiff.decisions import Difference
from semdiff.text.claims import Claim
from semdiff.text.language import ENGLISH

_WORD = re.compile(r"[^\W_]+")
# Marks that are never punctuation. "5+" is another spelling of "≥5".
_OPERATOR = re.compile(
    r"[±∓√¬≤≥≠⌈⌊]|[<>]=?(?= ?[\d$€£])|!=|\+/-|(?<=\d)\+(?![\w(])(?! [\d(a-z]\b)"
    r"|(?<![^ (])!(?=[a-z(])"
    r"|(?:(?<=: )|(?<= is )|(?<= was ))\((?=[$€£][\d,.]+\))"  # a negative amount in accounting
)
_OPERATOR_SPELLINGS = {"<=": "≤", ">=": "≥", "+": "≥", "!=": "≠", "+/-": "±", "!": "¬"}
# Strikethrough, meaningful emphasis and footnote marks, which apply to the words next to them.
_ANNOTATION = re.compile(
    r"~~|</?(?:del|s|u|mark)>|\(in (?:bold|italics)\)|\[\^\w+\](?!:)|(?<=\w)[*†‡](?![\w*(])"
)
_ENCLOSURES = re.compile(r"\([^()]+\)"), re.compile(r'"[^"]+"')
_NUMBER_SEPARATOR = re.compile(r"(?<=\d)\W{1,3}(?=\d)")
_FORMULA_MARK = re.compile(r"[!'′|]")
# Brackets that override precedence, around operands that are words: "(price + tax) * quantity".
_SUM = r"\(([^()]{1,100} (?:[-+]|OR|\|\|) [^()]{1,100})\)"
_BINDING_BRACKETS = re.compile(
    rf"{_SUM} (?:[*/×÷]|AND|&&) | (?:[*/×÷]|AND|NOT|&&) {_SUM}|[_^√]{_SUM}"
)
_ACRONYM = re.compile(r"\b(?:US|IT|WHO)\b")  # the acronyms that are pronouns in lower case
# English words and abbreviations. Any other two letters are a symbol, as in "Co" and "CO".
_TWO_LETTER_WORD = re.compile(
    "a[himnst]|b[ey]|d[or]|eu|fi|go|h[eir]|i[dfnpst]|m[ersy]|no|o[fhknrs]|p[cm]|qr|s[ot]|t[ov]"
    "|u[ikps]|vs|w[ei]",
    re.IGNORECASE,
)


def find_notation_changes(pair: TextPair) -> Iterator[Difference]:
    def list_words(claim: Claim) -> Hashable | None:
        text = _ANNOTATION.sub(" ", claim.text).lower()
        return None if claim.is_code else tuple(_WORD.findall(text)) or None

    if not pair.required_directions:
        return
    for claims in pair.match_changed_claims(list_words):
        reason = _describe_mark_change(*claims)
        if reason := reason or _describe_case_change(*claims, pair.language):
            yield pair.reject(STRUCTURAL, reason, excerpts=(claims[0].text, claims[1].text))


def _describe_mark_change(expected: Claim, actual: Claim) -> str | None:
    if _list_annotated_words(expected) != _list_annotated_words(actual):
        return "strikethrough, emphasis or a footnote applies to other words"
    if any(_has_moved_enclosure(expected, actual, pattern) for pattern in _ENCLOSURES):
        return "brackets or quotes enclose other words"
    if _list_marks(expected) != _list_marks(actual):
        return "an operator changed"
    separators = (_NUMBER_SEPARATOR.findall(claim.text) for claim in (expected, actual))
    if any(_is_range_and_list(*pair) for pair in zip(*separators, strict=False)):
        return "one has a range where the other has a list"
    expected_groups, actual_groups = (
        [_WORD.findall("".join(match)) for match in _BINDING_BRACKETS.findall(claim.text)]
        for claim in (expected, actual)
    )
    if expected_groups != actual_groups:
        return "the brackets changed"
    for claim, other in ((expected, actual), (actual, expected)):
        is_signed_value = claim.text.startswith("+ ") and not any(claim.template)
        if is_signed_value and other.block.bullet == "-" and other.text[0] != "+":
            return "a sign changed"
        if claim.text == f"{other.text} .":
            return 'only one text has the argument "."'
        if claim.is_question and claim.text[:-1].lower() == other.text.lower().rstrip(".。!！"):
            return "one is a statement, the other a question"
    return None


def _is_range_and_list(*separators: str) -> bool:
    return bool({"-", "–"} & {*separators} and {", ", " & "} & {*separators})


def _list_annotated_words(claim: Claim) -> list[int]:
    """Return the number of words between the annotations of `claim`."""
    return [len(_WORD.findall(part)) for part in _ANNOTATION.split(claim.text)]


def _has_moved_enclosure(expected: Claim, actual: Claim, pattern: re.Pattern[str]) -> bool:
    """Return whether each text encloses a range of words that overlaps one that the other does."""

    def list_ranges(text: str) -> set[range]:
        return {
            range(*(len(_WORD.findall(text, 0, offset)) for offset in match.span()))
            for match in pattern.finditer(text)
        }

    expected_ranges, actual_ranges = list_ranges(expected.text), list_ranges(actual.text)
    return any(
        set(first) & set(second)
        for first, second in product(
            expected_ranges - actual_ranges, actual_ranges - expected_ranges
        )
    )


def _list_marks(claim: Claim) -> list[str]:
    operators = [_OPERATOR_SPELLINGS.get(mark, mark) for mark in _OPERATOR.findall(claim.text)]
    formulas = "".join(entity.text for entity in claim.entities if entity.kind == "formula")
    return operators + _FORMULA_MARK.findall(formulas.replace("′", "'"))


def _describe_case_change(expected: Claim, actual: Claim, language: str) -> str | None:
    texts = expected.text, actual.text
    if language != ENGLISH or any(text.isupper() and " " in text for text in texts):
        return None
    if len({len(_ACRONYM.findall(text)) for text in texts}) > 1:
        return "one has an acronym where the other has a word"
    if any(text.islower() and " " in text for text in texts):
        return None
    # "5 mL" equals "5 ml", but "5 nM" is not "5 nm".
    has_same_values = expected.get_wording_key() == actual.get_wording_key()
    expected_words, actual_words = (
        _WORD.findall(" ".join(claim.segments) if has_same_values else claim.text)
        for claim in (expected, actual)
    )
    for word, other in zip(expected_words, actual_words, strict=False):
        is_symbol = len(word) == 2 and word.isalpha() and not _TWO_LETTER_WORD.match(word)
        # "AC" and "ac" are one abbreviation.
        is_symbol &= {word, other} != {word.upper(), word.lower()} or len(set(word)) == 1
        is_symbol |= re.fullmatch("[Α-ω]", word) is not None
        if is_symbol and word != other and word.lower() == other.lower():
            return f'"{word}" became "{other}"'
    return None
