"""An existing file is replaced only by a successful result, and keeps its permissions."""

from pathlib import Path

import pytest

from semdiff import SemanticMismatch, SemdiffError, assert_transcripts_equal, record
from support.message_builders import build_text_step, build_transcript
from support.runs import read_attempts, read_lines, write_suite

BOT_SOURCE = """
    from pathlib import Path

    def answer(text):
        if text == "b" and Path("down").exists():
            raise ConnectionError
        return text + Path("version").read_text()
"""


def get_file_mode(path):
    return Path(path).stat().st_mode & 0o777


@pytest.fixture
def run_suite(run_command, write_bot, write_file):
    write_bot(BOT_SOURCE)
    write_file("version", "1")
    suite = write_suite([{"id": name, "input": name} for name in "ab"])
    return lambda *flags: run_command("run", suite, "--out", "run.jsonl", *flags)


def test_failed_run_preserves_baseline_and_is_resumable(run_suite, write_file):
    run_suite()
    Path("run.jsonl").chmod(0o600)
    baseline = Path("run.jsonl").read_bytes()
    write_file("version", "2")
    outage_marker = write_file("down", "")
    result = run_suite("--overwrite")
    assert (result.returncode, Path("run.jsonl").read_bytes()) == (2, baseline)
    assert "did not replace: run.jsonl" in result.stdout
    [staging_file] = Path().glob(".semdiff-*")
    assert get_file_mode(staging_file) == 0o600

    outage_marker.unlink()
    assert "1 target calls" in run_suite("--resume").stderr
    assert [attempt["output"] for attempt in read_attempts("run.jsonl")] == ["a2", "b2"]
    assert (get_file_mode("run.jsonl"), staging_file.exists()) == (0o600, False)


def test_resume_ignores_staging_file_of_abandoned_run(run_suite, write_file):
    run_suite()
    outage_marker = write_file("down", "")
    run_suite("--overwrite")
    outage_marker.unlink()
    Path("run.jsonl").unlink()
    run_suite()
    assert "0 target calls" in run_suite("--resume").stderr


@pytest.mark.parametrize("name", ["bot.py", "helper.py", "pyproject.toml", "schema.json"])
@pytest.mark.parametrize("flag", ["--report", "--out"])
def test_output_cannot_overwrite_source_file(run_command, write_bot, write_file, name, flag):
    write_bot("def answer(text): return text")
    write_file("helper.py", "#")
    write_file("pyproject.toml", "#")
    write_file("schema.json", "{}")
    suite = write_suite([{"id": "a", "input": "1", "checks": {"json_schema": "schema.json"}}])
    original_content = Path(name).read_bytes()
    result = run_command("run", suite, "--out", "run.jsonl", "--overwrite", flag, name)
    assert result.returncode == 2
    assert "is an input" in result.stderr
    assert Path(name).read_bytes() == original_content


def test_replay_cannot_overwrite_recorded_target(run_command, write_messages):
    baseline, target = (
        write_messages(f"{name}.jsonl", build_transcript(["Fee?", build_text_step("$5")]))
        for name in "ab"
    )
    result = run_command(
        "replay", baseline, f"--model=recorded/{target}", "--out", target, "--overwrite"
    )
    assert result.returncode == 2
    assert "is an input" in result.stderr


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_overwritten_report_keeps_file_mode(run_command, write_file, mode):
    report = write_file("report.json", "")
    report.chmod(mode)
    run_command("diff", "--text", "a", "a", "--report", report)
    assert get_file_mode(report) == mode
    assert '"ok": true' in report.read_text()


def test_full_disk_preserves_existing_report(
    run_semdiff, write_file, create_file_size_limit, get_error_message, tmp_path
):
    report = write_file("r.json", "before")
    result = run_semdiff(
        "diff", "--text", "a", "a", "--report", report, preexec_fn=create_file_size_limit(10)
    )
    assert "Cannot write" in get_error_message(result)
    assert (report.read_text(), list(tmp_path.iterdir())) == ("before", [report])


class TestRecorder:
    @pytest.fixture
    def path(self, write_messages):
        return write_messages("t.jsonl", build_transcript(["Fee?", build_text_step("[5]")]))

    @pytest.mark.parametrize("turns", [[], ["Fee?", build_text_step("[6]")]])
    def test_exception_preserves_existing_file(self, path, turns):
        def record_and_fail():
            with record(path, overwrite=True) as recorder:
                recorder.add(*build_transcript(turns))
                raise ConnectionError

        original_content = path.read_bytes()
        with pytest.raises(ConnectionError):
            record_and_fail()
        assert (path.read_bytes(), list(path.parent.iterdir())) == (original_content, [path])

    def test_success_replaces_existing_file(self, path):
        path.chmod(0o600)
        with record(path, overwrite=True) as recorder:
            recorder.add(*build_transcript(["Fee?", build_text_step("[6]")]))
            assert read_lines(path)[-1]["content"] == "[5]"
        assert (read_lines(path)[-1]["content"], get_file_mode(path)) == ("[6]", 0o600)

    def test_existing_file_is_never_compared_as_new_recording(self, path):
        baseline = read_lines(path)
        with record(path, overwrite=True) as recorder:
            recorder.add(*build_transcript(["Fee?", build_text_step("[6]")]))
            for candidate in (recorder, path):
                with pytest.raises(SemanticMismatch):
                    assert_transcripts_equal(baseline, candidate)
        with record(path, overwrite=True):
            pass
        with pytest.raises(SemdiffError, match="still contains the previous recording"):
            assert_transcripts_equal(read_lines(path), path)
