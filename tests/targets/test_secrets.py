"""A target's secrets are masked in runs and reports, even if its server echoes the request."""

import json
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from support.fake_server import RawResponse
from support.runs import read_attempts, write_suite


@pytest.fixture
def run_target(run_command):
    """Return the exit code, and everything that the command printed or stored."""

    def run_suite(model, *flags):
        suite = write_suite([{"id": "a", "input": "Hi"}])
        output_flags = "--out=run.jsonl", "--report=run.html"
        result = run_command("run", suite, "--model", model, "--retries=0", *output_flags, *flags)
        stored_text = "".join(path.read_text() for path in Path().glob("run.*"))
        return result.returncode, result.stdout + result.stderr + stored_text

    return run_suite


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        ("{url}/chat?key=SECRET%2Bone%2Ftwo%3D", []),
        ("{url}/chat?code=SECRET+one/two==", []),
        ("{url}/chat?v=1&k=SECRET-unnamed", []),
        ("{url}/chat?key=SECRET1", []),
        ("{url}/hooks/SECRET-0123456789abcdef/chat", []),
        ("{url}/chat", ["--body", '{"q": "{{input}}", "auth": {"apiKey": "SECRET/body"}}']),
        ("{url}/chat", ["--body", '{"q": "{{input}}", "credentials": {"id": "SECRET/body"}}']),
        ("ollama/m", ["--base-url", "{url}", "--param", "api_key=SECRET+param"]),
    ],
)
def test_secrets_in_echoed_request_are_masked(run_target, server, model, flags):
    def echo_request(body):
        request = f"Rejected {server.requests[-1].path} {body}"
        escaped = json.dumps(request).replace("/", "\\/")
        return RawResponse(400, " ".join([request, unquote(request), quote(request), escaped]))

    server.set_responses(echo_request)
    exit_code, output = run_target(*(text.replace("{url}", server.url) for text in (model, *flags)))
    assert (exit_code, "[key]" in output, "Rejected" in output) == (2, True, True)
    assert "SECRET" not in output


def test_url_password_is_masked_in_basic_auth_header(run_target, server):
    server.set_responses(
        lambda _: RawResponse(400, f"Rejected {server.requests[-1].headers['Authorization']}")
    )
    _, output = run_target(server.url.replace("//", "//user:SECRET@") + "/chat")
    assert "Rejected Basic [key]" in output


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:port/chat?code=SECRET",
        "http:/127.0.0.1/chat/SECRET",
        "htp://127.0.0.1/chat?k=SECRET",
        "127.0.0.1:1/chat?key=SECRET",
        "user:SECRET@127.0.0.1/chat",
        "http://[127.0.0.1/chat?key=SECRET",
        "http://127.0.0.256/chat?key=SECRET",
        "http://127.0.0.1/chat?key=SECRET\n",
    ],
)
@pytest.mark.parametrize("is_base_url", [False, True])
def test_malformed_url_is_not_printed(run_target, url, is_base_url):
    exit_code, output = run_target(*(["ollama/m", "--base-url", url] if is_base_url else [url]))
    assert (exit_code, "SECRET" in output, "Traceback" in output) == (2, False, False)


def test_reply_masks_only_certain_secrets(run_target, server):
    server.set_responses(RawResponse(200, '"By Jane Austen, with SECRET-key"'))
    body = '{"q": "{{input}}", "author": "Jane Austen", "api_key": "SECRET-key"}'
    run_target(f"{server.url}/chat", "--body", body)
    assert read_attempts("run.jsonl")[0]["output"] == "By Jane Austen, with [key]"


def test_control_characters_in_error_are_escaped_in_report(run_command, write_messages):
    run = write_messages("run.jsonl", [{"id": "a", "error": "x\r\nThe gate passes.\t\x1b[2J"}])
    assert r"x\r\nThe gate passes.\t\x1b[2J" in run_command("compare", run, run).stdout
