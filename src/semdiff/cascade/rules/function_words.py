"""Finds sentences that differ in one function word or name, which NLI often accepts."""

from collections.abc import Hashable, Iterator

from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import TextPair
from semdiff.decisions import Difference
from semdiff.text.claims import Claim
from semdiff.text.function_words import describe_word_change, mask_function_words
from semdiff.text.language import ENGLISH


def find_function_word_changes(pair: TextPair) -> Iterator[Difference]:
    def get_template(claim: Claim) -> Hashable | None:
        has_time_zone = any(entity.utc_offsets for entity in claim.entities)  # "ET" may be "EST"
        return None if claim.is_code or has_time_zone else mask_function_words(claim.text).template

    if pair.language != ENGLISH or not pair.required_directions:
        return
    for expected, actual in pair.match_changed_claims(get_template):
        texts = expected.text, actual.text
        if reason := describe_word_change(*map(mask_function_words, texts)):
            yield pair.reject(STRUCTURAL, reason, excerpts=texts)
