"""The composition of `calibration/`, on which the shipped thresholds depend."""

import json

import pytest

from semdiff.text.language import detect_language


@pytest.fixture(scope="module")
def rows(repository_root):
    return [
        json.loads(line) | {"language": path.name[:2]}
        for path in (repository_root / "calibration").glob("*.jsonl")
        for line in path.read_bytes().splitlines()
    ]


def test_pairs_are_distinct_and_cover_languages(rows):
    languages = [row["language"] for row in rows]
    assert len({(row["expected"], row["actual"], row.get("context")) for row in rows}) == len(rows)
    assert languages.count("en") >= 600
    assert len(rows) - languages.count("en") >= 200
    assert len(set(languages) - {"en"}) >= 8


def test_pairs_are_marked_model_labelled(rows):
    assert {row["labelled_by"] for row in rows} == {"model"}


def test_half_of_changes_are_also_paraphrased(rows):
    reworded = [row["reworded"] for row in rows if row["label"] != "same"]
    assert 2 * sum(reworded) >= len(reworded)


def test_pairs_are_routed_to_their_language_group(rows):
    as_english = {True: [], False: []}
    for row in rows:
        language = detect_language(row["expected"], row["actual"], context=row.get("context"))
        as_english[row["language"] == "en"].append(language == "en")
    assert all(as_english[True])
    assert sum(as_english[False]) <= 0.01 * len(as_english[False])
