"""The base of the layers that use a model: `score`, then `decide`, then the explanation."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from semdiff.cascade.alignment.aligned_pair import AlignedPair, ClaimScore, get_min_score
from semdiff.cascade.layer import NLI, LayerResult
from semdiff.cascade.pair import TextPair, order_excerpts
from semdiff.cascade.rules.step_order import StepSwap
from semdiff.cascade.thresholds import FieldScores, Outcome, ThresholdRules
from semdiff.decisions import Difference, Kind
from semdiff.inference.jobs import InferenceJob
from semdiff.text.claims import Claim

_REASONS: dict[Kind, str] = {
    "contradicted": "a claim is contradicted",
    "changed": "a claim changed",
    "dropped": "a claim was dropped",
    "added": "a claim was added",
}


class Measurements(NamedTuple):
    """The result of `score`, with the claims that an explanation needs. Empty fields pass."""

    cosine: Sequence[ClaimScore] = ()
    bertscore: Sequence[ClaimScore] = ()
    nli: Sequence[ClaimScore] = ()
    contradiction: Sequence[ClaimScore] = ()
    rule_differences: Sequence[Difference] = ()
    swap: StepSwap | None = None

    def to_field_scores(self) -> FieldScores:
        return FieldScores(
            cosine=get_min_score(self.cosine),
            bertscore=get_min_score(self.bertscore),
            nli=get_min_score(self.nli),
            contradiction=get_min_score(self.contradiction),
            order=self.swap.score if self.swap else 1.0,
            violates_post_nli_rule=bool(self.rule_differences),
        )


class ScoredLayer(ABC):
    name: Literal["cosine", "bertscore", "nli"]

    @abstractmethod
    def score(self, pair: AlignedPair) -> InferenceJob[Measurements]:
        """Return the job that measures `pair`."""

    @abstractmethod
    def decide(self, scores: FieldScores, rules: ThresholdRules) -> Outcome | None:
        """Return the outcome, or None to abstain. Calibration calls this on stored scores."""

    def can_decide(self, rules: ThresholdRules) -> bool:
        """Return false if `decide` abstains for any scores, so that none need be computed."""
        return True

    def evaluate(self, pair: TextPair) -> InferenceJob[LayerResult]:
        assert isinstance(pair, AlignedPair)  # the pipeline aligns before the first scored layer
        if not self.can_decide(pair.threshold_rules):
            return None
        measurements = yield from self.score(pair)
        outcome = self.decide(measurements.to_field_scores(), pair.threshold_rules)
        return _explain_outcome(pair, outcome, measurements) if outcome else None


class SimilarityLayer(ScoredLayer):
    """A layer with one score, which has the layer's name."""

    def can_decide(self, rules: ThresholdRules) -> bool:
        return self.name in rules

    def decide(self, scores: FieldScores, rules: ThresholdRules) -> Outcome | None:
        rule, score = rules.get(self.name), getattr(scores, self.name)
        if rule and rule.rejects(score):
            return Outcome(False, self.name, self.name)
        if rule and rule.accepts(score):
            return Outcome(True, self.name, self.name)
        return None


def _explain_outcome(
    pair: AlignedPair, outcome: Outcome, measurements: Measurements
) -> LayerResult:
    if outcome.criterion == "post_nli_rule":
        return measurements.rule_differences
    rule = pair.threshold_rules[outcome.criterion]
    if outcome.criterion == "order":
        assert measurements.swap
        return measurements.swap.to_difference(
            pair,
            outcome.layer,
            score=measurements.swap.score,
            threshold=rule.reject_below,
            scorer=str(pair.models.embedder),
        )
    scores: list[ClaimScore] = sorted(
        getattr(measurements, outcome.criterion), key=lambda claim_score: claim_score.score
    )
    if outcome.is_same:
        return pair.accept(
            outcome.layer,
            score=get_min_score(scores),
            threshold=rule.accept_from,
            scorer=_list_scorers(pair, outcome.layer, scores[0] if scores else None),
        )
    failures = [claim_score for claim_score in scores if rule.rejects(claim_score.score)]
    return list(_describe_failures(pair, outcome.layer, failures, rule.reject_below))


def _describe_failures(
    pair: AlignedPair, layer: str, failures: Sequence[ClaimScore], threshold: float | None
) -> Iterator[Difference]:
    """Yield one difference per failure, or per two failures of mutually nearest claims."""
    nearest_by_claim = {aligned.claim: aligned.nearest for aligned in pair.aligned_claims}
    failure_by_claim = {failure.aligned.claim: failure for failure in failures}
    reported_claims: set[Claim | None] = set()
    for failure in failures:
        claim, nearest = failure.aligned.claim, failure.aligned.nearest
        direction = failure.aligned.direction
        if claim in reported_claims:
            continue
        is_mutual = nearest is not None and nearest_by_claim.get(nearest) is claim
        reverse_failure = failure_by_claim.get(nearest) if nearest and is_mutual else None
        reported_claims |= {claim, nearest} if reverse_failure else {claim}
        kind: Kind = "changed" if reverse_failure else direction.unmatched_kind
        # NLI also labels an unrelated sentence a contradiction, so that kind needs a counterpart.
        has_counterpart = is_mutual or not pair.requires(direction)
        if has_counterpart and (
            failure.is_contradicted or (reverse_failure and reverse_failure.is_contradicted)
        ):
            kind = "contradicted"
        if nearest and nearest.template == claim.template:  # only their contexts differ
            excerpts = order_excerpts(direction, claim.text_with_context, nearest.text_with_context)
        else:
            counterpart = nearest.text if nearest and has_counterpart else None
            excerpts = order_excerpts(direction, claim.text, counterpart)
        yield pair.reject(
            layer,
            _REASONS[kind],
            kind=kind,
            excerpts=excerpts,
            score=failure.score,
            threshold=threshold,
            scorer=_list_scorers(pair, layer, failure),
        )


def _list_scorers(pair: AlignedPair, layer: str, claim_score: ClaimScore | None) -> list[str]:
    primary = pair.models.nli if layer == NLI else pair.models.embedder
    secondary = claim_score and claim_score.secondary_model
    return [str(model) for model in (primary, secondary) if model]
