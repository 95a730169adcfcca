import json

import pytest

from support.runs import read_attempts, write_run, write_suite

ECHO_TARGET = """
    import asyncio, time
    def answer(data): return data["reply"]
    def is_short(output, input): return len(output) < 3, f"too long for {sorted(input)}"
    async def assert_output(output): assert output == "a"; return True
    def return_none(output): pass
    def raise_error(output): return 1 / 0
    def sleep_sync(output): time.sleep(float(output)); return True
    async def sleep_async(output): await asyncio.sleep(float(output)); return True
"""


@pytest.fixture
def check_replies(run_command, write_bot):
    """Apply the checks of `case` to each of `replies`, and return the stored attempts.

    A `python` check can name any function of `ECHO_TARGET` as `bot:FUNCTION`.
    """

    def check_replies(case, replies, *flags, **suite_fields):
        write_bot(ECHO_TARGET)
        cases = [
            case | {"id": index, "input": {"reply": reply}} for index, reply in enumerate(replies)
        ]
        suite_path = write_suite(cases, **suite_fields)
        result = run_command("run", suite_path, "--out", "run.jsonl", *flags)
        attempts = read_attempts("run.jsonl")
        has_error = any("error" in attempt for attempt in attempts)
        assert result.returncode == (2 if has_error else 0), result.stderr
        return attempts

    return check_replies


@pytest.fixture
def run_suite(run_command):
    """Run `suite` into run.jsonl."""
    return lambda *flags, suite="suite.json": run_command(
        "run", suite, "--out", "run.jsonl", *flags
    )


@pytest.fixture
def compare_cases(run_command):
    """Compare two runs in the notation of `write_run`, as baseline.jsonl and candidate.jsonl.

    The result is the JSON report, with the additional keys `exit_code` and `notes_text`.
    """

    def compare_cases(baseline, candidate, *flags):
        paths = write_run("baseline.jsonl", baseline), write_run("candidate.jsonl", candidate)
        result = run_command("compare", *paths, "--json", *flags)
        report = json.loads(result.stdout)
        assert report["ok"] == (result.returncode == 0)
        return report | {"exit_code": result.returncode, "notes_text": " ".join(report["notes"])}

    return compare_cases
