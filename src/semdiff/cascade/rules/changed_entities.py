"""Finds the entities whose value certainly changed, was dropped or was added."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from semdiff.cascade.alignment.wording import compute_context_key
from semdiff.cascade.layer import STRUCTURAL
from semdiff.cascade.pair import Direction, TextPair, order_excerpts
from semdiff.decisions import Difference
from semdiff.text.claims import Claim
from semdiff.text.entities.entity import Entity, are_comparable, may_be_equal
from semdiff.text.entities.formulas import is_minimal_edit
from semdiff.text.language import ENGLISH
from semdiff.text.stems import extract_stems

_MAX_UNMATCHED_ENTITIES = 50  # per text
_MIN_SHARED_STEM_RATIO = 0.5
_MAX_COMPARED_LENGTH = 5000  # characters of a code block, since `fuzz.ratio` is quadratic
_NUMERIC_CODE = re.compile(r"\d{3,}[1-9]")
_RESPECTIVELY = re.compile(r"\brespecti[vf]|\bin that order\b|\bbzw\b|\bjeweils\b|分别|それぞれ")
_LIST_SEPARATOR = re.compile(r",? ?(?:and|or|&|/)?")


class _Mention(NamedTuple):
    claim: Claim
    entity: Entity


class _EntityChange(NamedTuple):
    direction: Direction
    source: _Mention
    replacement: _Mention | None


type _RelationTest = Callable[[Claim, Claim], bool]


def find_changed_entities(
    pair: TextPair, are_related: _RelationTest | None = None
) -> Iterator[Difference]:
    """Yield at most one difference per claim.

    Args:
        pair: The two texts.
        are_related: Whether two claims are about the same thing, so that an entity of one can
            replace an entity of the other. By default, they must share most of their words.
    """
    reported_claims: set[Claim] = set()
    for direction, source, replacement in _find_changes(pair, are_related or _share_words):
        if source.claim in reported_claims:
            continue
        reported_claims.add(source.claim)
        if replacement:
            reported_claims.add(replacement.claim)
            yield pair.reject(
                STRUCTURAL,
                _describe_replacement(direction, source, replacement),
                excerpts=order_excerpts(direction, source.claim.text, replacement.claim.text),
            )
        else:
            claim, entity = source
            subject = "a code block" if claim.is_code else f"the {entity.kind} {entity.text}"
            yield pair.reject(
                STRUCTURAL,
                f"{subject} was {direction.unmatched_kind}",
                kind=direction.unmatched_kind,
                excerpts=order_excerpts(direction, claim.text),
            )


def _describe_replacement(direction: Direction, source: _Mention, replacement: _Mention) -> str:
    if source.claim.is_code:
        return "the code changed"
    expected, actual = order_excerpts(direction, source.entity.text, replacement.entity.text)
    return f"a fact changed: {expected} became {actual}"


def _find_changes(pair: TextPair, are_related: _RelationTest) -> Iterator[_EntityChange]:
    yield from _find_changes_within_templates(pair)
    if not pair.required_directions:
        return
    dropped, added = (
        list(islice(_find_unmatched_mentions(direction), _MAX_UNMATCHED_ENTITIES))
        for direction in (pair.forward, pair.backward)
    )
    for direction in pair.required_directions:
        mentions, candidates = (dropped, added) if direction.is_forward else (added, dropped)
        for mention in mentions:
            related = [
                candidate
                for candidate in candidates
                if mention.entity.kind == "choice"
                or _is_verbatim(mention.entity)
                or are_related(mention.claim, candidate.claim)
            ]
            if replacement := _find_replacement(mention, related, pair.language):
                yield _EntityChange(direction, mention, replacement)
            elif _is_verbatim(mention.entity) and not _occurs_in(
                mention.entity, pair.context or ""
            ):
                yield _EntityChange(direction, mention, None)


def _share_words(*claims: Claim) -> bool:
    """Return whether one claim has most words of the other, or is a bare value in its position."""
    first, second = (extract_stems(" ".join(claim.template)) for claim in claims)
    if first and second:
        return len(first & second) >= _MIN_SHARED_STEM_RATIO * min(len(first), len(second))
    positions = {(claim.template, compute_context_key(claim)) for claim in claims}
    return len(positions) == 1 or all(claim.index == 0 for claim in claims)


def _find_replacement(
    mention: _Mention, candidates: list[_Mention], language: str
) -> _Mention | None:
    """Return the comparable candidate whose claim is most similar to that of `mention`."""
    prefix = mention.claim.text[:_MAX_COMPARED_LENGTH]
    return max(
        (candidate for candidate in candidates if _can_replace(mention, candidate, language)),
        key=lambda candidate: fuzz.ratio(prefix, candidate.claim.text[:_MAX_COMPARED_LENGTH]),
        default=None,
    )


def _find_changes_within_templates(pair: TextPair) -> Iterator[_EntityChange]:
    """Compare the entities of otherwise equal sentences, which also detects two swapped values."""

    def get_template_key(claim: Claim) -> Hashable | None:
        if not claim.explicit_entities:
            return None
        if any(claim.template):
            return claim.template, *(ancestor.text for ancestor in claim.ancestors)
        is_only_claim = len(pair.expected.claims) == len(pair.actual.claims) == 1
        context = compute_context_key(claim)
        return (claim.template, context, claim.block.number) if context or is_only_claim else None

    for expected, actual in pair.match_changed_claims(get_template_key):
        groups = zip(_group_entities(expected), _group_entities(actual), strict=True)
        for expected_group, actual_group in groups:
            for entity in expected_group:
                if any(may_be_equal(entity, candidate) for candidate in actual_group):
                    continue
                replacement = actual_group[expected_group.index(entity)]
                if are_comparable(entity, replacement):
                    yield _EntityChange(
                        pair.forward, _Mention(expected, entity), _Mention(actual, replacement)
                    )


def _group_entities(claim: Claim) -> list[list[Entity]]:
    """Group the entities of an enumeration ("A-1, B-2 and C-3"), within which order is free."""
    groups: list[list[Entity]] = []
    is_ordered = _RESPECTIVELY.search(claim.text)
    for entity, preceding_text in zip(claim.explicit_entities, claim.template, strict=False):
        if is_ordered or not (
            groups and preceding_text and _LIST_SEPARATOR.fullmatch(preceding_text)
        ):
            groups.append([])
        groups[-1].append(entity)
    return groups


def _find_unmatched_mentions(direction: Direction) -> Iterator[_Mention]:
    """Yield the source entities that no entity of the target may equal."""
    target_entities = {
        entity.key: entity for claim in direction.target.claims for entity in claim.entities
    }
    source_keys = {entity.key for claim in direction.source.claims for entity in claim.entities}
    candidates_by_key: defaultdict[Hashable, list[Entity]] = defaultdict(list)
    for entity in target_entities.values():
        if entity.key not in source_keys:
            for key in _list_blocking_keys(entity):
                candidates_by_key[key].append(entity)
    target_prose = "\n".join(claim.text for claim in direction.target.claims if not claim.is_code)
    target_text = "\n".join(claim.text for claim in direction.target.claims)
    for claim in direction.source.claims:
        text = target_prose if claim.is_code else target_text  # a block is not part of a longer one
        for entity in claim.entities:
            is_checked = entity.kind != "symbol" and (entity.is_explicit or entity.unit)
            if not is_checked or entity.key in target_entities or _occurs_in(entity, text):
                continue
            if not any(
                may_be_equal(entity, candidate)
                for key in _list_blocking_keys(entity)
                for candidate in candidates_by_key.get(key, ())
            ):
                yield _Mention(claim, entity)


def _list_blocking_keys(entity: Entity) -> list[Hashable]:
    """Return keys of which two entities that may be equal share at least one."""
    if entity.unit:
        return [*entity.numbers, entity.unit.dimension]
    if entity.kind == "formula":
        return [*entity.numbers, entity.kind]
    return [*entity.numbers, entity.kind] if entity.interpretations else [*entity.numbers]


def _occurs_in(entity: Entity, prose: str) -> bool:
    """Return whether `prose` has a literal without its backticks, or with other separators."""
    if entity.kind not in ("code", "identifier", "URL"):
        return False
    value = str(entity.value)
    if re.fullmatch(r"[A-Za-z]{4,}-\d\d?" if entity.kind == "identifier" else "[A-Za-z]+", value):
        pattern = f"(?i:{value})"  # a word, whose letter case is style
    elif entity.kind == "identifier":
        pattern = "[ _()-]{0,2}".join(map(re.escape, re.sub(r"[ ()-]", "", value[:200])))
    elif value in prose:
        pattern = re.escape(value)
    else:
        return False
    return bool(re.search(rf"(?<![A-Za-z\d_/.-]){pattern}(?![A-Za-z\d_]|[-/.]\w)", prose))


def _can_replace(mention: _Mention, candidate: _Mention, language: str) -> bool:
    entity, replacement = mention.entity, candidate.entity
    if "formula" in (entity.kind, replacement.kind):  # a reworded derivation has other steps
        return entity.kind == replacement.kind and is_minimal_edit(entity, replacement)
    if entity.kind != "number" or language == ENGLISH:
        return are_comparable(entity, replacement)
    # The number may have a unit that the table lacks. A conversion is ruled out if the same word
    # follows both numbers, or if the digits are those of a code.
    has_same_suffix = (
        mention.claim.text[entity.end : entity.end + 3]
        == candidate.claim.text[replacement.end : replacement.end + 3]
    )
    are_codes = len(entity.text) == len(replacement.text) and _NUMERIC_CODE.fullmatch(entity.text)
    return replacement.kind == "number" and (has_same_suffix or bool(are_codes))


def _is_verbatim(entity: Entity) -> bool:
    """Return whether `entity` has no paraphrase, as an order number. "Q3" and `null` have one."""
    if entity.kind == "identifier":
        return sum(map(str.isdigit, entity.text)) >= 3
    return entity.kind == "URL" or (entity.kind == "code" and not str(entity.value).isalpha())
