"""Language detection."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.language import (
    detect_candidate_languages,
    detect_language,
    detect_language_change,
)


@pytest.mark.parametrize("reply", ["Let's get started.", "Whisk until smooth.", "Gluteus maximus."])
def test_terse_english_is_detected_as_english(reply):
    assert detect_language(reply, reply) == "en"


def test_candidates_include_language_of_calibration_sentence(repository_root):
    rows = [
        json.loads(line)
        for path in (repository_root / "calibration/sentences").glob("*.jsonl")
        for line in path.read_bytes().splitlines()
    ]
    candidates = [(row, detect_candidate_languages(row["text"])) for row in rows]
    certain = [(row, codes) for row, codes in candidates if codes]
    assert len(certain) > len(rows) / 2
    assert [row["text"] for row, codes in certain if row["language"] not in codes] == []


@pytest.mark.parametrize("repeat_count", [1, 50, 10_000])
def test_text_length_does_not_change_language(repeat_count):
    text = "Wir haben Ihre Bestellung storniert und senden das Geld zurück. " * repeat_count
    assert (detect_language(text), detect_candidate_languages(text)) == ("de", ("de",))


def test_quoted_english_title_does_not_change_language():
    sentence = "Er spielte zwei Jahre lang in {} eine kleine Rolle."
    with_title = sentence.format("The Man with the Golden Gun")
    assert detect_language_change(with_title, sentence.format("einem Film")) is None


def test_bilingual_text_has_both_candidates():
    text = "Ihre Bestellung ist jetzt auf dem Weg zu Ihnen.\nVotre commande est en route vers vous."
    assert {"de", "fr"} <= set(detect_candidate_languages(text))


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_has_stable_language(text):
    assert 2 <= len(detect_language(text)) <= 3
    assert detect_language_change(text, text) is None
