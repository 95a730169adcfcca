"""The word-level highlighting of two texts."""

import pytest
from hypothesis import given

from semdiff.reports.renderers.highlights import diff_words, mark_changes
from support.strategies import TEXTS


@pytest.mark.parametrize(
    ("expected", "actual", "marked_actual"),
    [
        ("It is $1,200 in all.", "It is $1,500 in all.", "It is $<1,500> in all."),
        ("It was sent.", "It was not even sent.", "It was <not even> sent."),
        ("退款已批准。", "退款未批准。", "退款<未>批准。"),
    ],
)
def test_changed_words_are_marked(expected, actual, marked_actual):
    assert mark_changes(diff_words(expected, actual)[1], "<", ">") == marked_actual


@given(TEXTS, TEXTS)
def test_segments_reproduce_both_texts_and_share_unchanged_words(expected, actual):
    sides = diff_words(expected, actual)
    assert [mark_changes(segments, "", "") for segments in sides] == [expected, actual]
    unchanged_expected, unchanged_actual = (
        "".join(text for text, is_changed in segments if not is_changed) for segments in sides
    )
    assert "".join(unchanged_expected.split()) == "".join(unchanged_actual.split())
