"""Links each claim that cannot be interpreted alone to the earlier claim that it depends on."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from semdiff.text.claims import Claim
from semdiff.text.language import ENGLISH
from semdiff.text.sentences import estimate_token_count

# Closed word classes that refer to the previous sentence: anaphoric pronouns and connectives.
_BACK_REFERENCE = re.compile(
    r"^(?:\S+ ){0,3}(?:this|these|those|he|she|his|her|its|their|there)\b"
    r"|^(?:\S+ ){0,3}that\b(?! (?:the|an?|all|both|you|your|we|our)\b)"
    r"|^(?:(?:after|before|beyond|for|with) )?that\b"
    r"|\b(?:it|they|them)\b"
    r"|^(?:and|but|or|so|otherwise|instead|however|if so|if not)\b",
    re.IGNORECASE,
)
# In other languages, a sentence of at most this length is assumed to need the previous one.
_MAX_DEPENDENT_TOKENS = 12
_MAX_FRAGMENT_WORDS = 2
_MAX_SHORT_ANSWER_WORDS = 4
_YES_OR_NO = re.compile(r"(?:yes|no)\b", re.IGNORECASE)
_LABEL = re.compile(r"([^:：]{1,40})(?:: |：)\S")


def has_back_reference(sentence: str) -> bool:
    """Return whether an English sentence has a pronoun or connective that needs an earlier one."""
    return bool(_BACK_REFERENCE.search(sentence))


def is_dependent(sentence: str, language: str, *, index: int, is_item: bool) -> bool:
    """Return whether the sentence at `index` of its block depends on the preceding claim."""
    if is_item:
        return index > 0  # items may be reordered, but not the sentences of one item
    if language == ENGLISH:
        return has_back_reference(sentence)
    return index > 0 and estimate_token_count(sentence) <= _MAX_DEPENDENT_TOKENS


def link_antecedents(claims: Sequence[Claim]) -> None:
    """Set the antecedents that follow from a claim's position among the others."""
    _link_records(claims)
    prefixes = {claim: (claim.parent, *" # ".join(claim.template).split()[:3]) for claim in claims}
    prefix_counts = Counter(prefixes.values())
    for previous, claim in pairwise(claims):
        if claim.antecedent or previous is claim.parent or previous.is_code:
            continue
        # If "The price is" occurs twice, only the preceding sentence identifies each subject.
        is_ambiguous = prefix_counts[prefixes[claim]] > 1 and prefixes[previous] != prefixes[claim]
        is_movable = claim.block.is_item and ":" not in claim.text  # a list item without a label
        if (is_ambiguous and not is_movable) or claim.is_code or _is_reply(claim, previous):
            claim.antecedent = previous


def _link_records(claims: Sequence[Claim]) -> None:
    """In "Name: Ann, Age: 30, Name: Bob, Age: 40", link each field to the first of its record."""
    labels = {
        claim: (claim.parent, match[1].lower())
        for claim in claims
        if (match := _LABEL.match(claim.text)) and not claim.is_code
    }
    label_counts = Counter(labels.values())
    first_fields: dict[Hashable, Claim] = {}
    for claim, label in labels.items():
        if label_counts[label] == 1:
            continue
        first_field = first_fields.get(claim.parent)
        if first_field is None or labels[first_field] == label:
            first_fields[claim.parent] = claim
        elif not claim.antecedent:
            claim.antecedent = first_field


def _is_reply(claim: Claim, previous: Claim) -> bool:
    """Return whether `claim` is a short answer to `previous`, or a verdict such as "Approved."."""
    if claim.is_parent or claim.is_question or claim.parent is not previous.parent:
        return False
    word_count = len(claim.text.split())
    if previous.is_question:
        return word_count <= _MAX_SHORT_ANSWER_WORDS or bool(_YES_OR_NO.match(claim.text))
    is_fragment = word_count <= _MAX_FRAGMENT_WORDS and estimate_token_count(claim.text) <= 6
    return is_fragment and claim.block.role == "prose" and not claim.block.is_item
