"""The `redact` setting."""

import base64
import dataclasses
import json
import uuid
from collections import deque, namedtuple
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import Means, compare, record
from semdiff.redaction import create_redaction
from semdiff.settings import Settings
from support.message_builders import (
    build_call_step,
    build_chat_messages,
    build_system_message,
    build_text_step,
    build_transcript,
)

REDACT_SETTING = r"redact = ['$.user.email', '$..card', 'sk-\w+', '\d{16}']"


def redact_value(value, *entries):
    return create_redaction(Settings(redact=entries)).redact_value(value)


@pytest.fixture
def _configure_redaction(write_file):
    write_file("pyproject.toml", f"[tool.semdiff]\n{REDACT_SETTING}")


@pytest.mark.models
@pytest.mark.usefixtures("_configure_redaction")
def test_redaction_ignores_changed_secrets_and_detects_other_changes():
    assert compare("Your key is sk-one.", "The key you have is sk-two.")
    assert not compare("The key sk-one is valid.", "The key sk-two is not valid.")
    expected = {"user": {"email": "one"}, "sk-one": 1111222233334444}
    actual = {"user": {"email": "two"}, "sk-two": 5555666677778888}
    assert compare(expected, json.dumps(actual))
    assert compare({"user": Means({"email": "one"})}, {"user": {"email": "two"}})
    assert not compare(expected, actual | {"user": {}})
    assert not compare(expected, actual | {"user": {"email": None}})
    assert not compare({"email": "one"}, {"email": "two"})
    fenced_template = '```json\n{"user": {"email": "x"}, "email": "%s"}\n```'
    assert not compare(fenced_template % "one", fenced_template % "two")


