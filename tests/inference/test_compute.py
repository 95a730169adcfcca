"""The handling of a model that fails."""

import pytest

from semdiff import SemdiffError, compare
from semdiff.inference import compute
from semdiff.inference.backends.base import NliPrediction


@pytest.mark.models
@pytest.mark.parametrize(
    "outcome", [AssertionError("shape"), NliPrediction((float("nan"), 0.0), None)]
)
def test_model_exception_or_nan_raises_semdiff_error(monkeypatch, outcome):
    class BrokenNliModel:
        def predict(self, pairs):
            if isinstance(outcome, Exception):
                raise outcome
            return [outcome] * len(pairs)

    monkeypatch.setattr(compute, "load_nli_model", lambda *_: BrokenNliModel())
    with pytest.raises(SemdiffError, match="DeBERTa"):
        compare("The kiln is hot.", "The kiln has heated up.")
