import json
from typing import NamedTuple

import pytest

from support.message_builders import build_chat_messages, build_transcript


class DiffResult(NamedTuple):
    exit_code: int
    item: dict

    @property
    def summary(self):
        """The severity, kind and path of each difference."""
        return [
            (difference["severity"], difference["kind"], difference["path"])
            for difference in self.item["differences"]
        ]


@pytest.fixture
def run_diff(run_command, write_messages):
    """Return a function that runs `semdiff diff --json` on two lists of turns."""

    def run_diff(baseline, candidate, *flags, builder=build_chat_messages, baseline_builder=None):
        paths = (
            write_messages("a.jsonl", build_transcript(baseline, baseline_builder or builder)),
            write_messages("b.jsonl", build_transcript(candidate, builder)),
        )
        process = run_command("diff", *paths, "--json", *flags)
        assert process.stdout, process.stderr
        report = json.loads(process.stdout)
        assert report["ok"] is (process.returncode == 0)
        return DiffResult(process.returncode, report["items"][0])

    return run_diff
