"""The conversion of a labelled pair to the input of the cascade."""

import pytest

from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.scoring import to_text_pair


@pytest.mark.parametrize(
    ("expected", "actual", "texts"),
    [
        ("<think>A</think>Yes.", "B.\n</think>\nNo.", ("Yes.", "No.")),
        ("<think>A", "<think>B", ("<think>A", "")),
    ],
)
def test_reasoning_is_removed_as_in_a_comparison(expected, actual, texts):
    pair = to_text_pair(LabelledPair(expected=expected, actual=actual, label="different"))
    assert (pair.expected.text, pair.actual.text) == texts
