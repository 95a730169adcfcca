"""The output file of `semdiff run`: resuming, overwriting, locking, compaction and redaction."""

import json
import shutil
import signal
from pathlib import Path

import pytest

from support.message_builders import build_text_step
from support.runs import get_statuses, read_attempts, write_suite

CASES = [{"id": name, "input": f"Say {name}.", "checks": {"contains": name}} for name in "abc"]


def build_target_source(failure_statement='raise RuntimeError(f"no answer to {text}")'):
    """Return an echo target that fails case `b` while a file named `outage` exists."""
    return f"""
        import os, time
        from pathlib import Path

        def answer(text, seed):
            with open("calls.txt", "a") as log:
                print(seed, file=log)
            if Path("outage").exists() and "b" in text:
                {failure_statement}
            return text
    """


def count_target_calls():
    return len(Path("calls.txt").read_text().split())


def test_resume_requests_only_pending_attempts(run_suite, write_bot, run_command, write_file):
    write_bot(build_target_source())
    write_suite(CASES, repeat=2)
    outage_marker = write_file("outage", "")
    result = run_suite()
    assert result.returncode == 2
    assert "no answer to Say b." in result.stdout
    verdicts = [attempt["passed"] for attempt in read_attempts("run.jsonl")]
    assert verdicts == [True, True, None, None, True, True]
    assert run_command("compare", "run.jsonl", "run.jsonl").returncode == 2

    outage_marker.unlink()
    result = run_suite("--resume")
    assert (result.returncode, count_target_calls()) == (0, 8)
    assert "2 target calls" in result.stderr

    complete_content = Path("run.jsonl").read_bytes()
    write_file("run.jsonl", complete_content[:-40] + "é".encode()[:1])
    assert run_suite("--resume").returncode == 0
    assert run_suite("--resume").returncode == 0
    assert count_target_calls() == 9
    assert Path("run.jsonl").read_bytes() == complete_content


