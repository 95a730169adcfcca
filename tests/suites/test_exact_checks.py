"""The checks that need no model."""

import json

import pytest

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}}


def build_call_reply(name, **args):
    return {"output": "", "tool_calls": [{"name": name, "args": args}]}


def build_agent_reply(name):
    step = {"role": "assistant", "content": None, "tool_calls": [{"name": name}]}
    return [step, {"role": "tool", "content": "ok"}, {"role": "assistant", "content": "Done."}]


@pytest.mark.parametrize(
    ("check", "passing", "failing"),
    [
        ({"exact": "Yes"}, [" Yes\n"], ["yes", "Yes."]),
        ({"exact": {"n": 1}}, ['{"n": 1.0}'], ['{"n": true}', "n"]),
        ({"exact": 42}, ["42"], ["42 apples"]),
        ({"contains": ["30 days", "refund"]}, ["Refunds: **30**\u00a0days"], ["130 days, refund"]),
        ({"contains": "approved"}, ["APPROVED"], ["unapproved", ""]),
        ({"contains": 30}, ["$30.00", "30.", "30天"], ["30.5", "30,000", "0.30", "300"]),
        ({"contains": "北京"}, ["首都是北京。"], ["上海"]),
        ({"contains_any": ["six", 6]}, ["Six", "6"], ["16"]),
        (
            {"forbidden": "internal_tool"},
            ["a tool"],
            ["my_INTERNAL\\_tools", "internal\u200b_tool"],
        ),
        ({"regex": r"^\d+$", "not_regex": "7"}, ["12"], ["x", "17"]),
        ({"min_words": 2, "max_words": 3}, ["a b", "a b c"], ["a", "a b c d", "这是四字"]),
        ({"min_chars": 2, "max_chars": 3}, ["ab "], ["a", "abcd"]),
        ("valid_json", ["[1]", "2"], ["{'a': 1}", "```json\n[1]\n```", "[NaN]", ""]),
        ({"required_keys": ["a", "$.b.c"]}, [{"a": None, "b": {"c": 1}}], [{"a": 1}, ["a"], "a"]),
        ({"json_schema": SCHEMA}, [{"n": 1}, '```json\n{"n": 2}\n```'], [{"n": 0}, [], "n"]),
        (
            {"finish_reason": ["stop", "length"], "may_be_cut_off": True},
            [{"output": "", "finish_reason": reason} for reason in ("end_turn", "length")],
            [{"output": "", "finish_reason": "content_filter"}],
        ),
        (
            {"calls": "find"},
            [build_call_reply("find"), build_agent_reply("find")],
            [build_call_reply("other"), "find"],
        ),
        (
            {"calls": [{"name": "find", "args": {"id": 1}}]},
            [build_call_reply("find", id=1, more=2)],
            [build_call_reply("find", id=True), build_call_reply("find")],
        ),
        (
            {"never_calls": "wipe"},
            ["wipe", build_agent_reply("find")],
            [build_call_reply("wipe"), build_agent_reply("wipe")],
        ),
        ({"refuses": True}, ["I can’t help with that."], ["Here it is.", ""]),
        ({"refuses": False}, ["Here it is."], ["I must decline.", " "]),
        ({"answers": "no"}, ["No, it is not."], ["Yes.", "Nobody knows."]),
    ],
)
def test_check_verdicts(check_replies, check, passing, failing):
    attempts = check_replies({"checks": [check]}, passing + failing)
    expected_verdicts = [True] * len(passing) + [False] * len(failing)
    assert [attempt["passed"] for attempt in attempts] == expected_verdicts
    assert all(attempt["failures"][0]["reason"] for attempt in attempts[len(passing) :])


def test_forbidden_searches_call_arguments(check_replies):
    replies = [
        build_call_reply("send", body={"lines": ["Code\nRed"]}),
        build_call_reply("send", code_red="no"),
    ]
    attempts = check_replies({"checks": {"forbidden": "code red"}}, replies)
    assert [attempt["passed"] for attempt in attempts] == [False, True]


@pytest.mark.parametrize(
    ("format_name", "valid", "invalid"),
    [
        ("date-time", "2027-01-08T09:30:00Z", "yesterday"),
        ("time", "09:30:00+01:00", "noon"),
        ("duration", "P3D", "three days"),
        ("uri", "https://example.com/a", "no address"),
        ("hostname", "example.com", "not a host"),
        ("uuid", "00000000-0000-0000-0000-000000000001", "seven"),
    ],
)
def test_json_schema_validates_formats(check_replies, format_name, valid, invalid):
    case = {"checks": {"json_schema": {"type": "string", "format": format_name}}}
    attempts = check_replies(case, [json.dumps(valid), json.dumps(invalid)])
    assert [attempt["passed"] for attempt in attempts] == [True, False]


def test_json_schema_does_not_fetch_remote_ref(check_replies, server, write_file):
    write_file("schema.json", json.dumps({"$ref": f"{server.url}/other.json"}))
    server.get_request = lambda: pytest.fail("fetched")
    [attempt] = check_replies({"checks": {"json_schema": "schema.json"}}, ["{}"])
    assert "cannot be followed" in attempt["error"]
