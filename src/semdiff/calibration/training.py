"""Trains the two stages of the boilerplate classifier."""

import base64
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import batched, compress
from typing import Any, NamedTuple

import numpy as np

from semdiff.calibration.shipped import get_data_directory
from semdiff.cascade.alignment.boilerplate import (
    SECOND_STAGE_HYPOTHESIS,
    UNKNOWN_WORD,
    extract_word_features,
    normalize_exclamations,
)
from semdiff.cascade.profile import BoilerplateClassifier, LanguageGroup, SecondStageClassifier
from semdiff.inference.compute import compute_embeddings, compute_hidden_states
from semdiff.inference.jobs import Model
from semdiff.inference.runtime import RuntimeName
from semdiff.io.json import read_json_lines
from semdiff.progress import Progress

# Half of the labelled claims were written to resemble boilerplate, so real recall is far higher.
_CLAIM_RECALL = 0.985
_SINGLE_STAGE_CLAIM_RECALL = 0.97
_FIRST_STAGE_BOILERPLATE_RECALL = 0.99
_FIRST_STAGE_SCORE_SCALE = 3
_WORD_FEATURE_SCALE = 0.5
_FOLD_COUNT = 5
_SENTENCE_BATCH_SIZE = 512


class LabelledSentence(NamedTuple):
    text: str
    is_boilerplate: bool


def read_labelled_sentences(group: LanguageGroup) -> list[LabelledSentence]:
    """Return the sentences of `group` and of English, which shares the multilingual space."""
    return [
        LabelledSentence(row["text"], row["label"] == "filler")
        for name in dict.fromkeys(["english", group])
        for _, row in read_json_lines(get_data_directory() / "sentences" / f"{name}.jsonl")
    ]


def train_boilerplate_classifier(
    sentences: Sequence[LabelledSentence], embedder: Model, nli_model: Model, runtime: RuntimeName
) -> BoilerplateClassifier:
    """Return a fast first stage with high recall, and a slower second stage that confirms it."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction import DictVectorizer

    texts = [normalize_exclamations(sentence.text) for sentence in sentences]
    embeddings = np.array(_compute_vectors(compute_embeddings, texts, embedder, runtime))
    word_features = [extract_word_features(sentence.text) for sentence in sentences]
    document_counts = Counter(word for words in word_features for word in set(words))
    vectorizer = DictVectorizer()
    word_counts = vectorizer.fit_transform(
        Counter(word if document_counts[word] > 1 else UNKNOWN_WORD for word in words)
        for words in word_features
    )
    labels = np.array([sentence.is_boilerplate for sentence in sentences])
    features = hstack([embeddings.astype(float), _WORD_FEATURE_SCALE * word_counts]).tocsr()
    weights, scores = _fit_logistic_regression(features, labels, alpha=0.1)
    embedding_weights, word_weights = np.split(weights, [embeddings.shape[1]])
    words = zip(vectorizer.feature_names_, _WORD_FEATURE_SCALE * word_weights, strict=True)
    candidate_threshold = round(
        float(np.quantile(scores[labels], 1 - _FIRST_STAGE_BOILERPLATE_RECALL)), 3
    )
    return BoilerplateClassifier(
        embedding_weights=_encode_weights(embedding_weights),
        word_weights={word: round(float(weight), 3) for word, weight in words},
        threshold=round(float(np.quantile(scores[~labels], _SINGLE_STAGE_CLAIM_RECALL)), 3),
        second_stage=_train_second_stage(
            sentences, scores, candidate_threshold, nli_model, runtime
        ),
    )


def _compute_vectors(
    compute: Callable[..., list[Any]], inputs: Sequence[Any], model: Model, runtime: RuntimeName
) -> list[Any]:
    vectors: list[Any] = []
    with Progress() as progress:
        for batch in batched(inputs, _SENTENCE_BATCH_SIZE, strict=False):
            vectors += compute(list(batch), model, runtime)
            progress.show_count(len(vectors), len(inputs), "labelled sentences")
    return vectors


def _train_second_stage(
    sentences: Sequence[LabelledSentence],
    first_stage_scores: np.ndarray,
    candidate_threshold: float,
    nli_model: Model,
    runtime: RuntimeName,
) -> SecondStageClassifier:
    is_candidate = first_stage_scores >= candidate_threshold
    candidates = list(compress(sentences, is_candidate))
    inputs = [
        (normalize_exclamations(sentence.text), SECOND_STAGE_HYPOTHESIS) for sentence in candidates
    ]
    states = np.array(_compute_vectors(compute_hidden_states, inputs, nli_model, runtime), float)
    features = np.c_[states, first_stage_scores[is_candidate]]
    means = features.mean(axis=0)
    scales = np.r_[states.std(axis=0), 1 / _FIRST_STAGE_SCORE_SCALE]
    labels = np.array([sentence.is_boilerplate for sentence in candidates])
    weights, scores = _fit_logistic_regression((features - means) / scales, labels, alpha=20)
    weights = (weights / scales).round(3)
    claim_count = sum(not sentence.is_boilerplate for sentence in sentences)
    allowed_error_rate = min(1.0, (1 - _CLAIM_RECALL) * claim_count / (~labels).sum())
    threshold = np.quantile(scores[~labels], 1 - allowed_error_rate) + weights @ means
    return SecondStageClassifier(
        candidate_threshold=candidate_threshold,
        hidden_state_weights=_encode_weights(weights[:-1]),
        first_stage_weight=weights[-1],
        threshold=round(float(threshold), 3),
    )


def _fit_logistic_regression(
    features: Any, labels: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights, and each row's out-of-fold score without the intercept."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    # A tight tolerance, so that every machine converges to the same weights.
    classifier = LogisticRegression(alpha=alpha, solver="newton-cg", tol=1e-8, max_iter=1000)
    folds = PredefinedSplit(np.arange(len(labels)) % _FOLD_COUNT)
    scores = cross_val_predict(classifier, features, labels, cv=folds, method="decision_function")
    classifier.fit(features, labels)
    return classifier.coef_[0], scores - classifier.intercept_[0]


def _encode_weights(weights: np.ndarray) -> str:
    return base64.b64encode(weights.round(3).astype("<f4").tobytes()).decode()
