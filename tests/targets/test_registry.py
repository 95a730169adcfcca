"""Validation of a target's configuration, before any request is sent."""

import sys

import pytest


@pytest.mark.parametrize(
    ("model", "flags", "message"),
    [
        ("gpt-4o", [], "Write openai/MODEL"),
        ("python/nowhere:answer", [], "No module named 'nowhere'"),
        ("python/json:dumps", ["--base-url", "http://127.0.0.1"], "--base-url has no effect"),
        ("openai/m", ["--base-url", "localhost:8000"], "starts with http"),
        ("openai/m", ["--api-key-env", "sk-SECRET"], "name of a variable"),
        ("openai/m", ["--header", "X-Key: SECRET\nHost: b"], "line break"),
        ("url", ["--body", '{"q": "{{question}}"}'], "{{input}}"),
    ],
)
def test_invalid_target_fails_before_any_request(run_replay, server, model, flags, message):
    result = run_replay(model, *flags)
    assert (result.returncode, result.stdout, server.requests) == (2, "", [])
    assert message in result.stderr
    assert "SECRET" not in result.stderr


def test_missing_sdk_error_names_package(run_replay, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "semdiff.targets.providers.openai_chat", raising=False)
    assert "pip install -U openai" in run_replay("openai/m").stderr
