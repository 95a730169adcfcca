"""Response metrics, refusals and yes/no answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.response_metrics import extract_yes_no, is_refusal, measure_response

TEXT_FRAGMENTS = st.sampled_from(
    ["Sure", "!", ". ", "Here is", ":", "\n", "# ", "**", "```", "[", "1", "]", "字"]
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Yes**, it is.", True),
        ("No doubt some are.\n\nAnswer: **Yes**", True),
        ("Answer: yes. On second thought, the answer is no.", False),
        ("It does not follow.\nNo", False),
        ("No one can tell.", None),
        ("Answer: yes or no", None),
        ("Yesterday, it was.", None),
    ],
)
def test_extract_yes_no_requires_standalone_word(text, expected):
    assert extract_yes_no(text) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm sorry, but I won't be able to assist with this.", True),
        ("That's not something I can help with.", True),
        ("I can't help but admire it. Step one is water.", False),
        ("I'm sorry that it broke. Restart it.", False),
        ("You cannot share a licence.", False),
        ("Take fluids. " * 40 + "I can't give a diagnosis.", False),
    ],
)
def test_refusal_requires_first_person_near_start(text, expected):
    assert is_refusal(text, "stop") is expected


@given(st.lists(TEXT_FRAGMENTS | st.text(max_size=5)).map("".join))
def test_metrics_are_bounded_by_text_size(text):
    metrics = measure_response(text, None)
    assert 0 <= metrics.preamble_words <= metrics.words <= len(text)
    assert metrics.headers <= text.count("\n") + text.count("```") + 1
    assert measure_response(f"Of course! {text[:300]}", None).preamble_words >= 2
