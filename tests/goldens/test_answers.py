"""The conversion of a reply to its stored form."""

import dataclasses
import datetime
import uuid

import pytest
from hypothesis import HealthCheck, given, settings

from semdiff.goldens.file import read_golden
from semdiff.goldens.review import ReviewChoice, open_review
from support.strategies import JSON_VALUES

ROWS = [{"kind": "log", "time": 1}, {"kind": "fee", "time": 2}]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first=JSON_VALUES, second=JSON_VALUES)
def test_json_values_round_trip_through_recording_and_review(
    golden_path, record_reply, compare_reply, first, second
):
    record_reply([first])
    assert read_golden(golden_path).answers == [[first]]
    assert compare_reply({"other": second}).status == "pending"
    review = open_review(None, [], None)
    review.apply_choice(*review.changes, ReviewChoice.keep_both)
    assert read_golden(golden_path).answers == [[first], {"other": second}]
    assert compare_reply([first]).status == compare_reply({"other": second}).status == "passed"


def test_python_values_are_stored_as_sorted_json(record_reply, compare_reply):
    @dataclasses.dataclass
    class Reply:
        tags: set
        id: uuid.UUID
        day: datetime.date

    def create_reply(day):
        return Reply({"b", "a"}, uuid.UUID(int=1), datetime.date(2028, 1, day))

    answer = record_reply(create_reply(1), policy={"$.day": "present"})["expected"]
    assert list(answer.items()) == [
        ("day", "2028-01-01"),
        ("id", str(uuid.UUID(int=1))),
        ("tags", ["a", "b"]),
    ]
    assert compare_reply(create_reply(2)).status == "passed"
    assert "$.a[0] is of type object" in str(compare_reply({"a": [object()]}).error)


@pytest.mark.parametrize(
    ("policy", "expected_answer"),
    [
        ({"$..time": "free"}, [{"kind": "log"}, {"kind": "fee"}]),
        ({"$[0]": "free"}, [None, ROWS[1]]),
        ({"$": "free", "$[1].kind": "identical"}, [None, {"kind": "fee"}]),
        ({"$[?(@.kind=='log')]": "free"}, ROWS),
        ({"$[*].kind": "free", "$[?(@.kind=='log')].time": "present"}, ROWS),
    ],
)
def test_free_fields_are_omitted_unless_filter_depends_on_them(
    record_reply, compare_reply, policy, expected_answer
):
    assert record_reply(ROWS, policy=policy)["expected"] == expected_answer
    assert compare_reply([{"kind": "log", "time": 9}, ROWS[1]]).status == "passed"
    assert compare_reply([ROWS[0], {"kind": "tax"}]).status == "pending"


def test_bare_json_flag_and_decimal_precision_are_stored(record_reply, compare_reply):
    bare_json = '{"rate": 0.12345678901234567890123}'
    fenced_json = f"```json\n{bare_json}\n```"
    assert record_reply(bare_json)["bare_json"] is True
    assert compare_reply(bare_json.replace(": ", ":")).status == "passed"
    assert compare_reply(bare_json.replace("123}", "124}")).status == "pending"
    assert "code fence" in str(compare_reply(fenced_json).error)
    assert "bare_json" not in record_reply(fenced_json)
    assert compare_reply(bare_json).status == compare_reply(fenced_json).status == "passed"


@pytest.mark.parametrize(
    "template", ["It costs $%d.", '{"cost": %d}', '```json\n{"cost": %d}\n```']
)
def test_reasoning_is_stored_but_not_compared(record_reply, compare_reply, template):
    policy = {"$.cost": "identical"} if "{" in template else None
    first, second = (f"<think>Maybe {cost}.</think>\n{template % cost}" for cost in (5, 6))
    assert record_reply(first, policy=policy)["expected"] == first
    assert compare_reply(second).status == "pending"
    review = open_review(None, [], None)
    review.apply_choice(*review.changes, ReviewChoice.keep_both)
    statuses = [compare_reply(f"<think>Hm.</think>{template % cost}").status for cost in (5, 6, 7)]
    assert statuses == ["passed", "passed", "pending"]


def test_json_after_reasoning_is_stored_redacted(record_reply, compare_reply, write_file):
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['$.cards[0]', 'sk-\\S+']")
    stored = record_reply('<think>Use sk-abc</think>{"cards": [1234, 5]}')["expected"]
    assert stored == '<think>Use [redacted]</think>{"cards": ["[redacted]", 5]}'
    assert compare_reply('{"cards": [9876, 5]}').status == "passed"
