"""The input of the scored layers, and a claim's score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semdiff.cascade.models import ModelConfig
from semdiff.cascade.pair import Direction, TextPair
from semdiff.cascade.thresholds import ThresholdRules
from semdiff.inference.jobs import Model
from semdiff.text.claims import Claim

MIN_SAME_SUBJECT_SIMILARITY = 0.5
"""The cosine similarity below which two claims are about different subjects."""


@dataclass(frozen=True, eq=False)
class AlignedClaim:
    """A changed claim, with the parts of the other text that could entail it."""

    direction: Direction
    claim: Claim
    hypothesis: str
    """The claim with its parents and antecedent, as NLI reads it."""
    similarity: float = 0.0
    nearest: Claim | None = None
    """The most similar claim of the other text, or None if that text has no claim."""
    premises: tuple[str, ...] = ()
    """A narrow premise, on which NLI is fastest and most accurate, and then a wide one."""
    covering_premise: str = ""
    """The nearest claim, and the claims that have the words which it lacks."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AlignedPair(TextPair):
    aligned_claims: Sequence[AlignedClaim]
    """Every changed claim that is not boilerplate, the least similar first."""
    is_boilerplate_only: bool
    """Whether the actual text is all boilerplate, and the expected text is not."""
    models: ModelConfig
    threshold_rules: ThresholdRules


class ClaimScore(NamedTuple):
    aligned: AlignedClaim
    score: float
    """A higher score means more similar, in every layer."""
    contradiction_probability: float = 0.0
    secondary_model: Model | None = None
    """The secondary NLI model, if it contributed to `score`."""

    @property
    def is_contradicted(self) -> bool:
        return self.contradiction_probability > 0.5


def get_min_score(scores: Iterable[ClaimScore]) -> float:
    """Return the score of a field, which is that of its lowest-scoring claim."""
    return min((claim_score.score for claim_score in scores), default=1.0)
