"""Size limits on compared values and run files."""

import pytest

from semdiff import SemdiffError, compare
from semdiff.messages import run_file


def build_nested_list(depth, leaf=1):
    value = leaf
    for _ in range(depth):
        value = [value]
    return value


def build_cyclic_list():
    value = []
    value.append(value)
    return value


def build_shared_binary_tree(depth):
    value = [0]
    for _ in range(depth):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (build_nested_list(201), "more than 200 deep"),
        ("[" * 201 + "]" * 201, "more than 200 deep"),
        ("[" * 100_000, "more than 200 deep"),
        (build_cyclic_list(), "more than 200 deep"),
        ("a" * 1_000_001, "limit is 1,000,000"),
        ({"text": "a" * 1_000_001}, "limit is 1,000,000"),
        (build_shared_binary_tree(60), "1,000,000 values"),
    ],
    ids=["data", "JSON", "unclosed JSON", "cycle", "text", "field", "shared lists"],
)
def test_input_over_limit_is_rejected_on_either_side(value, message):
    for sides in ((value, [1]), ([1], value)):
        with pytest.raises(SemdiffError, match=message):
            compare(*sides)


@pytest.mark.parametrize("policy", [None, "equivalent", "unordered", {"$..*": "unordered"}])
def test_data_at_depth_limit_is_compared(policy):
    expected_leaf, actual_leaf = ([], [None]) if isinstance(policy, dict) else ([1], [2])
    expected, actual = build_nested_list(199, expected_leaf), build_nested_list(199, actual_leaf)
    verdict = compare(expected, actual, policy=policy)
    assert "[0]" * 200 in str(verdict)


def test_text_at_length_limit_is_compared():
    assert compare("a" * 1_000_000, "a" * 1_000_000).ok


def test_long_disjoint_lists_are_compared_by_index():
    verdict = compare(list(range(11_000)), list(range(11_000, 22_001)))
    assert len(verdict.differences) == 11_001


@pytest.mark.parametrize("limit_name", ["MAX_ATTEMPTS", "MAX_REPEAT"])
@pytest.mark.parametrize("header", ["", '{"semdiff": 1}\n'])
def test_run_file_is_accepted_at_limit_and_rejected_above(
    write_file, monkeypatch, limit_name, header
):
    monkeypatch.setattr(run_file, limit_name, 5)
    line = '{"id": "a", "passed": true}\n'
    assert len(run_file.read_run(write_file("run.jsonl", header + line * 5)).cases["a"]) == 5
    with pytest.raises(SemdiffError, match=r"limit (of|is) 5 attempts"):
        run_file.read_run(write_file("run.jsonl", header + line * 6))
