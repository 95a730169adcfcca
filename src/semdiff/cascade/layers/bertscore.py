"""The BERTScore layer. It detects dropped and added words, but not a change of their order."""

from semdiff.cascade.alignment.aligned_pair import AlignedPair, ClaimScore
from semdiff.cascade.layer import BERTSCORE
from semdiff.cascade.layers.scored import Measurements, SimilarityLayer
from semdiff.inference.jobs import InferenceJob, InferenceRequest, request_scores


class BertScoreLayer(SimilarityLayer):
    name = BERTSCORE

    def score(self, pair: AlignedPair) -> InferenceJob[Measurements]:
        """Return recall for expected claims and precision for actual ones, both rescaled."""
        embedder, baseline = pair.models.embedder, pair.models.bertscore_baseline
        # Each claim is the reference of its request: one side's precision is the other's recall.
        requests = {
            aligned: InferenceRequest(
                "bertscore", embedder, (aligned.claim.text, aligned.nearest.text)
            )
            for aligned in pair.aligned_claims
            if aligned.nearest
        }
        results = yield from request_scores(requests.values())
        recalls = {aligned: recall for aligned, (_, recall) in zip(requests, results, strict=True)}

        def rescale_recall(recall: float) -> float:
            return round((recall - baseline) / (1 - baseline), 4)

        return Measurements(
            bertscore=[
                ClaimScore(aligned, rescale_recall(recalls.get(aligned, baseline)))
                for aligned in pair.aligned_claims
            ]
        )
