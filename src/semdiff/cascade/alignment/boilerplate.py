"""Classifies sentences as boilerplate, such as greetings, sign-offs and empty headings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from semdiff.inference.jobs import InferenceJob, InferenceRequest, Model, request_scores
from semdiff.text.claims import Claim
from semdiff.text.sentences import estimate_token_count

if TYPE_CHECKING:
    from semdiff.cascade.profile import BoilerplateClassifier

UNKNOWN_WORD = "<unknown>"
SECOND_STAGE_HYPOTHESIS = "This is just a polite remark."
"""The NLI model's hidden state for a sentence and this hypothesis is the second stage's input."""

_MAX_TOKENS = 50
_DECORATION = re.compile(r"\W+")  # emoji; check marks and crosses are entities, so never match
_TOKEN = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+(?:'\w+)?|[^\w\s]")


def normalize_exclamations(sentence: str) -> str:
    """Replace "!" with ".", or an enthusiastic promise would be classified as boilerplate."""
    return sentence.replace("¡", "").replace("!", ".").replace("！", "。")


def extract_word_features(sentence: str) -> list[str]:
    """Return the unigrams and bigrams of `sentence`."""
    words = _TOKEN.findall(normalize_exclamations(sentence).lower())
    return words + [" ".join(bigram) for bigram in pairwise(["^", *words])]


def find_boilerplate(
    claims: Iterable[Claim],
    embedder: Model,
    nli_model: Model | None,
    classifier: BoilerplateClassifier,
) -> InferenceJob[set[Claim]]:
    """Return the boilerplate among `claims`. Without `nli_model`, only the first stage runs.

    A sentence with an explicit entity, a list item and a table row are never boilerplate.
    """
    candidates = [
        claim
        for claim in dict.fromkeys(claims)
        if not claim.explicit_entities
        and (claim.is_parent or not claim.block.is_item)
        and estimate_token_count(claim.text) <= _MAX_TOKENS
    ]
    decorations = {claim for claim in candidates if _DECORATION.fullmatch(claim.text)}
    results = yield from request_scores(
        InferenceRequest(
            "probe", embedder, (normalize_exclamations(claim.text),), classifier.embedding_weights
        )
        for claim in candidates
    )
    scores = {
        claim: embedding_score + _score_words(claim.text, classifier.word_weights)
        for claim, (embedding_score,) in zip(candidates, results, strict=True)
    }
    second_stage = classifier.second_stage
    if not (nli_model and second_stage):
        return decorations | {claim for claim in scores if scores[claim] >= classifier.threshold}
    candidates = [claim for claim in scores if scores[claim] >= second_stage.candidate_threshold]
    results = yield from request_scores(
        InferenceRequest(
            "nli-probe",
            nli_model,
            (normalize_exclamations(claim.text), SECOND_STAGE_HYPOTHESIS),
            second_stage.hidden_state_weights,
        )
        for claim in candidates
    )
    return decorations | {
        claim
        for claim, (state_score,) in zip(candidates, results, strict=True)
        if state_score + second_stage.first_stage_weight * scores[claim] >= second_stage.threshold
    }


def _score_words(sentence: str, weights: dict[str, float]) -> float:
    unknown_weight = weights.get(UNKNOWN_WORD, 0.0)
    return sum(weights.get(feature, unknown_weight) for feature in extract_word_features(sentence))
