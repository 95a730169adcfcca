"""Aligns the changed claims of a pair by embedding similarity, after removing boilerplate."""

from collections.abc import Sequence
from dataclasses import replace

from semdiff.cascade.alignment.aligned_pair import AlignedClaim, AlignedPair
from semdiff.cascade.alignment.boilerplate import find_boilerplate
from semdiff.cascade.alignment.premises import PremiseBuilder
from semdiff.cascade.alignment.wording import find_nearest_claims
from semdiff.cascade.layer import NLI
from semdiff.cascade.models import ModelConfig
from semdiff.cascade.pair import Direction, Side, TextPair
from semdiff.cascade.thresholds import ThresholdRules
from semdiff.decisions import IgnoredSpan
from semdiff.inference.jobs import InferenceJob, InferenceRequest, Model, request_scores
from semdiff.text.claims import Claim
from semdiff.text.sentences import estimate_token_count

_MAX_EMBEDDED_CLAIMS = 60  # in a longer text, only lexically close claims are embedded
_LEXICAL_CANDIDATE_COUNT = 3
_MAX_SHORT_ANSWER_TOKENS = 4


def align_claims(
    pair: TextPair, models: ModelConfig, threshold_rules: ThresholdRules
) -> InferenceJob[AlignedPair]:
    """Return the input of the scored layers."""
    changed = [claim for side in pair.sides for claim in side.changed_claims]
    context_claims = [
        related for claim in changed for related in (*claim.ancestors, claim.antecedent) if related
    ]
    nli_model = models.nli if NLI in pair.options.layer_names else None
    boilerplate = yield from find_boilerplate(
        changed + context_claims, models.embedder, nli_model, models.boilerplate
    )
    is_expected_empty, is_actual_empty = (
        all(claim in boilerplate or claim.is_parent for claim in side.claims) for side in pair.sides
    )
    boilerplate -= _find_sole_answers(pair, is_expected_empty, is_actual_empty)
    boilerplate -= _find_sole_children(pair, boilerplate)
    aligned_claims: list[AlignedClaim] = []
    for direction in (pair.forward, pair.backward):
        aligned_claims += yield from _align_direction(pair, direction, boilerplate, models.embedder)
    ignored = [
        IgnoredSpan(side, claim.text, "boilerplate")
        for side in ("expected", "actual")
        for claim in getattr(pair, side).changed_claims
        if claim in boilerplate
    ]
    return AlignedPair(
        **vars(replace(pair, ignored=(*pair.ignored, *ignored))),
        aligned_claims=sorted(aligned_claims, key=lambda aligned: aligned.similarity),
        is_boilerplate_only=is_actual_empty and not is_expected_empty,
        models=models,
        threshold_rules=threshold_rules,
    )


def _find_sole_answers(
    pair: TextPair, is_expected_empty: bool, is_actual_empty: bool
) -> set[Claim]:
    """Return the boilerplate that is a text's whole answer, such as "Sure." or "Resolved"."""
    empty_sides = [
        side
        for side, is_empty in zip(pair.sides, (is_expected_empty, is_actual_empty), strict=True)
        if is_empty
    ]
    has_short_side = any(
        estimate_token_count(side.text) <= _MAX_SHORT_ANSWER_TOKENS for side in empty_sides
    )
    if len(empty_sides) == 1 or pair.context or has_short_side:
        return {claim for side in empty_sides for claim in side.claims}
    return set()


def _find_sole_children(pair: TextPair, boilerplate: set[Claim]) -> set[Claim]:
    """Return the boilerplate under a changed heading that no other claim would get compared."""
    sole_children = set()
    for source, target, _ in (pair.forward, pair.backward):
        content = [claim for claim in source.changed_claims if claim not in boilerplate]
        covered_parents = boilerplate.union(_list_ancestors(content))
        target_texts = {claim.text for claim in target.claims}
        for claim in source.changed_claims:
            if any(
                parent.is_parent
                and parent.text not in target_texts
                and parent not in covered_parents
                for parent in claim.ancestors
            ):
                sole_children.add(claim)
    return sole_children


def _align_direction(
    pair: TextPair, direction: Direction, boilerplate: set[Claim], embedder: Model
) -> InferenceJob[list[AlignedClaim]]:
    claims = [claim for claim in direction.source.changed_claims if claim not in boilerplate]
    candidates = _select_candidates(claims, direction.target)
    similarities = yield from _compute_similarities(claims, candidates, embedder)
    parent_similarities = yield from _compute_similarities(
        _list_ancestors(claims), _list_ancestors(candidates), embedder
    )
    antecedents = dict.fromkeys(claim.antecedent for claim in claims if claim.antecedent)
    antecedent_similarities = yield from _compute_similarities(
        [claim for claim in antecedents if claim not in similarities], candidates, embedder
    )
    best_matches = {
        claim: max(row, key=row.__getitem__)
        for claim, row in (similarities | antecedent_similarities | parent_similarities).items()
        if row
    }
    builder = PremiseBuilder(pair, direction, boilerplate, best_matches)
    return [builder.align_claim(claim, row) for claim, row in similarities.items()]


def _list_ancestors(claims: Sequence[Claim]) -> list[Claim]:
    return list(dict.fromkeys(ancestor for claim in claims for ancestor in claim.ancestors))


def _select_candidates(claims: Sequence[Claim], target: Side) -> list[Claim]:
    """Return the claims of `target` to embed."""
    candidates = [claim for claim in target.claims if not (claim.is_parent or claim.is_code)]
    if len(candidates) <= _MAX_EMBEDDED_CLAIMS:
        return candidates
    selected = set(target.changed_claims)
    for claim in claims:
        selected.update(find_nearest_claims(claim, candidates, limit=_LEXICAL_CANDIDATE_COUNT))
    return sorted(selected, key=lambda claim: claim.index)


def _compute_similarities(
    claims: Sequence[Claim], candidates: Sequence[Claim], embedder: Model
) -> InferenceJob[dict[Claim, dict[Claim, float]]]:
    """Return the cosine similarity of each claim to each candidate."""
    if not candidates:
        return {claim: {} for claim in claims}
    texts = [candidate.text for candidate in candidates]
    rows = yield from request_scores(
        InferenceRequest("cosine", embedder, (claim.text, *texts)) for claim in claims
    )
    return {
        claim: dict(zip(candidates, row, strict=True))
        for claim, row in zip(claims, rows, strict=True)
    }
