"""Formatting values as the YAML of golden files."""

from decimal import Decimal
from pathlib import Path

import pytest
import yaml as yaml_1_1
from hypothesis import example, given, settings

from semdiff.io.yaml.reader import parse_yaml
from semdiff.io.yaml.writer import format_yaml
from support.strategies import JSON_VALUES

PATH = Path("file.yaml")


@settings(max_examples=300)
@given(JSON_VALUES)
@example(["no", "1e3", "a \nb ", "\ta\n", "a\r\nb", "a\u2028b", "👍🏽", "\ud800", 1e22, "12:30"])
def test_json_value_round_trips_in_yaml_1_1_and_1_2(value):
    text = format_yaml({"value": value})
    assert repr(parse_yaml(text, PATH)["value"]) == repr(value)
    assert repr(yaml_1_1.safe_load(text)["value"]) == repr(value)


@pytest.mark.parametrize("literal", ["0.12345678901234567890123", "1E+400", "-1.5E-400"])
def test_decimal_round_trips_without_rounding(literal):
    assert parse_yaml(format_yaml([Decimal(literal)]), PATH) == [Decimal(literal)]


def test_multiline_string_uses_block_scalar_and_long_line_is_not_wrapped():
    long_line = "word " * 60 + "end"
    actual = format_yaml({"reply": "Dear Ana,  \n\n\tthanks 🎉\n", "long": long_line})
    assert actual == f"reply: |\n  Dear Ana,  \n\n  \tthanks 🎉\nlong: {long_line}\n"
