"""Masking secrets that overlap or are escaped."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import compare
from semdiff.redaction import Redaction

CHARACTER_ENCODERS = [
    lambda character: character,
    lambda character: f"%{ord(character):02x}",
    lambda character: f"&#{ord(character)};",
    lambda character: f"{character}\u200b",
]


def redact_patterns(text, *patterns):
    return Redaction(patterns=tuple(map(re.compile, patterns))).redact_value(text)


def test_overlapping_matches_are_merged():
    assert redact_patterns("a sk-1234-abc b", r"\d{4}", r"sk-[\w-]+", "x*") == "a [redacted] b"


@pytest.mark.parametrize(
    "escaped_secret",
    [
        r"sk\_live\_SECRET",
        r"sk\\_live\\_SECRET",
        "sk_live_**SECRET**",
        "`sk_live_`SECRET",
        "_sk_live_SECRET_",
        "sk&#95;live&lowbar;SECRET",
        "https://example.com/?k=sk%5Flive%5fSECRET",
        r"x\nsk\u005flive_SECRET",
        "sk_li\u200bve_SECRET",
    ],
)
def test_escaped_secret_is_redacted(write_file, escaped_secret):
    write_file("pyproject.toml", r"tool.semdiff.redact = ['\bsk_live_[A-Z]+\b']")
    verdict = compare("The fee is $5.", f"The fee for {escaped_secret} is $6.", layers=["lexical"])
    assert "[redacted]" in str(verdict)
    assert "SECRET" not in repr(verdict)


@given(
    st.lists(st.sampled_from(CHARACTER_ENCODERS), min_size=6, max_size=6), st.text("ab *\\&%;\n")
)
def test_masking_escaped_secret_preserves_surrounding_text(encoders, padding):
    secret = "".join(
        encode(character) for encode, character in zip(encoders, "K-9@7Q", strict=True)
    )
    actual = redact_patterns(f"{padding} {secret} {padding}", "K-9@7Q")
    assert actual.replace("\u200b", "") == f"{padding} [redacted] {padding}"
