"""Partial reads and atomic writes."""

import json
import os

from semdiff.io.files import write_atomically
from semdiff.messages.run_file import is_run_file

KILLED_WRITE_SCRIPT = """
import os, pathlib, semdiff.io.files as files
os.fsync = lambda _: os._exit(9)
files.write_atomically(pathlib.Path('out/a.txt'), 'updated')
"""


def test_run_file_detection_reads_only_first_line(write_file, write_messages):
    attempts = '{"id": "a", "output": "Café", "passed": true}\n{"id": "b", "passed": false}\n'
    assert is_run_file(write_file("run.jsonl", b"\n" + attempts.encode() + b"\xff"))
    user_message = {"role": "user", "content": "Café?"}
    tool_calls = [{"name": "f", "args": {"a": 1}}]
    assistant_message = {"role": "assistant", "tool_calls": tool_calls, "finish_reason": "length"}
    assert not is_run_file(write_messages("transcript.jsonl", [user_message, assistant_message]))
    assert not is_run_file(write_file("transcript.json", json.dumps([user_message])))


def test_atomic_write_deletes_only_stale_temporary_files(run_python, write_file):
    target = write_file("out/a.txt", "original")
    assert [run_python("-c", KILLED_WRITE_SCRIPT).returncode for _ in range(2)] == [9, 9]
    stale_path, recent_path = set(target.parent.iterdir()) - {target}
    assert target.read_text() == "original"
    os.utime(stale_path, (0, 0))
    write_atomically(target, "updated")
    assert set(target.parent.iterdir()) == {target, recent_path}
