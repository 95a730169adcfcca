"""Ranks the claims of the other text by embedding similarity, word overlap and position."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from semdiff.cascade.pair import Direction
from semdiff.text.claims import Claim
from semdiff.text.stems import extract_stems

_OVERLAP_WEIGHT = 0.3
_POSITION_WEIGHT = 0.1


class CandidateRanker:
    def __init__(
        self,
        direction: Direction,
        boilerplate: Collection[Claim],
        best_matches: Mapping[Claim, Claim],
    ) -> None:
        """`best_matches` covers the changed claims, and their ancestors and antecedents."""
        self._source_claims, self._target_claims = (
            [
                claim
                for claim in side.claims
                if not (claim.is_parent or claim.is_code or claim in boilerplate)
            ]
            for side in (direction.source, direction.target)
        )
        self._indices = {
            claim: index
            for claims in (self._source_claims, self._target_claims)
            for index, claim in enumerate(claims)
        }
        target_by_template = {claim.template: claim for claim in self._target_claims}
        self._matches = {
            claim: best_matches.get(claim) or target_by_template.get(claim.template)
            for claim in self._source_claims
        }
        self._matched_targets = set(self._matches.values())

    def rank_candidates(self, claim: Claim, similarities: Mapping[Claim, float]) -> list[Claim]:
        """Return the keys of `similarities`, the most likely match of `claim` first."""
        stems = extract_stems(claim.text)
        positional_matches = list(self.find_positional_matches(claim))

        def score_candidate(candidate: Claim) -> float:
            overlap = len(stems & extract_stems(candidate.text)) / (len(stems) + 1)
            position = positional_matches.count(candidate)
            return similarities[candidate] + _OVERLAP_WEIGHT * overlap + _POSITION_WEIGHT * position

        return sorted(similarities, key=score_candidate, reverse=True)

    def find_positional_matches(self, claim: Claim) -> Iterator[Claim]:
        """Yield the target claims at the position of `claim`, judging by its two neighbours."""
        for offset in (-1, 1):
            neighbour = self._get_neighbour(claim, offset, self._source_claims)
            match = self._matches[neighbour] if neighbour else None
            if match and (candidate := self._get_neighbour(match, -offset, self._target_claims)):
                yield candidate

    def is_unmatched(self, candidate: Claim) -> bool:
        """Return whether `candidate` matches no claim, as the rest of a split sentence would."""
        return candidate not in self._matched_targets

    def _get_neighbour(self, claim: Claim, offset: int, claims: Sequence[Claim]) -> Claim | None:
        index = self._indices[claim] + offset if claim in self._indices else -1
        return claims[index] if 0 <= index < len(claims) else None
