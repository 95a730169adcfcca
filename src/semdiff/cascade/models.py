"""The models that score the texts of one language group."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from semdiff.inference.jobs import Model
from semdiff.inference.runtime import RuntimeName, select_precision

if TYPE_CHECKING:
    from semdiff.cascade.profile import BoilerplateClassifier, LanguageProfile


class ModelConfig(NamedTuple):
    embedder: Model
    nli: Model
    secondary_nli: Model | None
    boilerplate: BoilerplateClassifier
    bertscore_baseline: float

    def adapt_to_runtime(self, runtime: RuntimeName) -> ModelConfig:
        """Return a copy whose secondary NLI model has the precision that `runtime` supports."""
        secondary = self.secondary_nli and select_precision(self.secondary_nli, runtime)
        return self._replace(secondary_nli=secondary)


def create_model_config(profile: LanguageProfile) -> ModelConfig:
    return ModelConfig(
        embedder=Model(profile.embedder.id, profile.embedder.revision),
        nli=Model(profile.nli.id, profile.nli.revision),
        secondary_nli=Model(**dict(profile.secondary_nli)) if profile.secondary_nli else None,
        boilerplate=profile.boilerplate,
        bertscore_baseline=profile.bertscore_baseline,
    )
