"""Reordered steps and transposed phrases."""

import pytest

from semdiff import compare
from semdiff.text.transpositions import find_transposed_phrases


@pytest.mark.models
def test_transposed_words_fail():
    sentence = "Authors may post papers on their {} websites or in their {} repositories."
    [difference] = compare(
        sentence.format("own", "campus"), sentence.format("campus", "own")
    ).differences
    assert difference.kind in ("changed", "contradicted")
    assert find_transposed_phrases("Fly from Bern to Graz today.", "Fly from Graz to Bern today.")
    assert not find_transposed_phrases("Ann met Bo.", "Bo met Ann.")


@pytest.mark.models
@pytest.mark.parametrize(
    "texts",
    [
        (
            "We will check the tyres at your next service.",
            "At your next service, we will check the tyres.",
        ),
        (
            "The courier rings you shortly before arriving.",
            "Shortly before arriving, the courier rings you.",
        ),
        (
            "The pass stays valid after the term ends.",
            "The pass does not expire after the term ends.",
        ),
        (
            "1. Lock the gate.\n2. Feed the hens.\n3. Collect the eggs.",
            "First lock the gate, then feed the hens, and then collect the eggs.",
        ),
    ],
    ids=["next as an adjective", "how long before", "not after", "list as prose"],
)
def test_paraphrased_order_passes(texts):
    assert compare(*texts).differences == ()


@pytest.mark.parametrize(
    ("sentence", "steps"),
    [
        ("Primero {} y después {}.", ("apague la impresora", "saque el cartucho")),
        ("D'abord {}, puis {}.", ("éteignez l'imprimante", "retirez la cartouche")),
        ("首先{}，然后{}。", ("关闭打印机的电源", "取出里面的墨盒")),
    ],
    ids=["es", "fr", "zh"],
)
def test_swapped_steps_fail_in_other_languages(sentence, steps):
    [difference] = compare(sentence.format(*steps), sentence.format(*steps[::-1])).differences
    assert difference.kind == "reordered"
