"""`semdiff replay` on a directory: validation, output files and resuming."""

from pathlib import Path

import pytest

from semdiff import assert_transcripts_equal
from support.fake_server import RawResponse
from support.message_builders import build_text_step, build_transcript

ANSWER = build_text_step("It is $5.")


@pytest.fixture
def replay_directory(run_command, server, write_messages, write_file):
    """Write three scenarios and a README to baseline/, and return a function that replays it."""
    for name in ("a", "nested/b", "c"):
        write_messages(f"baseline/{name}.jsonl", build_transcript([f"Fee {name}?", ANSWER]))
    write_file("baseline/README.md", "Notes.")
    target_flags = "--model", "openai/m", "--base-url", server.url
    return lambda *flags: run_command("replay", "baseline", *target_flags, *flags)


def test_failed_scenario_is_not_written_and_can_be_resumed(replay_directory, server, run_command):
    server.set_responses(lambda body: RawResponse(400, "No.") if "Fee c?" in str(body) else ANSWER)
    process = replay_directory("--out", "candidate")
    assert process.returncode == 2
    assert "turn 2: HTTP 400: No." in process.stdout
    assert sorted(path.name for path in Path("candidate").rglob("*.*")) == ["a.jsonl", "b.jsonl"]
    server.set_responses(ANSWER)
    assert replay_directory("--out", "candidate", "--resume").returncode == 0
    assert len(server.requests) == 4
    assert run_command("diff", "baseline", "candidate").returncode == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "existing"], "--overwrite"),
        (["--out", "baseline", "--overwrite"], "is the baseline"),
        (["--out", "baseline/candidate"], "is inside it"),
        (["--out", "existing/a.jsonl"], "Cannot write"),
        (["--out", "candidate", "--report", "candidate/a.jsonl"], "would be overwritten"),
        (["--out", "candidate", "--stub", "fee"], "NAME=VALUE"),
    ],
)
def test_invalid_flags_fail_before_any_request(
    replay_directory, server, write_file, flags, message
):
    existing_path = write_file("existing/a.jsonl", "original")
    process = replay_directory(*flags)
    assert (process.returncode, server.requests, existing_path.read_text()) == (2, [], "original")
    assert message in process.stderr


def test_real_transcripts_replay_against_recorded_target(evaluation_data, run_command):
    directory = evaluation_data / "data/transcripts/trial-0"
    target = f"recorded/{directory}"
    assert run_command("replay", directory, "--model", target, "--out", "candidate").returncode == 0
    assert_transcripts_equal(directory, "candidate", fail_on="low")