@pytest.mark.parametrize(
    "interrupt_statement",
    ["os._exit(9)", "time.sleep(0.2); os.kill(os.getpid(), 2); time.sleep(9)"],
)
def test_interrupted_run_keeps_finished_attempts(
    run_semdiff, run_suite, write_bot, write_file, run_command, interrupt_statement
):
    write_bot(build_target_source(interrupt_statement))
    write_suite(CASES)
    outage_marker = write_file("outage", "")
    result = run_semdiff(
        *("run", "suite.json", "--out", "run.jsonl", "--concurrency", 1),
        # A background job of a shell ignores SIGINT, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert result.returncode in (2, 9)
    assert "Traceback" not in result.stderr
    assert [attempt["id"] for attempt in read_attempts("run.jsonl")] == ["a"]
    result = run_command("compare", "run.jsonl", "run.jsonl")
    assert result.returncode == 2
    assert "Not finished" in result.stdout
    outage_marker.unlink()
    assert (run_suite("--resume").returncode, count_target_calls()) == (0, 4)


@pytest.mark.parametrize(
    "change",
    [
        {"cases": CASES[:2]},
        {"cases": [CASES[0] | {"checks": {"contains": "z"}}, *CASES[1:]]},
        {"target": {"python": "bot:answer", "system": "Obey."}},
        {"target": {"python": "bot.py:answer"}},
        {"repeat": 2},
        {"compact": True},
    ],
)
def test_existing_run_survives_rerun_mismatched_resume_and_failed_overwrite(
    run_suite, write_bot, change
):
    write_bot(build_target_source())
    write_suite(CASES)
    run_suite()
    original_content = Path("run.jsonl").read_bytes()
    assert "--overwrite" in run_suite().stderr
    write_suite(**{"cases": CASES} | change)
    assert "cannot be resumed" in run_suite("--resume").stderr
    assert run_suite("--overwrite", "--model", "python/bot:typo").returncode == 2
    assert (Path("run.jsonl").read_bytes(), count_target_calls()) == (original_content, 3)


@pytest.mark.parametrize("flag", ["--resume", "--overwrite"])
def test_concurrent_run_on_same_file_is_rejected(run_suite, run_semdiff, server, tmp_path, flag):
    concurrent_results = []

    def start_concurrent_run(_):
        result = run_semdiff("run", "suite.json", "--out", tmp_path / "run.jsonl", flag)
        concurrent_results.append(result)
        return build_text_step("a")

    server.set_responses(start_concurrent_run, build_text_step("b"))
    write_suite(CASES[:1], target={"model": "openai/small", "base_url": server.url})
    assert run_suite().returncode == 0
    [result] = concurrent_results
    assert result.returncode == 2
    assert "Another semdiff process is writing" in result.stderr
    assert [attempt["output"] for attempt in read_attempts("run.jsonl")] == ["a"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.jsonl", "suite.json"]


def test_suite_file_is_rejected_as_output(run_command):
    result = run_command("run", write_suite(CASES), "--out", "suite.json", "--overwrite")
    assert result.returncode == 2
    assert "is an input" in result.stderr


def test_compact_run_stores_no_text_and_is_comparable(run_suite, write_bot, run_command):
    write_bot("""
        def answer(text, system):
            if "fail" in text:
                raise ValueError(text)
            return {"output": "OUT " + text, "tool_calls": [{"name": "TOOL", "args": {"a": "ARG"}}]}
    """)
    checks = [{"forbidden": "OUT"}, {"exact": "EXPECTED"}, {"never_calls": "TOOL"}]
    cases = [{"id": 1, "input": "IN 5", "expected": "OUT IN 6", "checks": checks}]
    target = {"python": "bot:answer", "system": "PROMPT"}
    write_suite([*cases, {"id": 2, "input": "IN fail"}], target=target)
    assert run_suite("--compact").returncode == 2
    content = Path("run.jsonl").read_text()
    assert not any(word in content for word in ("IN", "OUT", "TOOL", "ARG", "PROMPT", "EXPECTED"))
    write_suite(cases, target=target)
    assert "OUT" not in run_suite("--compact", "--overwrite").stdout
    assert run_suite("--compact", "--resume").returncode == 0
    report = json.loads(run_command("compare", "run.jsonl", "run.jsonl", "--json").stdout)
    assert get_statuses(report) == {"1": "unchanged"}
    assert report["behaviour"]["candidate"]["words"] == 3


def test_redaction_applies_to_run_file_but_not_to_checks(run_suite, write_bot, write_file):
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['sk-\\w+']")
    write_bot("def answer(text, system): return 'Use sk-leaked.'")
    case = {"id": "a", "input": "Is sk-asked valid?", "checks": {"forbidden": "sk-leaked"}}
    write_suite([case], target={"python": "bot:answer", "system": "It is sk-system."})
    result = run_suite()
    assert read_attempts("run.jsonl")[0]["passed"] is False
    assert "sk-" not in Path("run.jsonl").read_text() + result.stdout


def test_stored_run_resumes_and_matches_its_suite(run_command, repository_root, tmp_path):
    shutil.copytree(repository_root / "tests/stored/run-1", tmp_path, dirs_exist_ok=True)
    original_content = Path("run.jsonl").read_bytes()
    result = run_command("run", "suite.yaml", "--out", "run.jsonl", "--resume")
    assert "0 target calls" in result.stderr
    assert Path("run.jsonl").read_bytes() == original_content
    assert run_command("run", "suite.yaml", "--out", "candidate.jsonl").returncode == 0
    for baseline_path in ("run.jsonl", "compact.jsonl"):
        result = run_command("compare", baseline_path, "candidate.jsonl", "--json")
        statuses = get_statuses(json.loads(result.stdout))
        assert statuses == {"window": "unchanged", "lookup": "unchanged"}
