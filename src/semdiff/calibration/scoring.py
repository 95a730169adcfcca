"""Computes every score of a labelled pair, so that any threshold can be tried without a model."""

from collections.abc import Sequence
from statistics import fmean

from semdiff.calibration.pairs import LabelledPair
from semdiff.cascade.alignment.aligner import align_claims
from semdiff.cascade.entailment.contradiction import score_consistency
from semdiff.cascade.entailment.field_scoring import score_lowest_claim
from semdiff.cascade.layer import LAYER_NAMES, STRUCTURAL
from semdiff.cascade.layers.bertscore import BertScoreLayer
from semdiff.cascade.layers.cosine import CosineLayer
from semdiff.cascade.layers.scored import Measurements
from semdiff.cascade.layers.structural import find_aligned_entity_changes
from semdiff.cascade.models import ModelConfig
from semdiff.cascade.pair import CascadeOptions, TextPair
from semdiff.cascade.pipeline import EXACT_LAYERS, create_text_pair, evaluate_without_models
from semdiff.cascade.rules.post_nli import find_post_nli_differences
from semdiff.cascade.rules.step_order import find_strongest_swap
from semdiff.cascade.thresholds import FieldScores
from semdiff.comparison.answers import extract_answers
from semdiff.decisions import Difference
from semdiff.inference.jobs import InferenceJob, InferenceRequest, Model, request_scores


def to_text_pair(pair: LabelledPair) -> TextPair:
    """Return the input of the default cascade. Its path is the pair's file and line."""
    options = CascadeOptions(LAYER_NAMES)
    answers = extract_answers(pair.expected, pair.actual)
    # Two texts that are only different reasoning fail a comparison, so they must not both be blank.
    expected = pair.expected if answers.lacks_reference and not answers.actual else answers.expected
    return create_text_pair(
        pair.location, "equivalent", expected, answers.actual, pair.context, options
    )


def score_pair(pair: TextPair, models: ModelConfig) -> InferenceJob[FieldScores]:
    """Run the exact layers and, if they abstain, compute every score with no early exit."""
    result = evaluate_without_models(pair, EXACT_LAYERS)
    if not isinstance(result, TextPair):
        return FieldScores(result[0].layer, is_same=not isinstance(result[0], Difference))
    aligned = yield from align_claims(result, models, threshold_rules={})
    if find_aligned_entity_changes(aligned):
        return FieldScores(STRUCTURAL, is_same=False)
    return Measurements(
        cosine=(yield from CosineLayer().score(aligned)).cosine,
        bertscore=(yield from BertScoreLayer().score(aligned)).bertscore,
        swap=(yield from find_strongest_swap(aligned)),
        nli=(yield from score_lowest_claim(aligned.aligned_claims, models)),
        contradiction=(yield from score_consistency(aligned)),
        rule_differences=find_post_nli_differences(aligned),
    ).to_field_scores()


def compute_bertscore_baseline(sentences: Sequence[str], embedder: Model) -> InferenceJob[float]:
    """Return the mean recall of unrelated sentences. bert-score has none for these models."""
    middle = len(sentences) // 2
    unrelated_pairs = list(zip(sentences[:middle], sentences[middle:], strict=False))[::4]
    results = yield from request_scores(
        InferenceRequest("bertscore", embedder, texts) for texts in unrelated_pairs
    )
    return round(fmean(recall for _, recall in results), 3)
