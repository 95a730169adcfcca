"""The cosine layer. It detects a change of subject, but not a negation or swapped roles."""

from semdiff.cascade.alignment.aligned_pair import AlignedPair, ClaimScore
from semdiff.cascade.layer import COSINE
from semdiff.cascade.layers.scored import Measurements, SimilarityLayer
from semdiff.inference.jobs import InferenceJob


class CosineLayer(SimilarityLayer):
    name = COSINE

    def score(self, pair: AlignedPair) -> InferenceJob[Measurements]:
        """Return each claim's similarity to its nearest claim, which alignment has computed."""
        yield from ()
        scores = [ClaimScore(aligned, aligned.similarity) for aligned in pair.aligned_claims]
        return Measurements(cosine=scores)
