"""The interfaces that each backend implements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from semdiff.inference.jobs import Scores

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

type Vector = NDArray[np.float32]
type SentencePair = tuple[str, str]


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> list[Vector]:
        """Return a unit vector for each text."""

    def compute_bertscore(self, pairs: Sequence[SentencePair]) -> list[Scores]:
        """Return the precision and recall, not rescaled, for each (reference, candidate)."""


class NliPrediction(NamedTuple):
    probabilities: Scores
    """The probabilities of entailment and of contradiction."""
    hidden_state: Vector
    """The mean of the token states in a hidden layer."""


class NliModel(Protocol):
    def predict(self, pairs: Sequence[SentencePair]) -> list[NliPrediction]:
        """Return a prediction for each (premise, hypothesis)."""
