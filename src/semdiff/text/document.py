"""Splits a text into claims, and lists the parts of it that make no claim."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from semdiff.text.antecedents import is_dependent, link_antecedents
from semdiff.text.citations import PLACEHOLDER, CitationParser
from semdiff.text.claims import Claim
from semdiff.text.conventions import Conventions
from semdiff.text.emoji import remove_decorations
from semdiff.text.entities.choices import expand_choice
from semdiff.text.entities.extraction import extract_entities
from semdiff.text.entities.literals import parse_code_block
from semdiff.text.language import ENGLISH
from semdiff.text.markdown import Block, parse_blocks
from semdiff.text.normalization import normalize_text
from semdiff.text.sentences import split_into_chunks, split_sentences
from semdiff.text.source_lists import split_source_list


@dataclass
class Document:
    """The claims of a text in order, and the parts of it that make no claim."""

    claims: list[Claim] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """The names of all sources that the text cites or lists."""
    ignored: list[tuple[str, str]] = field(default_factory=list)
    """Each removed span, with the reason."""


def parse_document(
    text: str, language: str, conventions: Conventions, *, code_as_prose: bool = False
) -> Document:
    """Split `text` into claims.

    Args:
        text: Markdown, unformatted text or source code.
        language: The language code from `detect_language`.
        conventions: The result of `detect_conventions`.
        code_as_prose: Split code blocks into sentences instead of making each a single claim.
    """
    body, source_list = split_source_list(text)
    parser = CitationParser(body, language, source_list.sources_by_label, conventions)
    reader = _DocumentReader(language, conventions, parser)
    for block in parse_blocks(body, has_ordered_lists=conventions.has_ordered_lists):
        if block.role == "code":
            if (code := parse_code_block(block.text).value) in conventions.inline_code:
                block.role, block.text = "prose", f"`{code}`"
            elif code_as_prose:
                block.role = "prose"
        reader.read_block(block)
    document = reader.document
    link_antecedents(document.claims)
    if source_list.text:
        document.sources += source_list.sources_by_label.values()
        document.ignored.append((source_list.text.strip(), "citation"))
    return document


def extract_claims(text: str, language: str) -> list[Claim]:
    """Return the claims of `text` in document order."""
    return parse_document(text, language, Conventions()).claims


def find_changed_sentences(expected: str, actual: str) -> tuple[str, str]:
    """Return the sentences that only `expected` has and those that only `actual` has, one per line.

    The result is for display only. If both have the same sentences, it is the two full texts.
    """
    expected_sentences, actual_sentences = (
        dict.fromkeys(claim.text for claim in extract_claims(text, ENGLISH))
        for text in (expected, actual)
    )
    removed = [sentence for sentence in expected_sentences if sentence not in actual_sentences]
    added = [sentence for sentence in actual_sentences if sentence not in expected_sentences]
    return ("\n".join(removed), "\n".join(added)) if removed or added else (expected, actual)


class _DocumentReader:
    def __init__(self, language: str, conventions: Conventions, parser: CitationParser) -> None:
        self.document = Document()
        self._language, self._conventions, self._citation_parser = language, conventions, parser
        self._last_claim_by_block: dict[Block, Claim] = {}

    def read_block(self, block: Block) -> None:
        claims = self.document.claims
        parent = self._last_claim_by_block.get(block.parent) if block.parent else None
        if block.role == "code":
            if block.text.strip():
                code = block.text.encode(errors="backslashreplace").decode()
                claims.append(Claim(code, (parse_code_block(code),), block, len(claims), parent))
            return
        for index, (sentence, sources) in enumerate(self._split_block(block)):
            needs_antecedent = is_dependent(
                sentence, self._language, index=index, is_item=block.is_item
            )
            for chunk_index, chunk in enumerate(split_into_chunks(sentence)):
                entities = extract_entities(chunk, self._language)
                claim = Claim(chunk, entities, block, len(claims), parent, sources=sources)
                has_previous = claims and claims[-1] is not parent and not claims[-1].is_code
                if needs_antecedent and has_previous and chunk_index == 0:
                    claim.antecedent = claims[-1]
                if parent:
                    is_heading = parent.block.role == "heading"
                    parent.is_parent = is_heading or parent.text.endswith((":", "："))
                claims.append(claim)
                self._last_claim_by_block[block] = claim

    def _split_block(self, block: Block) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield each sentence without its citations and decorations, and the sources it cites."""
        document = self.document
        preceding_text = document.claims[-1].text if document.claims else ""
        text = normalize_text(
            block.text, describe_emphasis=self._conventions.has_meaningful_emphasis
        )
        text, decorations = remove_decorations(text, block, preceding_text)
        text, citations = self._citation_parser.mask_citations(text)
        document.ignored += [(emoji, "decorative emoji") for emoji in decorations]
        document.ignored += [(citation.text, "citation") for citation in citations]
        remaining_citations = iter(citations)
        for sentence in split_sentences(text, self._language):
            cited = islice(remaining_citations, sentence.count(PLACEHOLDER))
            sources = tuple(source for citation in cited for source in citation.sources)
            document.sources += sources
            if sentence := sentence.replace(PLACEHOLDER, "").strip():
                yield expand_choice(sentence, self._conventions.choices), sources
