"""Files of labelled pairs, as people save them."""

import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from semdiff import SemdiffError
from semdiff.calibration.pairs import LabelledPair, read_pairs
from semdiff.calibration.reviewed_pairs import ReviewedPairsFile

CLEAN = 'expected,actual,label\n"Yes, it is.",It is.,same\nIt is on.,It is off.,contradicts\n'
ROWS = [("Yes, it is.", "It is.", "same"), ("It is on.", "It is off.", "contradicts")]
LINES = [json.dumps(dict(zip(("expected", "actual", "label"), row, strict=True))) for row in ROWS]

FILE_VARIANTS = {
    "clean.csv": CLEAN,
    "excel.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "titled.csv": "Pairs from March,,\n\n" + CLEAN.replace("same\n", "same\n,,\n\n"),
    "semicolons.csv": "sep=;\n Label ; Expected ;ACTUAL;notes\nSame;Yes, it is.;It is.;\n"
    "CONTRADICTS ;It is on.;It is off.;checked",
    "tabs.tsv": "expected\tactual\tlabel\n" + "\n".join(map("\t".join, ROWS)),
    "clean.jsonl": "\n".join(LINES),
    "windows.jsonl": "\ufeff" + "\r\n\r\n".join(LINES).replace("same", "Same"),
}


def read_rows(path):
    return [(pair.expected, pair.actual, pair.label) for pair in read_pairs([path])]


@pytest.mark.parametrize("name", FILE_VARIANTS)
def test_file_variants_give_same_pairs(write_file, name):
    assert read_rows(write_file(name, FILE_VARIANTS[name])) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", CLEAN.replace("contradicts", "maybe"), r"p\.csv:3: label: .* not 'maybe'"),
        ("p.csv", CLEAN.replace('"', ""), r"p\.csv:2: 4 cells under a header of 3"),
        ("p.csv", CLEAN + '"open,b,same\n', r"p\.csv:4: invalid CSV"),
        ("p.csv", "a,b,c\n1,2,3\n", "no header row"),
        ("p.csv", "expected,actual,label,Label\n", "two columns are named label"),
        ("p.csv", CLEAN.encode() + b"caf\xe9,b,same", r"p\.csv:4: this is not UTF-8"),
        ("p.jsonl", f"{LINES[0]}\n{{oops", r"p\.jsonl:2: invalid JSON"),
        ("p.jsonl", '{"expected": "a", "label": "same"}', r"p\.jsonl:1: actual"),
        ("p.jsonl", "[1, 2]", "a pair is an object"),
        ("p.jsonl", "\n", "holds no pairs"),
    ],
)
def test_invalid_file_error_has_line_and_cause(write_file, name, content, message):
    with pytest.raises(SemdiffError, match=message):
        read_pairs([write_file(name, content)])


TEXT = st.text(st.sampled_from('ab ,;"\n\t\u2028é'), min_size=1).map(lambda text: f"x{text}")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(TEXT, TEXT, st.just("same")), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_text_round_trips_through_table(write_file, rows, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("expected", "actual", "label"), *rows])
    assert read_rows(write_file("any.csv", table.getvalue())) == rows


def test_reviewed_pairs_append_and_keep_concurrent_edit(tmp_path):
    def build_pair(text, label="same"):
        return LabelledPair(expected=text, actual="other", label=label)

    file = ReviewedPairsFile(tmp_path / "pairs.jsonl")
    file.add([build_pair("a"), build_pair("b"), build_pair("a", "different"), build_pair("c")])
    with file.path.open("a") as edited:
        edited.write('{"expected": "d", "actual": "other", "label": "same"}')
    file.add([build_pair("d"), build_pair("e"), build_pair("f")])
    stored = [
        (stored_pair.expected, stored_pair.is_same) for stored_pair in read_pairs([file.path])
    ]
    assert stored == [(text, text != "a") for text in "abcdef"]
