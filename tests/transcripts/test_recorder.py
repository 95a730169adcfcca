"""The explicit methods of `Recorder`, and its handling of the output file."""

import openai
import pytest

from semdiff import SemdiffError, assert_transcripts_equal, record
from support.message_builders import (
    build_call_step,
    build_chat_messages,
    build_system_message,
    build_text_step,
    build_transcript,
)
from support.runs import read_lines


def read_contents():
    return [line["content"] for line in read_lines("t.jsonl")]


def test_methods_accept_text_data_and_sdk_objects(server):
    calls = [("fee", {"plan": "é"}, "5"), ("fee", {"plan": "b"}, "9")]
    answer = build_text_step("It is €5.")
    call_step = build_call_step(*calls, text="One moment.")
    turns = [build_system_message("Be brief."), "Fee?", call_step, answer, "Fee?", answer]
    server.set_responses(answer)
    client = openai.OpenAI(api_key="sk-test-0123456789", base_url=server.url, max_retries=0)
    with record("t.jsonl") as recorder:
        recorder.system("Be brief.")
        recorder.user("Fee?")
        tool_calls = [{"name": name, "args": arguments} for name, arguments, _ in calls]
        recorder.assistant("One moment.", tool_calls=tool_calls)
        recorder.tool("fee", 5)
        recorder.tool("fee", "9")
        recorder.add(client.chat.completions.create(model="m", messages=[]))
        recorder.user("Fee?")
        history = build_transcript(turns[:5], build_chat_messages)
        recorder.wrap(client).chat.completions.create(model="m", messages=history)
        assert len(read_lines("t.jsonl")) == 8
        assert_transcripts_equal(build_transcript(turns), recorder, fail_on="low")
        with pytest.raises(SemdiffError, match="no call before it"):
            recorder.tool("fee", "again")


def test_existing_file_requires_overwrite(write_file):
    path = write_file("t.jsonl", "existing")
    with pytest.raises(SemdiffError, match="overwrite=True"):
        record(path)
    assert path.read_text() == "existing"
    record(path, overwrite=True).user("Hi")
    assert read_contents() == ["Hi"]


def test_full_disk_leaves_only_complete_lines(run_python):
    resource = pytest.importorskip("resource")
    script = (
        "import semdiff; recorder = semdiff.record('t.jsonl');"
        " recorder.user('Hi'); recorder.user('x' * 500)"
    )
    process = run_python(
        "-c", script, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    )
    assert "Cannot write" in process.stderr
    assert read_contents() == ["Hi"]
