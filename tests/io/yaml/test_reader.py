"""Parsing YAML 1.2."""

from pathlib import Path

import pytest

from semdiff import SemdiffError
from semdiff.io.yaml.reader import parse_yaml
from semdiff.suites.file import SuiteFile

PATH = Path("file.yaml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{at: 12:30, to: http://a.example}", {"at": "12:30", "to": "http://a.example"}),
        ("a:\tb\tc", {"a": "b\tc"}),
        ("[=, 2027-01-04, no]", ["=", "2027-01-04", "no"]),
    ],
)
def test_ambiguous_plain_scalars_are_strings(text, expected):
    assert parse_yaml(text, PATH) == expected


def test_numeric_terms_under_string_keys_keep_all_digits(write_file):
    path = write_file(
        "s.yaml", "checks: {Contains: [3.10, 007, 30], forbidden: 1.50, max_words: 010}"
    )
    [check] = SuiteFile(path).spec.checks
    assert (check.contains, check.forbidden) == (["3.10", "007", "30"], ["1.50"])
    assert check.max_words == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: *missing", "file.yaml:2: .*undefined alias"),
        ("a: 1\n---\na: 2", "file.yaml:2: .*another document"),
        ("a: 1\na: 2", "file.yaml:2: .*duplicate key"),
        ("a: 1\nb: !!python/name:os.system", "file.yaml:2: .*could not determine a constructor"),
    ],
)
def test_error_includes_line_number(text, message):
    with pytest.raises(SemdiffError, match=message):
        parse_yaml(text, PATH)


@pytest.mark.parametrize(
    "text",
    ["[" * 200_000, '["]",' * 100_000, "- " * 200_000 + "a"],
    ids=["flow", "quoted", "block"],
)
def test_excessive_nesting_is_rejected(text):
    with pytest.raises(SemdiffError, match="nested"):
        parse_yaml(text, PATH)
