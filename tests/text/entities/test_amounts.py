"""Numerals with signs, scales, units and currencies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.entities.entity import may_be_equal


@pytest.mark.parametrize(
    "spellings",
    [
        ("1,250", "1250", "1250.0", "one thousand two hundred and fifty"),
        ("$2M", "$2 million", "2,000,000 dollars", "two million dollars"),
        ("90 minutes", "1.5 hours", "ninety minutes", "1½ hours"),
        ("0.5 kg", "500 g", "500g", "500 grams"),
        ("15%", "15 percent", "fifteen per cent"),
        ("-3 °C", "−3 °C", "minus 3 degrees Celsius"),
    ],
)
def test_equivalent_spellings_have_equal_keys(parse_entity, spellings):
    assert len({parse_entity(spelling).key for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("first", "second", "language"),
    [
        ("-2 hours 30 minutes", "-150 minutes", "en"),
        ("$5 CAD", "C$5", "en"),
        ("$3-$5 million", "$3 million to $5 million", "en"),
        ("5 000 personnes", "5000 personnes", "fr"),
        ("3万5000", "35000", "ja"),
    ],
)
def test_equivalent_multipart_amounts_have_equal_keys(extract_keys, first, second, language):
    assert extract_keys(first, language) == extract_keys(second, language) != []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("10^100", "10 billion"),
        ("1e400", "1e40"),
        ("-2 hours 30 minutes", "-90 minutes"),
        ("-5 hours and a half", "-4.5 hours"),
        ("C$5 dollars", "$5 dollars"),
        ("€50 cents", "$50 cents"),
        ("5 000", "6 000"),
        ("from 500 to 2 million", "from 500 million to 2 million"),
    ],
)
def test_different_amounts_have_different_keys(extract_keys, first, second):
    assert extract_keys(first) != extract_keys(second)


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_amount_equality_matches_integer_equality(parse_entity, first, second):
    first_amount, second_amount = parse_entity(f"${first:,}"), parse_entity(f"${second:,}")
    assert first_amount.key == parse_entity(f"{first} dollars").key
    assert may_be_equal(first_amount, second_amount) == (first == second)
