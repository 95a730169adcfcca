"""The inputs and the result of a scored layer's `decide`. Nothing here needs a text or a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from semdiff.cascade.layer import NLI, SIMILARITY_LAYER_NAMES

if TYPE_CHECKING:
    from semdiff.cascade.profile import ThresholdName, Thresholds


class FieldScores(NamedTuple):
    """The scores of one field, each that of its lowest-scoring claim. The defaults pass.

    A profile stores these by position, so the order of the fields cannot change.
    """

    exact_layer: str | None = None
    """The exact layer that decided, if one did. Then only `is_same` is set."""
    is_same: bool = False
    cosine: float = 1.0
    bertscore: float = 1.0
    nli: float = 1.0
    contradiction: float = 1.0
    """One minus the probability of a contradiction."""
    order: float = 1.0
    violates_post_nli_rule: bool = False


class ThresholdRule(NamedTuple):
    """The bounds for one score. A score between them, or beyond a missing one, is undecided."""

    reject_below: float | None
    accept_from: float | None

    def rejects(self, score: float) -> bool:
        return self.reject_below is not None and score < self.reject_below

    def accepts(self, score: float) -> bool:
        return self.accept_from is not None and score >= self.accept_from


type ThresholdRules = Mapping[ThresholdName, ThresholdRule]


class Outcome(NamedTuple):
    is_same: bool
    layer: str
    """The layer that the verdict names."""
    criterion: ThresholdName | Literal["post_nli_rule"]
    """The score or rule that decided."""


def select_threshold_rules(
    thresholds: Mapping[ThresholdName, Thresholds],
    *,
    has_context: bool,
    mode: str = "equivalent",
    final_layer: str = NLI,
    override: float | None = None,
) -> ThresholdRules:
    """Return a rule for each score that can decide a field. Other scores need not be computed.

    Args:
        thresholds: The fitted thresholds of a language profile.
        has_context: Whether the field has a `context`.
        mode: The field's policy mode.
        final_layer: The name of the last layer, which has to decide.
        override: The `threshold` option. It replaces the final layer's threshold, which for NLI is
            that of entailment or, under `consistent`, that of contradiction.
    """

    def create_final_rule(name: ThresholdName, threshold: float | None = None) -> ThresholdRule:
        if threshold is None:
            threshold = thresholds[name].final_threshold
        return ThresholdRule(threshold, threshold)

    rules: dict[ThresholdName, ThresholdRule] = {}
    for name in SIMILARITY_LAYER_NAMES:
        early_exit = ThresholdRule(thresholds[name].reject_below, thresholds[name].accept_from)
        if name == final_layer:
            rules[name] = create_final_rule(name, override)
        # With a context, a short answer is dissimilar to the sentence that it stands for.
        elif early_exit != (None, None) and mode == "equivalent" and not has_context:
            rules[name] = early_exit
    if mode == "consistent":
        rules["contradiction"] = create_final_rule("contradiction", override)
        return rules
    rules[NLI] = create_final_rule(NLI, override)
    rules["order"] = create_final_rule("order")
    if mode == "covers":
        rules["contradiction"] = create_final_rule("contradiction")
    return rules
