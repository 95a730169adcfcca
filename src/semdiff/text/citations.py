"""Removes citation markers, and keeps the names of the cited sources."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from semdiff.text.conventions import Conventions
from semdiff.text.entities.literals import CODE_SPAN
from semdiff.text.language import ENGLISH
from semdiff.text.source_lists import FILE_NAME

PLACEHOLDER = "\ufffc"
"""Stands for a citation while a block is split into sentences."""

_NUMBERS = r"[1-9]\d?(?:\s?[-–,]\s?[1-9]\d?){0,9}"
_INDEX = rf"(?i:source|doc|document|citation|cite|ref)s?[:_ ]{{0,2}}{_NUMBERS}"
_MARKER = rf"""【[\d:]+(?:†(?P<file>[^【】]{{0,200}}))?】
      | \[\^(?P<footnote>[\w-]{{1,30}})\]
      | \[\[?(?P<numbers>{_NUMBERS})\]?\](?:\((?P<url>https?://[^\s()]{{1,2000}})\))?
      | (?<=[a-z][.,;])[¹²³⁴-⁹]{{1,2}}(?!\S)
      | [\[(](?P<index>{_INDEX}(?:,\ ?{_INDEX}){{0,9}})[\])]
      | [\[(](?i:sources?):\ ?(?P<name>[^][()]{{1,200}})[\])]
      | \[(?P<document>{FILE_NAME}(?:,\ [^][]{{1,30}})?)\](?!\()"""
# After these words, "[1]" is a value or the object of the sentence, as in "it returns [1]".
_DATA_WORDS = (
    r"(?:return|print|output|give|yield|become|equal|contain|get|produce|list|array|vector|index"
    r"|matrix|cell|row|column|position"
    r"|element|interval|range|domain|shape|value|result|argument|option|press|select|choose)s?"
)
_VALUE_PREFIX = re.compile(
    rf"(?:[:=<>+*/(-]|\b(?:is|are|was|were|and|or|the|see|{_DATA_WORDS}))\s?\Z", re.IGNORECASE
)
# These may also end a clause, as in "sign in [2]".
_FUNCTION_WORD = re.compile(r" (?:be|on|in|to|of|at|by|from|with|than|not) \Z")
_SUPERSCRIPT_MARKER = re.compile(r"<sup>((?:\[\d\d?\]){1,9})</sup>")
_SEPARATOR = re.compile(",? ?")
_DATA_WORD = re.compile(rf"\b{_DATA_WORDS}\b", re.IGNORECASE)
_MIN_PREFIX = re.compile(r"\S+ \S+ \S|[\u2e80-\ud7ff]")  # a citation follows a statement
_CLAUSE_END = re.compile(r"\s?(?:[.,;:!?。，；！？)\[【]|\Z)| (?:and|but|or|while|so)\b")
_GENERIC_SOURCE = (
    r"(?:the |our )?(?:(?:provided|given|retrieved|available|supplied) )?"
    r"(?:documents?|documentation|docs|context|sources?|passages?|search results|knowledge base"
    r"|information(?= provided)|(?<=provided )information)(?: provided)?"
)
_ATTRIBUTION = (
    rf"(?:\A|(?<=[.!?] ))(?:(?:According to|Based on|Per) {_GENERIC_SOURCE},"
    rf"|(?=The )(?i:{_GENERIC_SOURCE}) (?:say|state)s?(?: that)?(?! nothing)) (?P<initial>\S)"
    rf"|, according to {_GENERIC_SOURCE}(?=[.!])"
)
_CITATION = re.compile(rf"(?x:{_MARKER})|(?P<attribution>{_ATTRIBUTION})")

_NOTE_DEFINITION = re.compile(r"^\[\^?([\w-]{1,30})\]:? \S", re.MULTILINE)
_FINAL_MARKER = re.compile(r"\w \[[1-9]\]\.")
_MIN_MARKER_COUNT = 3
_MAX_FIRST_NUMBER = 9


class Citation(NamedTuple):
    text: str
    sources: tuple[str, ...] = ()
    """The names of the sources that it refers to, if the text gives them."""


class CitationParser:
    """Finds the citations in the blocks of one text."""

    def __init__(
        self,
        text: str,
        language: str,
        sources_by_label: Mapping[str, str],
        conventions: Conventions,
    ) -> None:
        """`text` is without its list of sources, whose entries are `sources_by_label`."""
        self._language, self._sources_by_label = language, sources_by_label
        self._indexed_words = () if sources_by_label else conventions.indexed_words
        self._is_only_cited_text = conventions.has_one_cited_text
        self._explains_brackets = "in brackets" in text or "in square brackets" in text
        # These footnotes have content other than a source, so their markers are compared.
        self._note_labels = set(_NOTE_DEFINITION.findall(text))
        marker_count = len(_FINAL_MARKER.findall(text))
        self._cites_sources = bool(sources_by_label) or marker_count >= _MIN_MARKER_COUNT

    def mask_citations(self, block: str) -> tuple[str, list[Citation]]:
        """Replace each citation with `PLACEHOLDER`, inside the sentence that it supports."""
        citations: list[Citation] = []
        text = block.replace(PLACEHOLDER, "\ufffd")
        text = _SUPERSCRIPT_MARKER.sub(r"\1", text)
        code_offsets = {
            offset for span in CODE_SPAN.finditer(text) for offset in range(*span.span())
        }
        previous_end = 0

        def mask_citation(match: re.Match[str]) -> str:
            nonlocal previous_end
            label = match["footnote"] or match["numbers"]
            if match.start() in code_offsets or label in self._note_labels:
                return match[0]
            if match["attribution"]:
                initial = match["initial"] or ""
                citations.append(Citation(match[0].removesuffix(initial).strip(", ")))
                return initial.upper() + PLACEHOLDER
            is_chained = previous_end and _SEPARATOR.fullmatch(text, previous_end, match.start())
            if not (is_chained or self._is_citation(match)):
                return match[0]
            previous_end = match.end()
            citations.append(Citation(match[0], self._resolve_sources(match)))
            return PLACEHOLDER

        text = _CITATION.sub(mask_citation, text)
        if citations:
            text = re.sub(rf"(?:(?<={PLACEHOLDER}), ?| )(?={PLACEHOLDER})", "", text)
            text = re.sub(rf"([.!?。！？])({PLACEHOLDER}++)\.?", r"\2\1", text)
        return text, citations

    def _is_citation(self, marker: re.Match[str]) -> bool:
        """Return false for a list, an interval or an index, such as "[1, 5]" and "items[1]"."""
        prefix = marker.string[max(0, marker.start() - 100) : marker.start()]
        if not prefix.strip() or re.fullmatch(r".-.", marker["footnote"] or ""):  # as in [^a-z]
            return False
        if not marker["numbers"] or marker["url"]:
            return marker[0][0] == "【" or not _VALUE_PREFIX.search(prefix)
        numbers = [int(number) for number in re.findall(r"\d+", marker["numbers"])]
        if self._explains_brackets or numbers != sorted(set(numbers)):
            return False
        if re.search(r"[.!?。！？] ?\Z", prefix):
            return True
        ends_statement = _MIN_PREFIX.search(prefix) and _CLAUSE_END.match(
            marker.string, marker.end()
        )
        is_lenient = prefix.endswith(" ") and (self._is_only_cited_text or self._cites_sources)
        if _VALUE_PREFIX.search(prefix) or not (ends_statement or is_lenient):
            return False
        if re.search(r"[A-Za-z_\]]\Z", prefix):  # it may be an index
            word = prefix.rpartition(" ")[2]
            is_prose = re.fullmatch("[A-Za-z][a-z]{3,}", word) and not _DATA_WORD.search(prefix)
            return bool(is_prose) and word not in self._indexed_words
        if self._cites_sources:
            return True
        # An interval follows an abbreviation, or a short word that is probably a preposition.
        word = r"[A-Z]{2,4}" if self._language == ENGLISH else r"\w{1,4}"
        if len(numbers) > 1 and re.search(rf" {word} \Z", prefix):
            return False
        is_plausible = numbers[0] <= _MAX_FIRST_NUMBER and numbers[-1] <= 2 * _MAX_FIRST_NUMBER
        return is_plausible and not _FUNCTION_WORD.search(prefix)

    def _resolve_sources(self, marker: re.Match[str]) -> tuple[str, ...]:
        if name := marker["file"] or marker["url"] or marker["name"] or marker["document"]:
            return () if name.lower() == "source" else (name,)
        numbers = re.findall(r"\d+", marker["numbers"] or marker["index"] or "")
        sources = map(self._sources_by_label.get, [marker["footnote"], *numbers])
        return tuple(filter(None, sources))
