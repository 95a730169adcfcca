"""Reading and writing transcript files, and comparing directories of them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import SemanticMismatch, SemdiffError, assert_transcripts_equal
from semdiff.io.json import parse_json
from semdiff.messages.transcript_file import format_turn, parse_conversation, read_transcript
from semdiff.messages.turns import interleave_results
from support.message_builders import (
    MESSAGE_BUILDERS,
    build_anthropic_messages,
    build_call_step,
    build_chat_messages,
    build_system_message,
    build_text_step,
    build_transcript,
)
from support.strategies import JSON_VALUES, TEXTS

CONVERSATION = [
    "Fee?",
    build_call_step(("fee", {"plan": "a"}, "5"), ("fee", {"plan": "b"}, "9")),
    build_text_step("It is $5."),
]
LINES = [json.dumps(message) for message in build_transcript(CONVERSATION, build_chat_messages)]


def parse_turns(*messages):
    return parse_conversation(list(enumerate(messages, 1)), "turn ").turns


def get_statuses(result):
    return {item["id"]: item["status"] for item in json.loads(result.stdout)["items"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.jsonl", "\ufeff" + "\r\n\r\n".join(LINES)),
        ("b.JSONL", "\n".join(LINES).replace('"user"', '"User "').replace('"assistant"', '"AI"')),
        ("b.log", "\n".join(LINES)),
        ("b.json", f"[{','.join(LINES)}]"),
        ("b.json", f'{{"system": "Be brief.", "messages": [{",".join(LINES)}]}}'),
    ],
)
def test_file_variants_parse_to_equal_transcripts(run_command, write_file, name, content):
    files = write_file("a.jsonl", "\n".join(LINES)), write_file(name, content)
    assert run_command("diff", *files, "--fail-on", "low").returncode == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"role": "user", "content": "cut', "invalid JSON"),
        ('{"content": "Hi"}', 'no "role"'),
        ('{"role": "robot", "content": "Hi"}', "'robot' is not"),
        ('{"role": "assistant", "text": "Hi"}', 'no "content"'),
        ('{"role": "assistant", "tool_calls": [{"args": {}}]}', 'no "name"'),
        ('{"role": "assistant", "tool_calls": "fee"}', "unsupported message format"),
        ('{"role": "tool", "tool_call_id": "x", "content": "5"}', "no call before it"),
        ('["user", "Hi"]', "a turn must be an object"),
    ],
)
@pytest.mark.parametrize("invalid_index", [0, 1])
def test_invalid_turn_error_names_line(run_command, write_file, line, message, invalid_index):
    files = [write_file("good.jsonl", "\n".join(LINES))] * 2
    files[invalid_index] = write_file("bad.jsonl", "\n".join([LINES[0], "", line, *LINES[1:]]))
    result = run_command("diff", *files)
    assert (result.returncode, result.stdout) == (2, "")
    assert "bad.jsonl:3: " in result.stderr
    assert message in result.stderr


def test_empty_candidate_fails_and_empty_baseline_is_error(run_command, write_file):
    full, empty = write_file("a.jsonl", "\n".join(LINES)), write_file("b.jsonl", "")
    assert run_command("diff", full, empty).returncode == 1
    assert "has no turns" in run_command("diff", empty, empty).stderr


def test_turn_and_call_limits_are_enforced():
    with pytest.raises(SemdiffError, match="50,000 turns"):
        assert_transcripts_equal([build_system_message("x")] * 50_001, [])
    with pytest.raises(SemdiffError, match="1,000 tool calls"):
        assert_transcripts_equal(build_transcript([build_call_step(*[("fee", {}, "")] * 1001)]), [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"role": "user", "level": 1}'),
        ("a.json", '{"level": 1, "messages": [{"role": "user", "content": "Hi"}]}'),
    ],
)
def test_data_resembling_messages_is_compared_as_data(run_command, write_file, name, content):
    files = write_file(name, content), write_file(f"candidate/{name}", content.replace("1", "2"))
    assert "level (identical)" in run_command("diff", *files).stdout
    assert "are for transcripts" in run_command("diff", *files, "--only", "tools").stderr


def test_as_data_compares_messages_field_by_field(run_command, write_messages):
    files = [
        write_messages(f"{timestamp}.jsonl", [build_system_message("Hi") | {"at": timestamp}])
        for timestamp in (1, 2)
    ]
    assert run_command("diff", *files).returncode == 0
    assert "$[0].at" in run_command("diff", *files, "--as-data").stdout


def test_argument_numbers_keep_all_digits(write_file):
    line = '{"role": "assistant", "tool_calls": [{"name": "pay", "args": {"sum": 0.1%s}}]}'
    files = [write_file(f"{digit}.jsonl", line % ("0" * 20 + digit)) for digit in "12"]
    with pytest.raises(SemanticMismatch):
        assert_transcripts_equal(*files)


ARGUMENTS = st.dictionaries(
    TEXTS, JSON_VALUES.filter(lambda value: "inf" not in repr(value)), max_size=2
)
CALLS = st.lists(st.tuples(st.sampled_from("ab"), ARGUMENTS, TEXTS), min_size=1, max_size=3)
TURNS = st.lists(
    TEXTS | TEXTS.map(build_text_step) | CALLS.map(lambda calls: build_call_step(*calls)),
    max_size=5,
)


@given(TURNS, st.sampled_from(MESSAGE_BUILDERS))
def test_formatted_turns_round_trip(turns, build_messages):
    parsed_turns = parse_turns(*json.loads(json.dumps(build_transcript(turns, build_messages))))
    stored_turns = interleave_results(parsed_turns)
    lines = "".join(map(format_turn, stored_turns)).encode().decode().splitlines()
    assert_transcripts_equal(
        *(
            [build_system_message("x"), *side]
            for side in (build_transcript(turns), map(parse_json, lines))
        ),
        fail_on="low",
    )
    assert len(lines) == len(stored_turns)


class TestDirectories:
    @pytest.fixture
    def directories(self, write_messages, write_file, tmp_path):
        for name in (
            "baseline/same.jsonl",
            "candidate/same.jsonl",
            "baseline/deep/b.jsonl",
            "candidate/deep/b.jsonl",
        ):
            write_messages(
                name,
                build_transcript(
                    CONVERSATION,
                    build_anthropic_messages
                    if name.startswith("candidate")
                    else build_chat_messages,
                ),
            )
        write_file("baseline/README.md", "Notes.")
        write_file("baseline/.DS_Store", b"\0")
        (tmp_path / "baseline/deep/cycle").symlink_to("..")
        write_messages("candidate/extra.jsonl", build_transcript(CONVERSATION))
        return tmp_path / "baseline", tmp_path / "candidate"

    def test_other_files_and_added_scenarios_pass(self, run_command, directories):
        result = run_command("diff", *directories, "--json")
        assert (result.returncode, get_statuses(result)) == (
            0,
            dict.fromkeys(["deep/b.jsonl", "same.jsonl"], "unchanged")
            | {"README.md": "skipped", "extra.jsonl": "added"},
        )

    def test_missing_scenario_fails(self, run_command, directories):
        (directories[1] / "deep/b.jsonl").unlink()
        result = run_command("diff", *directories, "--json")
        assert (result.returncode, get_statuses(result)["deep/b.jsonl"]) == (1, "missing")
        with pytest.raises(SemanticMismatch, match=r"deep/b\.jsonl"):
            assert_transcripts_equal(*directories)

    def test_harness_error_takes_precedence_over_regression(
        self, run_command, directories, write_messages
    ):
        write_messages("candidate/same.jsonl", build_transcript(["Price?", *CONVERSATION[1:]]))
        write_messages(
            "candidate/deep/b.jsonl",
            build_transcript([*CONVERSATION[:2], build_text_step("It is $6.")]),
        )
        result = run_command("diff", *directories, "--json")
        assert result.returncode == 2
        assert {"error", "regressed"} <= set(get_statuses(result).values())

    def test_documents_are_compared(self, run_command, write_file):
        for side, fee in (("baseline", 5), ("candidate", 6)):
            write_file(f"{side}/a.txt", f"It is ${fee}.")
            write_file(f"{side}/b.json", f'{{"fee": {fee}}}')
        write_file("baseline/c.txt", "Gone.")
        result = run_command("diff", "baseline", "candidate", "--policy", "$.fee=present", "--json")
        assert get_statuses(result) == {
            "a.txt": "regressed",
            "b.json": "unchanged",
            "c.txt": "missing",
        }

    def test_invalid_directory_arguments_are_errors(self, run_command, directories, tmp_path):
        (tmp_path / "empty").mkdir()
        file = directories[0] / "same.jsonl"
        assert "contains no files" in run_command("diff", "empty", directories[1]).stderr
        assert "is a directory" in run_command("diff", directories[0], file).stderr
        assert "is an input" in run_command("diff", *directories, "--report", file).stderr


def test_first_release_transcript_round_trips(repository_root):
    path = repository_root / "tests/stored/transcript-1.jsonl"
    turns = interleave_results(read_transcript(path).turns)
    assert "".join(map(format_turn, turns)) == path.read_text(encoding="utf-8")
