"""Extracts ordered steps: numbered list items, and clauses joined by words such as "then"."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from semdiff.text.claims import Claim
from semdiff.text.language import ENGLISH
from semdiff.text.sequence_words import SequencePatterns, compile_sequence_patterns

# As adverbs only: "next week" and "the last page" do not state an order.
_NEXT = r"(?<!the )(?:next(?=[,.;]|$)|^next(?= (?-i:[a-z]+) (?:the|a|an|your|it|them)\b))"
_LAST = r"(?:(?<!the )(?<!\bat )(?<!\bto )(?<!will )last(?=[,.;]|$))"
_LATER = (
    rf"(?:then|{_NEXT}|afterwards?|finally|lastly|after (?:that|which|this)|followed by"
    r"|follow (?:that|this) with|(?:once|when|with) (?:that|this)(?:'s| is)? done"
    r"|finish(?: up| off)? (?:by|with))\b"
)
_FIRST_MARKER = re.compile(
    r"(?<!the )(?<!your )(?<!\bat )\bfirst(?:ly)?\b(?!-)"
    r"|\b(?:begin|start)s? (?:by|with(?= \w+ing\b))",
    re.IGNORECASE,
)
_LATER_MARKER = re.compile(rf"\b(?:{_LATER}|{_LAST})", re.IGNORECASE)
_TRAILING_FIRST = re.compile(r"(?<!\bthe)(?<!\bat) first\.?\Z")
_EXPLANATORY_CONJUNCTION = re.compile(
    r"(?:since|because|so|which|as|if|unless|although|though)\b", re.IGNORECASE
)
_OBJECT = r"(?:(?:up|down|off|out|in|on|to) )?(?:the|a|an|your|it|them)\b"
_CLAUSE_BOUNDARY = re.compile(
    # In "the clerk then files it", "then" is not a clause boundary.
    r"(?! then \w+(?:[^s]s|[^e]ed)\b)"
    rf"[,;]? (?:and |but )?(?:only )?{_LATER},? | ?[,;] (?:and |but )?| and (?=\w+ {_OBJECT})",
    re.IGNORECASE,
)
_MULTILINGUAL_CLAUSE_BOUNDARY = re.compile(r"[,;] |[，、；]| (?:und|y|et|e|en|и) | (?=puis )")
# Followed by an event, not by a point in time: "before you leave", but not "before noon".
_TEMPORAL_CONJUNCTION = re.compile(
    r"\b(?:only )?(before|after|once) (?=\w+ing\b|(?:you|we|I|they|it)\b|(?:the|your) \w+ \w)",
    re.IGNORECASE,
)
_TIME_MODIFIER = re.compile(
    r"\w+ly|[Jj]ust|[Rr]ight|[Ss]oon|(?:\w+ ){1,3}(?:minute|hour|day|week)s?"
)
_NEGATION = re.compile(r"\b(?:not|never|no)\b|n't\b", re.IGNORECASE)
# A first word that is not in this list and is followed by an object is an imperative verb.
_IMPERATIVE = re.compile(
    r"(?:Please )?(?!(?:In|On|At|For|With|Without|If|When|While|After|Before|Once|As|By|From|To|Of"
    r"|During|Under|Since|Because|Although|Unless|Until|And|But|So|All|Both|Only|Was|Do|Keep|Avoid)"
    rf"\b)[A-Z][a-z]+(?<!ing)(?<![^s]s)(?<![^e]ed) {_OBJECT}"
)
_DISCOURSE_MARKER = re.compile(rf"(?:(?:first(?:ly)?|also|{_LATER}),|then)\s+(\w)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Step:
    """A clause of `claim`, or its entire text if it is code."""

    text: str
    claim: Claim
    sequence_id: Hashable | None
    """Shared by steps that are stated to occur in list order. None if no order is stated."""
    rank: Hashable
    """Steps with equal rank have no stated order among themselves."""

    @property
    def is_numbered(self) -> bool:
        return isinstance(self.sequence_id, int)


class _Clause(NamedTuple):
    rank: float
    text: str


class _ParsedSentence(NamedTuple):
    clauses: list[_Clause]
    has_first_marker: bool
    has_later_marker: bool
    is_ordered: bool


def remove_discourse_marker(sentence: str) -> str:
    """Remove a leading "Next," or "Finally,", which no isolated sentence can entail."""
    match = _DISCOURSE_MARKER.match(sentence)
    return match[1].upper() + sentence[match.end() :] if match else sentence


def has_sequence_word(sentence: str) -> bool:
    """Return whether `sentence` contains an English word such as "first", "then" or "finally"."""
    return bool(_LATER_MARKER.search(sentence) or _FIRST_MARKER.search(sentence))


def is_imperative(sentence: str) -> bool:
    """Return whether an English sentence starts with a verb and its object."""
    return bool(_IMPERATIVE.match(sentence))


def add_discourse_marker(claim: Claim, text: str) -> str:
    """Prefix `text` with "First," or "Then," if only the step number of `claim` states an order."""
    if claim.block.step is None or claim.antecedent or has_sequence_word(text):
        return text
    sequence_id, step_index = claim.block.step
    return ("First, " if sequence_id == step_index else "Then, ") + text


def extract_steps(claims: Sequence[Claim], language: str) -> list[Step]:
    """Return the clauses of `claims` in event order: "B after A" gives A, then B."""
    steps = []
    for block, group in groupby(claims, key=lambda claim: claim.block):
        block_claims = [claim for claim in group if block.step or not claim.is_parent]
        sentences = [_parse_sentence(claim.text, language) for claim in block_claims]
        for index, (claim, sentence) in enumerate(zip(block_claims, sentences, strict=True)):
            if claim.is_code:
                steps.append(Step(claim.text, claim, "code", claim))
                continue
            is_chained = any(parsed.has_later_marker for parsed in sentences[index : index + 2])
            is_command = language == ENGLISH and is_imperative(claim.text)
            sequence_id: Hashable | None = claim if sentence.is_ordered else None
            if block.step and (index == 0 or sentence.is_ordered or is_command):
                sequence_id = block.step[0]
            elif index > 0 and not is_chained and _TRAILING_FIRST.search(claim.text):
                sequence_id = claim  # "Sign it first." occurs before the preceding sentence
            elif sentence.has_first_marker or is_chained or (is_command and not block.is_item):
                sequence_id = block
            is_unordered = block.step and block.bullet and not (sentence.is_ordered or is_chained)
            steps += [
                Step(
                    clause.text,
                    claim,
                    sequence_id,
                    block.step if is_unordered else (claim, clause.rank),
                )
                for clause in sentence.clauses
                if len(clause.text) > 5 and not _EXPLANATORY_CONJUNCTION.match(clause.text)
            ]
    return steps


def _parse_sentence(sentence: str, language: str) -> _ParsedSentence:
    if language == ENGLISH:
        has_first_marker = bool(_FIRST_MARKER.search(sentence))
        has_later_marker = bool(_LATER_MARKER.search(sentence))
        is_ordered = (
            has_first_marker or has_later_marker or bool(_TEMPORAL_CONJUNCTION.search(sentence))
        )
        clauses = _split_english_clauses(sentence, is_sequential=has_later_marker)
    else:
        patterns = compile_sequence_patterns(language)
        is_chronological = not patterns.inverting.search(sentence)
        has_first_marker = is_chronological and bool(patterns.first.search(sentence))
        has_later_marker = is_chronological and bool(patterns.later.search(sentence))
        is_ordered = has_first_marker or has_later_marker
        clauses = _split_multilingual_clauses(sentence, patterns, is_sequential=has_later_marker)
    return _ParsedSentence(clauses, has_first_marker, has_later_marker, is_ordered)


def _split_english_clauses(sentence: str, *, is_sequential: bool) -> list[_Clause]:
    """Return the clauses sorted by rank. Main clauses share a rank unless `is_sequential`."""
    clauses = []
    for index, text in enumerate(_CLAUSE_BOUNDARY.split(sentence)):
        rank = index if is_sequential else 0
        if _FIRST_MARKER.search(text):
            rank = -1
        main_clause = text
        if conjunction := _TEMPORAL_CONJUNCTION.search(text):
            main_clause = text[: conjunction.start()].strip()
            if _TIME_MODIFIER.fullmatch(main_clause):
                main_clause = ""
            if conjunction[1].lower() != "before" or _NEGATION.search(main_clause):
                rank_offset = -0.5
            elif main_clause:
                rank_offset = 0.5
            else:
                rank_offset = 1.5  # in "Before B, A", the main clause is the next one
            clauses.append(_Clause(rank + rank_offset, text[conjunction.end() :]))
        clauses.append(_Clause(rank, main_clause))
    return sorted(clauses, key=lambda clause: clause.rank)


def _split_multilingual_clauses(
    sentence: str, patterns: SequencePatterns, *, is_sequential: bool
) -> list[_Clause]:
    """Return the clauses without sequence words. All share a rank unless `is_sequential`."""
    clauses = []
    rank = 0
    for text in _MULTILINGUAL_CLAUSE_BOUNDARY.split(sentence):
        if is_sequential and patterns.later.search(text):
            rank += 1
        clauses.append(_Clause(rank, patterns.later.sub("", patterns.first.sub("", text)).strip()))
    return clauses
