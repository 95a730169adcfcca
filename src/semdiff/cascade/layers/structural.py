"""The structural layer: compares the entities in two texts by value, and applies exact rules."""

import re
from collections.abc import Hashable, Iterator
from itertools import islice

from semdiff.cascade.alignment.aligned_pair import MIN_SAME_SUBJECT_SIMILARITY, AlignedPair
from semdiff.cascade.layer import LEXICAL, STRUCTURAL, LayerResult
from semdiff.cascade.pair import MAX_DIFFERENCES, Side, TextPair
from semdiff.cascade.rules.changed_entities import find_changed_entities
from semdiff.cascade.rules.function_words import find_function_word_changes
from semdiff.cascade.rules.notation import find_notation_changes
from semdiff.cascade.rules.numbered_items import find_renumbered_items
from semdiff.cascade.rules.placeholders import find_placeholders
from semdiff.cascade.rules.repetition import find_repetitions
from semdiff.cascade.rules.sources import find_changed_sources
from semdiff.cascade.rules.step_order import find_exact_order_change
from semdiff.cascade.rules.units import find_changed_precision, find_changed_units
from semdiff.decisions import Decision, Difference
from semdiff.text.language import detect_language_change, get_language_name

_SENTENCE_END = re.compile(r"[.!?。！？][\"')*_]*\Z")
_MIN_TRUNCATED_LENGTH = 16  # characters


class StructuralLayer:
    name = STRUCTURAL

    def evaluate(self, pair: TextPair) -> LayerResult:
        # These differences remain when all claims have equal values.
        if difference := find_changed_sources(pair, self.name) or find_changed_precision(pair):
            return difference
        if _compute_value_key(pair.expected) == _compute_value_key(pair.actual):
            return pair.accept(self.name)
        for rule in _RULES:
            # One more than the maximum, so that the pipeline can report that there are more.
            if differences := list(islice(rule(pair), MAX_DIFFERENCES + 1)):
                return differences
        pair = _remove_code_claims(pair)  # the rules have compared them
        if not pair.changed_directions and LEXICAL not in pair.options.layer_names:
            return pair.accept(self.name)
        return pair


def find_aligned_entity_changes(pair: AlignedPair) -> list[Difference]:
    """Compare the entities of claims that share few words, but that embeddings have aligned."""
    if STRUCTURAL not in pair.options.layer_names:
        return []
    alignments = {
        frozenset((aligned.claim, aligned.nearest))
        for aligned in pair.aligned_claims
        if aligned.similarity >= MIN_SAME_SUBJECT_SIMILARITY
    }
    differences = find_changed_entities(pair, lambda *claims: frozenset(claims) in alignments)
    return list(islice(differences, MAX_DIFFERENCES + 1))


def compare_blank(pair: TextPair) -> Decision:
    """Return the finding for a pair in which at least one text has no claim."""
    if not pair.actual.claims and (pair.expected.claims or not pair.required_directions):
        return reject_empty_answer(pair)
    if pair.actual.claims and pair.requires(pair.backward):
        excerpts = None, pair.actual.claims[0].text
        return pair.reject(STRUCTURAL, "no answer was expected", kind="added", excerpts=excerpts)
    return pair.accept(STRUCTURAL)


def reject_empty_answer(pair: TextPair) -> Difference:
    excerpts = pair.expected.claims[0].text if pair.expected.claims else None, None
    return pair.reject(STRUCTURAL, "the answer says nothing", kind="dropped", excerpts=excerpts)


def _compute_value_key(side: Side) -> list[Hashable]:
    """Return a key that is equal for texts which differ only in how entities are written."""
    parts: list[Hashable] = []
    for claim in side.claims:
        offset = 0
        for entity in claim.explicit_entities:
            parts += [claim.text[offset : entity.start], entity.key]
            offset = entity.end
        parts += [claim.text[offset:], claim.parent and claim.parent.index]
        parts += [claim.block.step, claim.block.is_quote]
    return parts


def _remove_code_claims(pair: TextPair) -> TextPair:
    return pair.with_changed_claims(
        *([claim for claim in side.changed_claims if not claim.is_code] for side in pair.sides)
    )


def _find_language_change(pair: TextPair) -> Iterator[Difference]:
    if languages := detect_language_change(pair.expected.text, pair.actual.text):
        expected_name, actual_name = map(get_language_name, languages)
        yield pair.reject(
            STRUCTURAL,
            f"the language changed from {expected_name} to {actual_name}",
            excerpts=(pair.expected.claims[0].text, pair.actual.claims[0].text),
        )


def _find_truncation(pair: TextPair) -> Iterator[Difference]:
    """Detect an answer that ends within an expected sentence, which NLI often accepts."""
    last = pair.actual.claims[-1]
    is_incomplete = len(last.text) >= _MIN_TRUNCATED_LENGTH and not _SENTENCE_END.search(last.text)
    if not (is_incomplete and pair.required_directions and last in pair.actual.changed_claims):
        return
    for claim in pair.expected.changed_claims:
        if claim.text.startswith(last.text) and any(map(str.isalnum, claim.text[len(last.text) :])):
            excerpts = claim.text, last.text
            yield pair.reject(
                STRUCTURAL, "the answer is cut off", kind="dropped", excerpts=excerpts
            )
            return


def _find_order_change(pair: TextPair) -> Iterator[Difference]:
    if difference := find_exact_order_change(pair, STRUCTURAL):
        yield difference


# The first rule that finds a difference decides. A rule that is unsure finds none.
_RULES = (
    _find_language_change,
    _find_truncation,
    find_repetitions,
    find_changed_entities,
    find_placeholders,
    find_changed_units,
    find_notation_changes,
    find_function_word_changes,
    _find_order_change,
    find_renumbered_items,
)
