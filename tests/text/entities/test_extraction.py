import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.entities.extraction import extract_entities


@pytest.mark.parametrize("text", ["No one came.", "Wait a second.", "We may go.", "It is the one."])
def test_ordinary_words_are_not_explicit_entities(text):
    assert [entity for entity in extract_entities(text, "en") if entity.is_explicit] == []


@given(st.data())
def test_entities_are_disjoint_spans_of_sentence(markdown_strategy, language_strategy, data):
    text = data.draw(markdown_strategy | st.text())
    previous_end = 0
    for entity in extract_entities(text, data.draw(language_strategy)):
        assert entity.start >= previous_end
        assert text[entity.start : entity.end] == entity.text != ""
        previous_end = entity.end
