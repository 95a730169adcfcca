"""Runs the models in this process, one call at a time."""

from __future__ import annotations

import base64
import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from semdiff.errors import SemdiffError
from semdiff.inference.hub import summarize_error
from semdiff.inference.jobs import InferenceRequest, InferenceTask, Model, Scores
from semdiff.inference.runtime import RuntimeName, load_embedder, load_nli_model

if TYPE_CHECKING:
    from semdiff.inference.backends.base import NliPrediction, SentencePair, Vector

# One call already uses all of the process's cores, and tokenizers are not thread-safe. The key is
# the process ID, since a fork would inherit a lock that another thread holds.
_locks_by_pid: dict[int, threading.Lock] = {}


def compute_scores(batch: Sequence[InferenceRequest], runtime: RuntimeName) -> list[Scores]:
    """Return the scores for each request of `batch`, which must share one task and one model.

    Raises:
        SemdiffError: The model cannot be loaded, fails, or returns a score that is not finite.
    """
    if batch[0].task in ("cosine", "probe"):
        batch_scores = _score_embeddings(batch, runtime)
    else:
        batch_scores = _score_sentence_pairs(batch, runtime)
    if not all(math.isfinite(score) for scores in batch_scores for score in scores):
        raise SemdiffError(f"The model {batch[0].model} gave a score that is not a number.")
    # The last digits vary with the batch and the processor, and verdicts must not.
    return [tuple(round(score, 4) for score in scores) for scores in batch_scores]


def warm_up_model(task: InferenceTask, model: Model, runtime: RuntimeName) -> None:
    """Download and export `model` if needed, and run it once. Raise `SemdiffError` on failure."""
    compute_scores([InferenceRequest(task, model, ("It is ready.", "It works."))], runtime)


def compute_embeddings(texts: Sequence[str], model: Model, runtime: RuntimeName) -> list[Vector]:
    """Return a unit vector for each text.

    Embeddings are never cached on disk, since a text can be largely recovered from its embedding.
    """
    with _guard_model_call(model):
        return load_embedder(model, runtime).embed(texts)


def compute_hidden_states(
    pairs: Sequence[SentencePair], model: Model, runtime: RuntimeName
) -> list[Vector]:
    """Return the NLI model's hidden state for each (premise, hypothesis). It is never cached."""
    return [prediction.hidden_state for prediction in _predict_nli(pairs, model, runtime)]


def _predict_nli(
    pairs: Sequence[SentencePair], model: Model, runtime: RuntimeName
) -> list[NliPrediction]:
    with _guard_model_call(model):
        return load_nli_model(model, runtime).predict(pairs)


@contextmanager
def _guard_model_call(model: Model) -> Iterator[None]:
    """Hold this process's model lock, and convert any exception to `SemdiffError`."""
    try:
        with _locks_by_pid.setdefault(os.getpid(), threading.Lock()):
            yield
    except SemdiffError:
        raise
    except Exception as error:  # a library's AssertionError must not look like a failed comparison
        raise SemdiffError(f"The model {model} failed: {summarize_error(error)}") from error


def _score_embeddings(batch: Sequence[InferenceRequest], runtime: RuntimeName) -> list[Scores]:
    import numpy as np

    texts = list(dict.fromkeys(text for request in batch for text in request.texts))
    embeddings = dict(zip(texts, compute_embeddings(texts, batch[0].model, runtime), strict=True))
    batch_scores = []
    for request in batch:
        query, *candidates = (embeddings[text] for text in request.texts)
        if request.task == "probe":
            batch_scores.append(_apply_linear_probe(request, query))
        else:
            batch_scores.append(tuple(np.dot(candidates, query).tolist()))
    return batch_scores


def _score_sentence_pairs(batch: Sequence[InferenceRequest], runtime: RuntimeName) -> list[Scores]:
    task, model = batch[0].task, batch[0].model
    pairs = [(request.texts[0], request.texts[1]) for request in batch]
    if task == "nli-probe":
        hidden_states = compute_hidden_states(pairs, model, runtime)
        return list(map(_apply_linear_probe, batch, hidden_states, strict=True))
    if task == "entailment":
        return [prediction.probabilities for prediction in _predict_nli(pairs, model, runtime)]
    with _guard_model_call(model):
        return load_embedder(model, runtime).compute_bertscore(pairs)


def _apply_linear_probe(request: InferenceRequest, vector: Vector) -> Scores:
    import numpy as np

    return (float(np.frombuffer(base64.b64decode(request.weights), "<f4") @ vector),)
