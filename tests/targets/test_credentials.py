"""Which API key and headers each server receives, and that no key is printed or stored."""

import pytest

from semdiff import SemdiffError
from semdiff.targets.credentials import OPENAI, resolve_server
from semdiff.targets.target import Target
from support.fake_server import RawResponse
from support.message_builders import build_text_step

ECHOED_SECRETS = "Wrong: sk-SECRET-OPENAI, SECRET-header, SECRET-query."


@pytest.fixture(autouse=True)
def _provider_environment(monkeypatch, server):
    server.set_responses(build_text_step("It is $5."))
    for provider in ("OPENAI", "ANTHROPIC", "OLLAMA"):
        monkeypatch.setenv(f"{provider}_API_KEY", f"sk-SECRET-{provider}")
    for variable in ("OPENAI_ORG_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, "SECRET-x")
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, "X-Pass: SECRET")


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "ollama/m", "url"])
def test_custom_server_receives_only_explicit_key(run_replay, server, monkeypatch, model):
    monkeypatch.setenv("CUSTOM", "custom-key\n")
    run_replay(model)
    run_replay(model, "--api-key-env", "CUSTOM", "--header", "X-Team: a: b")
    default_headers, explicit_headers = (request.headers for request in server.requests)
    assert "SECRET" not in f"{default_headers}{explicit_headers}"
    assert default_headers["Authorization"] is None
    assert explicit_headers["Authorization"] == "Bearer custom-key"
    assert explicit_headers["X-Team"] == "a: b"


@pytest.mark.parametrize("provider", ["OPENAI", "ANTHROPIC"])
def test_server_in_base_url_variable_receives_provider_key(
    run_replay, server, monkeypatch, provider
):
    monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
    run_replay(f"{provider.lower()}/m", with_base_url=False)
    assert server.requests[0].headers["Authorization"] == f"Bearer sk-SECRET-{provider}"
    assert str(server.requests[0].headers).count("sk-") == 1


def test_official_server_requires_provider_key(monkeypatch):
    assert resolve_server(OPENAI, Target("openai/m")).api_key == "sk-SECRET-OPENAI"
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(SemdiffError, match="Set OPENAI_API_KEY"):
        resolve_server(OPENAI, Target("openai/m"))


@pytest.mark.parametrize(
    "response",
    [build_text_step(ECHOED_SECRETS), RawResponse(401, {"error": {"message": ECHOED_SECRETS}})],
)
def test_echoed_keys_are_masked_in_files_and_output(run_replay, server, tmp_path, response):
    server.set_responses(response)
    flags = "--api-key-env", "OPENAI_API_KEY", "--header", "X-Api-Key: SECRET-header"
    result = run_replay(f"{server.url}/completions?key=SECRET-query", *flags, "--report", "r.html")
    stored_text = "".join(path.read_text() for path in tmp_path.glob("*.*"))
    output = result.stdout + result.stderr + stored_text
    assert "Wrong: [key], [key], [key]." in output
    assert "SECRET" not in output
