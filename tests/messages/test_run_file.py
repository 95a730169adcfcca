"""Reading and validating run files."""

import json
from decimal import Decimal

import pytest

from semdiff import SemdiffError
from semdiff.messages.run_file import RunHeader, read_run
from support.runs import write_run

HEADER = {"semdiff": 1}
ATTEMPT = {"id": "a", "passed": False}


@pytest.mark.parametrize(
    ("key", "value"), [("label", 5), ("temperature", "0.5"), ("repeat", 1.5), ("compact", 1)]
)
def test_header_type_error_names_line_and_key(write_messages, key, value):
    with pytest.raises(SemdiffError, match=rf"run\.jsonl:1: .*\$\.{key}"):
        read_run(write_messages("run.jsonl", [HEADER | {key: value}]))


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"attempt": "1"}, "attempt"),
        ({"failures": ["length"]}, "failures"),
        ({"failures": [{"number": 1}]}, "check"),
        ({"failures": [{"check": ""}]}, "check"),
        ({"failures": [{"check": "expected", "score": "high"}]}, "score"),
        ({"habits": [1, 2]}, "habits"),
        ({"habits": [0, 0, 0, 0, 0.5]}, "habits"),
    ],
)
def test_attempt_schema_applies_only_to_runs_with_header(write_messages, fields, key):
    with pytest.raises(SemdiffError, match=rf"run\.jsonl:2: .*{key}"):
        read_run(write_messages("run.jsonl", [HEADER, ATTEMPT | fields]))
    assert len(read_run(write_messages("other.jsonl", [ATTEMPT | fields])).cases["a"]) == 1


def test_null_and_unknown_header_keys_are_ignored(write_messages):
    path = write_messages("run.jsonl", [HEADER | {"finished": None, "author": "a"}])
    assert read_run(path).header == RunHeader()


def test_numbers_keep_all_digits(write_file):
    digits = "0.1000000000000000000001"
    path = write_file(
        "run.jsonl",
        '{"semdiff": 1, "temperature": 0}\n'
        f'{{"id": "a", "failures": [{{"check": "expected", "actual": {digits}}}]}}',
    )
    run = read_run(path)
    assert repr(run.header.temperature) == "0"
    assert run.cases["a"][0].failures == [{"check": "expected", "actual": Decimal(digits)}]


def test_key_case_whitespace_bom_and_crlf_are_tolerated(run_command, write_file):
    write_run("baseline.jsonl", {"7": "+-"})
    text = '\ufeff{"ID": 7, " Passed ": "TRUE"}\r\n\r\n{"id": " 7", "passed": 0}'
    write_file("candidate.jsonl", text)
    result = run_command("compare", "baseline.jsonl", "candidate.jsonl", "--json")
    assert json.loads(result.stdout)["items"][0]["candidate"] == {"attempts": 2, "passed": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"passed": true}', 'needs an "id"'),
        ('{"id": "a"}', 'needs "output" or "passed"'),
        ('{"id": "a", "messages": []}', "looks like a suite"),
        ('{"id": "a", "passed": 0.7}', "true or false"),
        ('{"id": "a", "output": "x", "tool_calls": [5]}', "unsupported message format"),
        ('{"semdiff": 1}', "a second run"),
        ('{"id": "a", "pas', "invalid JSON"),
        ("[]", "must be an object"),
    ],
)
def test_invalid_line_error_names_line_number(run_command, write_file, line, message):
    path = write_file("run.jsonl", '{"id": "a", "passed": true}\n\n' + line)
    result = run_command("compare", path, path)
    assert result.returncode == 2
    assert "run.jsonl:3: " in result.stderr
    assert message in result.stderr


def test_newer_format_version_is_rejected(run_command, write_file):
    path = write_file("run.jsonl", '{"semdiff": 2}\n{"id": "a", "passed": true}')
    assert "Upgrade semdiff" in run_command("compare", path, path).stderr
