import pytest
from hypothesis import strategies as st

_MARKUP = [*"\n\n   .,:;-+*_`#|>[]()$€%/°²½<=\\", "\n\n", "```", "1. ", "\n- ", "|-|-|\n", "\r\n"]
_MARKUP += [
    "!",
    "^",
    "√",
    "[1]",
    "[^1]: ",
    "🎉",
    "✅",
    "★",
    " x",
    " A) ",
    "Sources:",
    " UTC",
    "\\frac",
]
_WORDS = [" kiwi ", " Plum ", " mango ", " lychee "]
_NUMBERS = ["0", "7", "12", "1,000", "2029"]
_ENTITY_PARTS = [" May ", " pm", " million", " two ", " kg", "e9", "万", "三"]


@pytest.fixture(scope="session")
def markdown_strategy():
    fragments = _MARKUP + _WORDS + _NUMBERS + _ENTITY_PARTS
    return st.lists(st.sampled_from(fragments), max_size=40).map("".join)


@pytest.fixture(scope="session")
def language_strategy():
    return st.sampled_from(["en", "de", "fr", "zh", "ja", "ru", "und"])