@pytest.mark.usefixtures("_configure_redaction")
@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"user": {"email": "SECRET"}}\n```',
        'Here it is: {"user": {"email" : "a\\"SECRET"}}',
        '{"user": {"email": "SECRET',
        '{"card": {"number": "}", "cvc": ["SECRET"]}, ',
        "{'user': {'email': 'SECRET'}}",
        '{"sk-SECRET": 1, "sk-SECRET": 2}',
        '{"a": "sk\\u002dSECRET"}',
        '{"a": "{\\"card\\": \\"SECRET\\"}"}',
    ],
)
def test_secret_in_malformed_or_embedded_json_is_redacted(reply):
    for expected in ('{"a": 1}', "Sorry."):
        verdict = compare(expected, reply, policy="identical")
        assert not verdict.ok
        assert "SECRET" not in repr(verdict)


def test_colliding_redacted_keys_are_numbered():
    assert redact_value({"sk-b": 2, "sk-a": 1}, r"sk-\w") == {"[redacted]": 1, "[redacted] 2": 2}


def test_uuid_is_redacted_as_string():
    assert redact_value([uuid.UUID(int=1)], "[-0-9a-f]{36}") == ["[redacted]"]


TEXT_FRAGMENTS = ["sk-", "ab", "12", "@", " ", "key=", '"id": ', "\n", "*", "_", "\\"]
REDACT_ENTRIES = [r"sk-\w+", r"\d+", "[a-z]{4}", r"key=\w+", r"\bab\b", "$.id"]


@given(
    st.lists(st.sampled_from(TEXT_FRAGMENTS)).map("".join),
    st.lists(st.sampled_from(REDACT_ENTRIES), max_size=2),
)
def test_redaction_is_idempotent(text, entries):
    redacted_text = redact_value(text, *entries)
    assert redact_value(redacted_text, *entries) == redacted_text


@pytest.mark.models
def test_goldens_reports_and_command_output_are_redacted(project, run_semdiff, write_file):
    project.write_settings(REDACT_SETTING)
    project.write_tests("""
from semdiff import Means
def test_golden(semantic_golden, monkeypatch):
    monkeypatch.chdir("/")
    semantic_golden(bot("reply"), policy={"$.why": "equivalent"}, context=bot("question"))
def test_means():
    assert bot("reply") == {"user": {"email": "x"}, "why": Means("Key sk-x costs $7.")}
""")
    outputs = []
    for fee, flags in ((5, ["--semdiff-record"]), (6, ["--junitxml", "junit.xml"])):
        reply = {"user": {"email": f"SECRET{fee}"}, "why": f"Key sk-SECRET{fee} costs ${fee}."}
        project.write_replies(reply=reply, question="What does sk-SECRET cost?")
        outputs.append(project.run_pytest(*flags).stdout.str())
    outputs += [path.read_text() for path in project.list_pending_files()]
    pair = {"expected": "It is sk-SECRET $1.", "actual": "It is sk-SECRET $2.", "label": "same"}
    for command in (
        ["review", "--same", "--report", "review.json"],
        ["diff", "--text", "sk-SECRET", "$5", "--report", "diff.json"],
        ["calibrate", write_file("pairs.jsonl", json.dumps(pair))],
    ):
        outputs.append(run_semdiff(*command).stdout)
    outputs.append(run_semdiff("diff", "sk-SECRET", "b").stderr)
    file_names = "junit.xml", "review.json", "diff.json", "semdiff-pairs.jsonl"
    outputs += [(project.path / name).read_text() for name in file_names]
    outputs.append(project.get_golden_path("golden").read_text())
    for text in outputs:
        assert "[redacted]" in text
        assert "SECRET" not in text


def test_transcripts_and_their_reports_are_redacted(
    run_command, server, write_file, write_messages, tmp_path
):
    entries = ["$.email", "$.tools.login.pin", "$.results.login.card", r"sk-\w+"]
    write_file("pyproject.toml", f"[tool.semdiff]\nredact = {json.dumps(entries)}")

    def build_steps(variant, arguments=None):
        arguments = arguments or {"pin": f"SECRET{variant}", "email": "SECRET", "plan": variant}
        call_step = build_call_step(
            ("login", arguments, {"card": "SECRET", "email": f"SECRET{variant}", "n": variant})
        )
        answer_step = build_text_step(json.dumps({"email": f"SECRET{variant}", "fee": variant}))
        return [
            build_system_message(f"Use sk-SECRET {variant}."),
            f"I am sk-SECRET{variant}.",
            call_step,
            answer_step,
        ]

    expected = write_messages(
        "raw/expected.jsonl", build_transcript(build_steps(1), build_chat_messages)
    )
    actual = write_messages(
        "raw/actual.jsonl", build_transcript(build_steps(2), build_chat_messages)
    )
    recorded_steps = build_steps(1) + build_steps(2, '{"pin": "SECRET", "pl')[1:]
    with record("recorded.jsonl") as recorder:
        recorder.add(*build_transcript(recorded_steps, build_chat_messages))
    replay_command = "replay", expected, "--model", "openai/m", "--base-url", server.url
    server.set_responses(
        *build_steps(3, {"pin": "SECRET", "email": "SECRET3", "plan": 1})[2:], build_steps(4)[2]
    )
    results = [
        run_command("diff", expected, actual, "--report", "diff.json", "--report", "diff.html"),
        run_command(*replay_command, "--out", "replayed.jsonl"),
        run_command(*replay_command, "--out", "halted.jsonl", "--report", "halted.json"),
    ]
    assert [result.returncode for result in results] == [1, 0, 1]
    assert "SECRET" not in "".join(result.stdout + result.stderr for result in results)
    for path in {*tmp_path.glob("*.*")} - {tmp_path / "pyproject.toml"}:
        assert "[redacted]" in path.read_text(encoding="utf-8")
        assert "SECRET" not in path.read_text(encoding="utf-8")


def test_redacted_json_preserves_number_precision():
    reply = '{"card": "%s", "rate": 0.12345678901234567890123}'
    assert redact_value(reply % "secret", "$.card") == reply % "[redacted]"


@dataclasses.dataclass(frozen=True)
class Customer:
    ssn: str


CUSTOMER = {"customer": {"ssn": "SECRET"}}


@pytest.mark.parametrize(
    "reply",
    [
        [CUSTOMER],
        json.dumps([[CUSTOMER]]),
        [json.dumps(CUSTOMER)],
        deque([CUSTOMER]),
        {"result": CUSTOMER},
        {"customer": [{"ssn": "SECRET"}]},
        {"customer": json.dumps({"ssn": "SECRET"})},
        {"customer": {Customer("SECRET")}},
        {"customer": namedtuple("Row", "name ssn")("Ann", "SECRET")},
        {"customer": SimpleNamespace(ssn="SECRET")},
        {"sk-SECRET"},
        [frozenset({("sk-SECRET",)})],
        {"a": "sk-SECRET"}.values(),
        b"\xff sk-SECRET",
        ValueError("sk-SECRET"),
        {"pin": "SECRET"},
    ],
    ids=lambda reply: type(reply).__name__,
)
def test_secret_is_redacted_in_any_container(write_file, reply):
    entries = r"""['$.customer.ssn', 'sk-\w+', '"pin":\s*"\w+']"""
    write_file("pyproject.toml", f"tool.semdiff.redact = {entries}")
    for sides in (({"customer": 1}, reply), ([reply], [None])):
        verdict = compare(*sides)
        assert "[redacted]" in str(verdict)
        assert "SECRET" not in str(verdict) + repr(verdict)


@pytest.mark.usefixtures("_configure_redaction")
def test_object_with_secret_in_repr_is_compared_by_value():
    assert compare(SimpleNamespace(key="sk-a", fee=5), SimpleNamespace(key="sk-a", fee=5))
    assert not compare(SimpleNamespace(key="sk-a", fee=5), SimpleNamespace(key="sk-a", fee=6))
    assert compare({"sk-a", "b"}, {"sk-z", "b"})
    assert "sk-a" not in str(compare({"why": Means("Use sk-a.")}, {}))


def test_unrelated_fields_are_not_redacted():
    value = {"order": {"id": 7}, "decision": "approved_with_conditions"}
    assert redact_value(value, "$.id", r"\S{30,}") == value


@pytest.mark.usefixtures("_configure_redaction")
def test_text_attachments_are_redacted_and_binary_attachments_are_unchanged(tmp_path):
    encoded = base64.b64encode(b"Key sk-SECRET").decode()
    image = "data:image/png;base64," + "1234" * 8
    parts = [
        {"type": "document", "source": {"type": "text", "data": "Key sk-SECRET"}},
        {"type": "file", "file": {"file_data": f"data:text/plain;base64,{encoded}"}},
        {"type": "image_url", "image_url": {"url": "https://example.com/a.png?k=sk-SECRET"}},
        {"type": "image_url", "image_url": {"url": image}},
    ]
    with record("t.jsonl") as recorder:
        recorder.user(parts)
    transcript = (tmp_path / "t.jsonl").read_text()
    assert "SECRET" not in transcript
    assert encoded not in transcript
    assert image in transcript


def test_pytest_failure_output_is_redacted(project):
    project.write_settings(REDACT_SETTING)
    project.write_tests("""
from semdiff import compare
@pytest.fixture
def reply(): return bot("reply")
def test_compare(reply):
    print(reply)
    assert compare("$5", reply, policy="identical")
""")
    project.write_replies(reply="sk-SECRET $6")
    result = project.run_pytest("--showlocals", "--junitxml=junit.xml")
    result.assert_outcomes(failed=1)
    assert "reply = '[redacted] $6'" in result.stdout.str()
    assert "SECRET" not in result.stdout.str() + (project.path / "junit.xml").read_text()
