"""Secrets in case IDs, and in runs that predate a `redact` entry."""

import json
from pathlib import Path

import pytest

from support.runs import get_statuses, read_attempts, write_run, write_suite


@pytest.fixture
def run_suite(run_command, write_bot):
    write_bot("def answer(text): return text")
    cases = [{"id": f"sk-secret{number}", "input": f"[{number}]"} for number in (1, 2)]
    return lambda *flags: run_command("run", write_suite(cases), "--out", "run.jsonl", *flags)


def test_case_id_is_redacted_in_runs_and_reports(run_suite, run_command, write_file):
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['sk-\\w+', '[0-9a-f]{6}']")
    outputs = [run_suite("--json").stdout, Path("run.jsonl").read_text()]
    assert len({attempt["id"] for attempt in read_attempts("run.jsonl")}) == 2
    assert "0 target calls" in run_suite("--resume").stderr

    baseline = write_run("baseline.jsonl", {"sk-secret1": ["[1]"], "sk-secret2": ["[3]"]})
    result = run_command("compare", baseline, "run.jsonl", "--json")
    assert sorted(get_statuses(json.loads(result.stdout)).values()) == ["regressed", "unchanged"]
    assert "secret" not in "".join(outputs) + result.stdout


def test_resume_redacts_existing_attempts(run_command, write_bot, write_file):
    write_bot("def answer(text): return 'sk-secret'")
    arguments = "run", write_suite([{"id": "a", "input": "Key?"}]), "--out", "run.jsonl"
    run_command(*arguments)
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['sk-\\w+']")
    assert run_command(*arguments, "--resume").returncode == 0
    assert read_attempts("run.jsonl")[0]["output"] == "[redacted]"
