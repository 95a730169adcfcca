"""Data, and the modes that apply to its fields."""

import copy
import json
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from semdiff import ABSENT, SemdiffError, compare
from support.strategies import TEXTS


def find_differing_paths(expected, actual, policy=None):
    return [difference.path for difference in compare(expected, actual, policy=policy).differences]


@pytest.mark.parametrize(
    ("expected", "actual", "differing"),
    [
        ({"n": 3}, {"n": 3.0}, []),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, []),
        ({"on": False}, {"on": 0}, ["$.on"]),
        ({"code": "7"}, {"code": 7}, ["$.code"]),
        ({"gap": None}, {}, ["$.gap"]),
        ({}, {"trace": 1}, ["$.trace"]),
        ({"state": "sent"}, {"state": "Sent"}, ["$.state"]),
        ({"n": 2**60 + 1}, {"n": float(2**60)}, ["$.n"]),
        ({"a": 1, "b": [{"c d": 2}]}, {"a": 0, "b": [{"c d": 0}]}, ["$.a", "$.b[0]['c d']"]),
        ([1, 2, 3, 4], [1, 9, 2, 3, 4], ["$[1]"]),
        ({"l": [1, 2]}, {"l": [2, 1]}, ["$.l"]),
        ({"l": []}, {"l": {}}, ["$.l"]),
    ],
)
def test_unlisted_field_must_be_identical(expected, actual, differing):
    assert find_differing_paths(expected, actual) == differing


def test_missing_field_is_absent_not_null():
    [difference] = compare({"gap": None}, {}).differences
    assert (difference.kind, difference.expected, difference.actual) == ("dropped", None, ABSENT)


@pytest.mark.parametrize(
    ("actual", "passing_modes"),
    [
        ({"id": "a1"}, {"identical", "present", "free"}),
        ({"id": "b2"}, {"present", "free"}),
        ({"id": 7}, {"free"}),
        ({"id": None}, {"free"}),
        ({}, {"free"}),
    ],
)
def test_present_and_free_modes(actual, passing_modes):
    modes = ("identical", "present", "free")
    assert {
        mode for mode in modes if compare({"id": "a1"}, actual, policy={"$.id": mode})
    } == passing_modes


@pytest.mark.models
def test_numbers_and_keys_stay_exact_under_equivalent():
    expected = {"why": "The box was damaged.", "n": 2, "ok": True}
    actual = {"why": "There was damage to the box.", "n": 3, "okay": True}
    assert find_differing_paths(expected, actual, "equivalent") == ["$.n", "$.ok", "$.okay"]


def test_deeper_path_wins_then_later_rule():
    sides = {"a": {"x": 1, "y": 1}}, {"a": {"x": 2, "y": 2}}
    assert find_differing_paths(*sides, {"$.a.x": "identical", "$.a": "free"}) == ["$.a.x"]
    assert find_differing_paths(*sides, {"$.a.x": "identical", "$.a.*": "free"}) == []
    assert find_differing_paths(*sides, {"$.a.*": "free", "$..x": "identical"}) == ["$.a.x"]


def test_filter_selects_fields():
    rows = [{"type": "log", "text": "a"}, {"type": "fee", "text": "b"}]
    changed = [row | {"text": "z"} for row in rows]
    assert find_differing_paths(rows, changed, {"$[?(@.type=='log')].text": "free"}) == [
        "$[1].text"
    ]


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("similar", "not one of identical"),
        ({"$.reson": "equivalent"}, r"\$\.reson matches nothing"),
        ({"$.[": "free"}, "not valid JSONPath"),
        ({"$.a|$.b": "free"}, "two entries"),
        ({"$.reason": "unordered"}, "needs a list"),
        (["free"], "must be a mode"),
    ],
)
def test_invalid_policy_raises_for_equal_values(policy, message):
    with pytest.raises(SemdiffError, match=message):
        compare({"reason": "x"}, {"reason": "x"}, policy=policy)


def test_rule_may_match_nothing_if_free_or_list_is_empty():
    policy = {"$.rows[*].why": "equivalent", "$.debug": "free"}
    assert compare({"rows": []}, {"rows": []}, policy=policy).ok


