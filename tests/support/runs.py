"""Writes and reads suites and runs for the tests."""

import json
from pathlib import Path


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def read_attempts(path):
    return read_lines(path)[1:]


def write_suite(cases, name="suite.json", **fields):
    suite = {"target": {"python": "bot:answer"}, "cases": cases} | fields
    Path(name).write_text(json.dumps(suite))
    return name


def write_run(name, cases):
    """Write a run. Each case is a string of + and - verdicts, or a list of outputs or attempts."""
    rows = []
    for case, attempts in cases.items():
        for attempt in attempts:
            if isinstance(attempts, str):
                attempt = {"passed": attempt == "+"}
            rows.append(
                {"id": case} | (attempt if isinstance(attempt, dict) else {"output": attempt})
            )
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def get_statuses(report):
    return {item["id"]: item["status"] for item in report["items"]}
