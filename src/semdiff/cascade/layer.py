"""The interface of a layer, and the names of the built-in ones."""

from collections.abc import Sequence
from typing import Final, Literal, Protocol, runtime_checkable

from semdiff.cascade.pair import TextPair
from semdiff.decisions import Decision, Difference
from semdiff.inference.jobs import InferenceJob

STRUCTURAL: Final = "structural"
LEXICAL: Final = "lexical"
COSINE: Final = "cosine"
BERTSCORE: Final = "bertscore"
NLI: Final = "nli"

EXACT_LAYER_NAMES = (STRUCTURAL, LEXICAL)
SIMILARITY_LAYER_NAMES: tuple[Literal["cosine", "bertscore"], ...] = (COSINE, BERTSCORE)
SCORED_LAYER_NAMES = (*SIMILARITY_LAYER_NAMES, NLI)
LAYER_NAMES = (*EXACT_LAYER_NAMES, *SCORED_LAYER_NAMES)

type LayerResult = Decision | Sequence[Difference] | TextPair | None


@runtime_checkable
class Layer(Protocol):
    """One step of the cascade. Pass an instance in `layers=`, beside the built-in names.

    The layers run in order on each text field, and the first that passes or fails it decides.
    """

    @property
    def name(self) -> str:
        """The name that verdicts and reports show. A class attribute is enough."""

    def evaluate(self, pair: TextPair) -> LayerResult | InferenceJob[LayerResult]:
        """Pass the two texts, fail them, or abstain.

        Args:
            pair: The expected and the actual text of one field, after redaction.

        Returns:
            `pair.accept(...)` to pass, `pair.reject(...)` or a list of such differences to fail,
            or None to abstain. A built-in layer may also abstain with the pair that later layers
            receive, or return an inference job that computes its result.
        """