@pytest.mark.models
def test_unordered_applies_item_rules():
    policy = {"$": "unordered", "$[*].id": "present", "$[*].note": "equivalent"}
    expected = [{"id": 1, "note": "The lid is cracked."}, {"id": 2, "note": "A cable is missing."}]
    actual = [{"id": 8, "note": "One cable is missing."}, {"id": 9, "note": "The lid has a crack."}]
    assert find_differing_paths(expected, actual, policy) == []
    actual[1]["note"] = "The lid is intact."
    assert find_differing_paths(expected, actual, policy) == ["$[0].note"]


@pytest.mark.models
def test_unordered_finds_maximum_matching():
    expected = ["The car is red.", "The car is red and has a tow bar."]
    actual = ["The car is red, and it has a tow bar.", "The car is red and has heated seats."]
    assert find_differing_paths(expected, actual, {"$": "unordered", "$[*]": "covers"}) == []


class TestJsonInStrings:
    def test_is_compared_as_data(self):
        assert find_differing_paths('{"a": 1, "b": [2]}', '{"b":[2.0],\n"a":1}') == []
        assert find_differing_paths('{"x": 0.1000000000000000001}', '{"x": 0.1}') == ["$.x"]

    def test_code_fence_fails_only_against_bare_json(self):
        fenced = '```json\n{"n": 1}\n```'
        assert compare({"n": 1}, fenced).ok
        assert "code fence" in str(compare('{"n": 1}', fenced))

    @pytest.mark.parametrize(
        ("reply", "cause"),
        [
            ('{"n": 1', "not valid JSON"),
            ('{"n": 2, "n": 1}', '"n" is repeated'),
            ('{"n": NaN}', "NaN"),
        ],
    )
    def test_invalid_reply_fails_with_cause(self, reply, cause):
        assert cause in str(compare({"n": 1}, reply))


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5)
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)
KEYS = st.text(max_size=6) | st.sampled_from(["where", "true", "*", "a.b", "it's", "\\", "$", "0"])


@given(VALUES)
def test_any_value_equals_its_copy(value):
    assert compare({"v": value}, {"v": copy.deepcopy(value)}).ok


@given(VALUES, VALUES)
def test_identical_is_symmetric_and_fails_unequal_values(expected, actual):
    is_same = compare([expected], [actual]).ok
    assert is_same == compare([actual], [expected]).ok
    assert expected == actual or not is_same


@example(["'", "|"])
@given(st.lists(KEYS | st.integers(0, 2), min_size=1, max_size=3))
def test_suggested_policy_relaxes_only_that_field(keys):
    def build_document(leaf, sibling=0):
        for key in reversed(keys):
            leaf = (
                [0] * key + [leaf, sibling]
                if isinstance(key, int)
                else {key: leaf, "other key": sibling}
            )
        return leaf

    [difference] = compare(build_document(1), build_document(2)).differences
    policy = json.loads(difference.note.partition("policy=")[2])
    assert compare(build_document(1), build_document(2), policy=policy).ok
    assert not compare(build_document(1), build_document(2, sibling=5), policy=policy).ok


@given(st.lists(st.integers(0, 3), max_size=5), st.lists(st.integers(0, 3), max_size=5), st.data())
def test_unordered_is_multiset_equality(expected, actual, data):
    assert compare(expected, data.draw(st.permutations(expected)), policy="unordered").ok
    assert compare(expected, actual, policy="unordered").ok == (
        Counter(expected) == Counter(actual)
    )


@given(TEXTS)
def test_path_key_accepts_json_escapes(key):
    policy = {f"$[{json.dumps(key)}]": "free"}
    assert compare({key: 1}, {key: 2}, policy=policy)
    assert not compare({key + "x": 1}, {key + "x": 2}, policy=policy)


@pytest.mark.parametrize("path", [r"$['C:\dir']", r"$['\u12']"])
def test_invalid_path_escape_raises(path):
    with pytest.raises(SemdiffError, match="is not a valid escape"):
        compare({"a": 1}, {"a": 1}, policy={path: "free"})
