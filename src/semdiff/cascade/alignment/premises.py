"""Builds the NLI input for a claim: its hypothesis, and premises from the other text."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from operator import attrgetter

from semdiff.cascade.alignment.aligned_pair import AlignedClaim
from semdiff.cascade.alignment.formatting import (
    extract_question,
    format_claim,
    get_missing_punctuation,
)
from semdiff.cascade.alignment.ranking import CandidateRanker
from semdiff.cascade.alignment.wording import find_misplaced_copies
from semdiff.cascade.pair import Direction, TextPair
from semdiff.text.claims import Claim
from semdiff.text.entities.entity import Entity
from semdiff.text.language import ENGLISH
from semdiff.text.sentences import MAX_CLAIM_TOKENS, estimate_token_count
from semdiff.text.stems import extract_stems
from semdiff.text.steps import add_discourse_marker, has_sequence_word, remove_discourse_marker

PREMISES_PER_CLAIM = 2

_MAX_HYPOTHESIS_TOKENS = 2 * MAX_CLAIM_TOKENS
_MAX_PREMISE_TOKENS = 240
_MAX_WHOLE_TEXT_TOKENS = 100  # a text up to this size is part of every wide premise
_MAX_COVERING_CLAIMS = 6
_MAX_FRAGMENT_TOKENS = 5
_MAX_SHORT_CLAIM_TOKENS = 16
_MIN_SHARED_STEMS = 3  # any two sentences of a long reply may share fewer

_get_index = attrgetter("index")


class PremiseBuilder:
    """Aligns the claims of one direction."""

    def __init__(
        self,
        pair: TextPair,
        direction: Direction,
        boilerplate: set[Claim],
        best_matches: Mapping[Claim, Claim],
    ) -> None:
        """`best_matches` maps claims, ancestors and antecedents to their most similar target."""
        self._direction, self._language = direction, pair.language
        self._source_claims, self._target_claims = direction.source.claims, direction.target.claims
        self._question = extract_question(pair.context) if pair.context else ""
        self._parents = {claim.parent for claim in self._source_claims if claim.parent}
        self._boilerplate, self._best_matches = boilerplate, best_matches
        self._ranker = CandidateRanker(direction, boilerplate, best_matches)
        self._misplaced_copies = find_misplaced_copies(direction)
        is_short = estimate_token_count(direction.target.text[:2000]) <= _MAX_WHOLE_TEXT_TOKENS
        self._short_text_claims = self._target_claims if is_short else []

    def align_claim(self, claim: Claim, similarities: Mapping[Claim, float]) -> AlignedClaim:
        """Return the NLI input for `claim`, given its similarity to each candidate."""
        if not similarities:
            return AlignedClaim(self._direction, claim, claim.text)
        misplaced_copies = self._misplaced_copies.get(claim, set())
        distractors = self._find_distractors(claim, similarities) | misplaced_copies
        ranked = self._ranker.rank_candidates(claim, similarities)
        ranked = [candidate for candidate in ranked if candidate not in distractors] or ranked
        nearest = ranked[0]

        omitted_parents = {
            parent for parent in claim.ancestors if self._can_omit_parent(parent, claim, nearest)
        }
        hypothesis_claims = self._select_hypothesis_claims(claim, omitted_parents)
        hypothesis = self._format_hypothesis(hypothesis_claims)
        antecedent = claim.antecedent if claim.antecedent in hypothesis_claims else None
        omitted_targets = {self._best_matches.get(parent) for parent in omitted_parents}
        entities = [entity for member in hypothesis_claims for entity in member.explicit_entities]
        is_sequence = self._language == ENGLISH and has_sequence_word(hypothesis)

        def add_context(candidate: Claim) -> list[Claim]:
            return [
                member
                for member in (*candidate.ancestors, candidate.antecedent, candidate)
                if member
                and not (member.is_code or member in omitted_targets or member in misplaced_copies)
            ]

        def build_premise(candidates: Iterable[Claim], prefix: Sequence[Claim] = ()) -> str:
            groups = [add_context(member) for member in candidates if member not in distractors]
            selected = _select_within_budget([[nearest], *groups], _MAX_PREMISE_TOKENS)
            claims = [*prefix, *sorted(selected, key=_get_index)]
            return self._join_claims(
                claims, entities, add_discourse_marker if is_sequence else None
            )

        def get_min_gain(candidate: Claim) -> int:
            is_adjacent = abs(candidate.index - nearest.index) == 1
            return 1 if is_adjacent and self._ranker.is_unmatched(candidate) else _MIN_SHARED_STEMS

        antecedent_match = self._best_matches.get(antecedent) if antecedent else None
        seeds = [nearest, antecedent_match] if antecedent_match else [nearest]
        narrow = _cover_stems(hypothesis_claims, seeds, ranked, add_context, get_min_gain)
        covering = _cover_stems(hypothesis_claims, [nearest], ranked, add_context, lambda _: 1)
        wide = [
            *covering,
            *self._ranker.find_positional_matches(claim),
            *ranked[:2],
            *self._target_claims[max(0, nearest.index - 1) : nearest.index + 2],
            *self._short_text_claims,
        ]
        # Such an antecedent is scored separately. Here it would lack its own antecedent.
        assumed = [antecedent] if antecedent and antecedent.antecedent else []
        return AlignedClaim(
            self._direction,
            claim,
            hypothesis,
            similarity=max(similarities.values()),
            nearest=nearest,
            premises=tuple(dict.fromkeys([build_premise(narrow), build_premise(wide, assumed)])),
            covering_premise=build_premise(covering),
        )

    def _select_hypothesis_claims(self, claim: Claim, omitted_parents: set[Claim]) -> list[Claim]:
        """Return `claim`, its antecedent and its ancestors, as far as they fit."""
        groups: list[list[Claim]] = [[claim]]
        if claim.antecedent and claim.antecedent not in self._boilerplate:
            groups.append([claim.antecedent])
        groups += [
            [parent]
            for parent in reversed(claim.ancestors)
            if parent not in omitted_parents and self._is_informative(parent)
        ]
        return _select_within_budget(groups, _MAX_HYPOTHESIS_TOKENS)

    def _format_hypothesis(self, claims: Sequence[Claim]) -> str:
        def remove_dangling_marker(claim: Claim, text: str) -> str:
            return text if claim.antecedent in claims else remove_discourse_marker(text)

        return self._join_claims(sorted(claims, key=_get_index), [], remove_dangling_marker)

    def _find_distractors(self, claim: Claim, candidates: Collection[Claim]) -> set[Claim]:
        """Return the candidates that are about another subject, and could mislead NLI."""
        distractors: set[Claim] = set()
        parent = claim.parent
        match = self._best_matches.get(parent) if parent else None
        if match and parent and match.text == parent.text and claim.block.is_item:
            sibling_texts = {
                sibling.text for sibling in self._parents if sibling.parent is parent.parent
            }
            sibling_texts.remove(match.text)
            distractors = {
                candidate
                for candidate in candidates
                if candidate.parent and candidate.parent.text in sibling_texts
            }
        match = self._best_matches.get(claim.antecedent) if claim.antecedent else None
        if (
            match
            and _is_short(claim)
            and any(candidate.antecedent is match for candidate in candidates)
        ):
            dependent_count = self._count_dependents(match)
            distractors |= {
                candidate
                for candidate in candidates
                if candidate.antecedent
                and _is_short(candidate)
                and not 0 <= candidate.index - match.index <= dependent_count
            }
        return distractors

    def _count_dependents(self, antecedent: Claim) -> int:
        """Count the consecutive target claims after `antecedent` that have an antecedent."""
        start = antecedent.index + 1
        following = self._target_claims[start : start + _MAX_COVERING_CLAIMS]
        return len(list(takewhile(lambda claim: claim.antecedent, following)))

    def _is_informative(self, parent: Claim) -> bool:
        """A boilerplate heading counts if both texts have it, since an item may have left it."""
        match = self._best_matches.get(parent)
        is_shared = match is not None and match.template == parent.template
        return is_shared or parent not in self._boilerplate

    def _can_omit_parent(self, parent: Claim, claim: Claim, nearest: Claim) -> bool:
        """Return whether `nearest` is under the match of `parent`, so both can be omitted.

        A reworded parent is scored once, with its first child, and not with each child.
        """
        match = self._best_matches.get(parent)
        is_title = not (nearest.ancestors or parent.text.endswith(":")) and claim.text.endswith(".")
        is_fragment = estimate_token_count(claim.text) <= _MAX_FRAGMENT_TOKENS
        if is_fragment or not (match in nearest.ancestors or is_title):
            return False
        preceding = (self._source_claims[index] for index in range(parent.index + 1, claim.index))
        is_first_child = all(
            sibling.is_parent or sibling.is_code or sibling in self._boilerplate
            for sibling in preceding
        )
        return not is_first_child or (match is not None and match.text == parent.text)

    def _join_claims(
        self,
        claims: Sequence[Claim],
        reference_entities: Sequence[Entity],
        rewrite: Callable[[Claim, str], str] | None,
    ) -> str:
        sentences = [self._question]
        for claim in claims:
            text = format_claim(claim, self._language, reference_entities)
            punctuation = get_missing_punctuation(claim, text)
            sentences.append((rewrite(claim, text) if rewrite else text) + punctuation)
        return " ".join(" ".join(sentences).split())


def _is_short(claim: Claim) -> bool:
    return estimate_token_count(claim.text) <= _MAX_SHORT_CLAIM_TOKENS


def _select_within_budget(groups: Iterable[Iterable[Claim]], token_budget: int) -> list[Claim]:
    """Return the claims of each group that still fits. The first group is always selected."""
    selected: dict[Claim, None] = {}
    for group in groups:
        new_claims = [claim for claim in group if claim not in selected]
        token_count = sum(estimate_token_count(claim.text) for claim in new_claims)
        if token_count <= token_budget or not selected:
            selected |= dict.fromkeys(new_claims)
            token_budget -= token_count
    return list(selected)


def _cover_stems(
    claims: Iterable[Claim],
    seeds: list[Claim],
    candidates: list[Claim],
    add_context: Callable[[Claim], list[Claim]],
    get_min_gain: Callable[[Claim], int],
) -> list[Claim]:
    """Extend `seeds` greedily with the candidates that cover the most stems of `claims`."""
    selected = list(seeds)
    uncovered = {stem for claim in claims for stem in extract_stems(claim.text)}
    for _ in range(_MAX_COVERING_CLAIMS):
        uncovered -= {
            stem
            for candidate in selected
            for member in add_context(candidate)
            for stem in extract_stems(member.text)
        }
        gains = {
            candidate: len(uncovered & extract_stems(candidate.text)) for candidate in candidates
        }
        eligible = [
            candidate
            for candidate, gain in gains.items()
            if gain and gain >= get_min_gain(candidate)
        ]
        if not eligible:
            break
        selected.append(max(eligible, key=gains.__getitem__))
    return selected
