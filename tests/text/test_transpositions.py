"""Transposed phrases."""

from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.transpositions import find_transposed_phrases

WORDS = ["red", "boat", "to", "the", "and", "is", ",", "Bern", "Graz", "from", "sails", "12", "<"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(SENTENCES, SENTENCES)
def test_transposed_phrases_occur_in_both_sentences(expected, actual):
    assert find_transposed_phrases(expected, expected) is None
    for phrase in find_transposed_phrases(expected, actual) or ():
        assert set(phrase.split()) <= set(expected.lower().split()) & set(actual.lower().split())


@given(st.permutations(["tea", "milk", "brown sugar", "lemon"]))
def test_reordered_list_members_are_not_transposed(members):
    sentence = "We serve {}, {}, {} and {} at noon."
    listed = sentence.format("tea", "milk", "brown sugar", "lemon")
    assert find_transposed_phrases(listed, sentence.format(*members)) is None
