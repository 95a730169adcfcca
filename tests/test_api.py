"""The public functions: their arguments, results and exceptions."""

import dataclasses
import datetime
import pickle
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest
from dirty_equals import IsPositiveInt, IsStr

from semdiff import (
    Means,
    SemanticMismatch,
    SemdiffError,
    assert_semantically_equal,
    compare,
    compare_many,
)

OPEN, REWORDED, CLOSED = "The bridge is open.", "The bridge is not closed.", "The bridge is closed."
PAIRS = [
    pair
    for subject in ("shop", "road", "gym", "bank", "park", "zoo")
    for pair in [
        (f"The {subject} closes early today.", f"Today the {subject} shuts early."),
        (f"The {subject} closes early today.", f"The {subject} stays open late today."),
        ({"thing": subject}, {}),
    ]
]
VERDICTS = [True, False, False] * 6


@pytest.mark.models
def test_mismatch_is_assertion_error_but_semdiff_error_is_not():
    assert assert_semantically_equal(OPEN, REWORDED) is None
    with pytest.raises(AssertionError) as mismatch:
        assert_semantically_equal(OPEN, CLOSED)
    assert mismatch.value.verdict == compare(OPEN, CLOSED)
    assert not issubclass(SemdiffError, AssertionError)


def test_verdict_truth_value_equals_ok():
    assert compare(1, 1)
    assert not compare(1, 2)


def test_mismatch_survives_pickling():
    mismatch = SemanticMismatch(compare({"a": 1}, {}))
    assert pickle.loads(pickle.dumps(mismatch)).verdict == mismatch.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 90}, r"pass threshold=0\.9"),
        ({"threshold": float("nan")}, "outside 0 to 1"),
        ({"threshold": "high"}, "must be a number"),
        ({"threshold": 0.5, "layers": ["lexical"]}, "has no effect"),
        ({"layers": []}, "one or more of"),
        ({"layers": ["bleu"]}, "one or more of"),
        ({"context": 3}, "context must be"),
        ({"profile": "nowhere.json"}, "semdiff calibrate"),
    ],
)
def test_invalid_option_raises_for_equal_texts(options, message):
    with pytest.raises(SemdiffError, match=message):
        compare(OPEN, OPEN, **options)


def test_dataclasses_and_pydantic_models_are_data():
    @dataclasses.dataclass
    class Plain:
        day: datetime.date
        tags: tuple

    class Validated(pydantic.BaseModel):
        day: datetime.date
        tags: list[str]

    plain = Plain(datetime.date(2028, 2, 1), ("a",))
    assert compare(plain, Validated(day="2028-02-01", tags=["a"])).ok
    changed = compare(plain, Validated(day="2028-02-02", tags=["b"]))
    assert [difference.path for difference in changed.differences] == ["$.day", "$.tags[0]"]


@pytest.mark.models
def test_expected_accepts_matchers():
    expected = {
        "n": IsPositiveInt,
        "id": IsStr(regex="A.*"),
        "p": pytest.approx(0.3),
        "m": Means(OPEN),
    }
    assert compare(expected, {"n": 4, "id": "A1", "p": 0.1 + 0.2, "m": REWORDED}).ok
    changed = compare(expected, {"n": -4, "id": "B1", "p": 0.4, "m": CLOSED})
    assert [difference.path for difference in changed.differences] == ["$.n", "$.id", "$.p", "$.m"]


@pytest.mark.models
def test_means_supports_equality_and_options():
    reply = {"id": 7, "why": REWORDED}
    assert reply == {"id": 7, "why": Means(OPEN)}
    assert Means(OPEN) != CLOSED
    assert Means(OPEN, policy="covers") == f"{OPEN} Tolls are paid by card."
    with pytest.raises(SemdiffError):
        assert Means(OPEN, profile="nowhere.json") != CLOSED


@pytest.mark.models
def test_compare_many_matches_single_calls_in_order():
    verdicts = compare_many(iter(PAIRS))
    assert [verdict.ok for verdict in verdicts] == VERDICTS
    assert verdicts == [compare(*pair) for pair in PAIRS]
    assert compare_many([]) == []


@pytest.mark.models
def test_compare_many_accepts_context_per_pair():
    pair = ("Oslo", "The capital of Norway is Oslo.")
    verdicts = compare_many([pair, (*pair, "What is the capital of Norway?")])
    assert [verdict.ok for verdict in verdicts] == [False, True]


def test_compare_many_rejects_string_as_pair():
    with pytest.raises(SemdiffError, match="A pair is"):
        compare_many(["no", "ok"])


@pytest.mark.models
def test_compare_is_thread_safe(monkeypatch, tmp_path):
    monkeypatch.setenv("SEMDIFF_CACHE_DIR", str(tmp_path))
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda pair: compare(*pair).ok, PAIRS * 2)) == VERDICTS * 2
