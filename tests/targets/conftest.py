import json
from pathlib import Path

import pytest
import tenacity

from support.message_builders import build_text_step, build_transcript


@pytest.fixture
def run_replay(run_command, write_messages, server):
    """Replay `turns` from baseline.jsonl to candidate.jsonl, and return the completed command.

    The models "url", "openai/m", "anthropic/m" and "ollama/m" are served by `server`.
    """

    def replay_turns(model, *flags, turns=None, with_base_url=True):
        turns = turns or ["Fee?", build_text_step("It is $5.")]
        write_messages("baseline.jsonl", build_transcript(turns))
        if model == "url":
            model = f"{server.url}/completions"
        elif model in ("openai/m", "anthropic/m", "ollama/m") and with_base_url:
            flags = "--base-url", server.url, *flags
        file_arguments = "baseline.jsonl", "--out", "candidate.jsonl", "--overwrite"
        return run_command("replay", *file_arguments, "--model", model, *flags)

    return replay_turns


@pytest.fixture
def read_last_turn():
    """Return the last turn that `run_replay` wrote."""
    return lambda: json.loads(Path("candidate.jsonl").read_bytes().splitlines()[-1])


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("semdiff.targets.client._EXPONENTIAL_BACKOFF", tenacity.wait_none())
