"""Markdown parsing must hide formatting, but never content, from the exact layers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import compare


def is_exact_match(expected, actual):
    return compare(expected, actual, layers=["structural", "lexical"]).ok


@pytest.mark.parametrize(
    ("template", "expected", "actual"),
    [
        ("~~~%s refund~~~", "No", "Full"),
        ('```{"%s": 1,\n"b": 2}\n```', "paid", "owed"),
        ("```%s a\nFROM t\n```", "SELECT", "DELETE"),
        ("```%s\nis due\n```", "$500", "$900"),
    ],
)
def test_fence_info_other_than_language_is_compared(template, expected, actual):
    assert not is_exact_match(template % expected, template % actual)


@pytest.mark.parametrize("opening_fence", ["```py\n", "```Python\n", "```c++\n", "```python "])
def test_fence_language_is_ignored(opening_fence):
    assert is_exact_match("```\nx = 1\n```", opening_fence + "x = 1\n```")


@given(st.data())
def test_surrounding_markup_does_not_hide_changed_word(markdown_strategy, data):
    prefix, suffix = data.draw(markdown_strategy), data.draw(markdown_strategy)
    assert not is_exact_match(f"Note{prefix} is sweet {suffix}", f"Note{prefix} is sour {suffix}")
