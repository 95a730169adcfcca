"""The NLI layer: each changed claim must be entailed by the other text. It always decides."""

from semdiff.cascade.alignment.aligned_pair import AlignedPair
from semdiff.cascade.entailment.contradiction import score_consistency
from semdiff.cascade.entailment.field_scoring import score_until_failure, score_until_limit
from semdiff.cascade.layer import COSINE, NLI, STRUCTURAL
from semdiff.cascade.layers.scored import Measurements, ScoredLayer
from semdiff.cascade.rules.post_nli import find_post_nli_differences
from semdiff.cascade.rules.step_order import find_strongest_swap
from semdiff.cascade.thresholds import FieldScores, Outcome, ThresholdRules
from semdiff.inference.jobs import InferenceJob


class NliLayer(ScoredLayer):
    """Entailment and contradiction, and then the checks for changes that NLI does not detect."""

    name = NLI

    def score(self, pair: AlignedPair) -> InferenceJob[Measurements]:
        """Compute the scores in the order in which `decide` reads them, until one fails."""
        rules = pair.threshold_rules
        measurements = Measurements()

        def is_passing() -> bool:
            return self.decide(measurements.to_field_scores(), rules).is_same

        if NLI in rules:
            required = [
                aligned for aligned in pair.aligned_claims if pair.requires(aligned.direction)
            ]
            score_claims = score_until_failure if pair.options.fail_fast else score_until_limit
            scores = yield from score_claims(required, pair.models, rules[NLI].reject_below or 0)
            measurements = measurements._replace(nli=scores)
        if "contradiction" in rules and is_passing():
            measurements = measurements._replace(contradiction=(yield from score_consistency(pair)))
        if NLI in rules and STRUCTURAL in pair.options.layer_names and is_passing():
            measurements = measurements._replace(rule_differences=find_post_nli_differences(pair))
        if "order" in rules and is_passing():
            measurements = measurements._replace(swap=(yield from find_strongest_swap(pair)))
        return measurements

    def decide(self, scores: FieldScores, rules: ThresholdRules) -> Outcome:
        if NLI in rules and rules[NLI].rejects(scores.nli):
            return Outcome(False, NLI, NLI)
        if "contradiction" in rules and rules["contradiction"].rejects(scores.contradiction):
            return Outcome(False, NLI, "contradiction")
        if scores.violates_post_nli_rule:
            return Outcome(False, STRUCTURAL, "post_nli_rule")
        if "order" in rules and rules["order"].rejects(scores.order):
            return Outcome(False, COSINE, "order")
        return Outcome(True, NLI, NLI if NLI in rules else "contradiction")
