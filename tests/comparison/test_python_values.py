"""Sets and decimals are compared by value, also within pydantic models."""

import itertools
import json
import uuid
from decimal import Decimal

import pytest
from pydantic import BaseModel, ConfigDict, Field, RootModel

from semdiff import compare

TAGS = ["red", "green", "blue", "cyan", "grey"]
MODEL = f"""
import pydantic
class Reply(pydantic.BaseModel):
    tags: set[str]
def test_tags(semantic_golden): semantic_golden(Reply(tags={TAGS}))
"""


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True)
    price: Decimal = Field(serialization_alias="unitPrice")


class Order(BaseModel):
    lines: frozenset[Line] = frozenset()
    totals: dict[int, list[Decimal]] = {}
    tags: set[str] = set()


def test_golden_of_set_is_independent_of_hash_seed(project, monkeypatch):
    project.write_tests(MODEL)
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    project.run_pytest("--semdiff-record")
    assert project.read_golden("tags")["expected"] == {"tags": sorted(TAGS)}
    # Release 0.6.0 stored the items in any order.
    project.get_golden_path("tags").write_text(
        json.dumps({"semdiff": 1, "expected": {"tags": TAGS}})
    )
    monkeypatch.setenv("PYTHONHASHSEED", "2")
    project.run_pytest().assert_outcomes(passed=1)


def test_set_equals_list_in_any_order():
    for items in itertools.permutations(TAGS[:3]):
        assert compare(RootModel[set[str]](TAGS[:3]), json.dumps(items))
        assert compare(items, set(TAGS[:3]))
    assert not compare(set(TAGS), TAGS[1:])
    assert not compare(set(TAGS), [*TAGS, "red"])
    assert not compare(TAGS, TAGS[::-1])


def test_large_uuid_set_is_matched_by_hash():
    ids = {uuid.UUID(int=number) for number in range(1000)}
    assert len(compare(ids, set(ids) - {uuid.UUID(int=7)}).differences) == 1


@pytest.mark.parametrize(("price", "is_same"), [("120.5", True), ("120.51", False)])
def test_model_decimal_is_compared_by_value(price, is_same):
    expected = Line(price="120.50")
    for actual in (Line(price=price), {"unitPrice": price}, f'{{"unitPrice": {price}}}'):
        assert compare(expected, actual).ok is is_same

    def build_order(amount):
        return Order(lines={Line(price=amount), Line(price=f"9{amount}")}, totals={1: [amount]})

    assert compare(build_order("120.50"), build_order(price)).ok is is_same
    stored = build_order("120.50").model_dump(mode="json")
    assert compare(stored, build_order(price)).ok is is_same


def test_digit_string_is_compared_as_text():
    assert not compare(Order(tags={"2.10"}), Order(tags={"2.1"}))
