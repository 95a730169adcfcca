"""Retries, timeouts and the handling of failed or incomplete replies, for all HTTP targets."""

import asyncio
import socket
import time
from pathlib import Path

import pytest

from semdiff import assert_transcripts_equal
from support.fake_server import HANG, SLOW_BODY, BrokenStream, FakeServer, RawResponse
from support.message_builders import build_anthropic_reply, build_text_step, build_transcript

REPLY = build_text_step("It is $5.")
API_MODELS = ["openai/m", "anthropic/m", "ollama/m"]


def build_error(status, message="No.", headers=(), **details):
    return RawResponse(status, {"error": {"message": message, **details}}, headers)


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize("model", [*API_MODELS, "url"])
class TestServerErrors:
    @pytest.mark.parametrize(
        "response", [build_error(429), build_error(500), RawResponse(529), BrokenStream(REPLY)]
    )
    def test_transient_error_is_retried(self, run_replay, read_last_turn, server, model, response):
        server.set_responses(response, response, REPLY)
        assert (run_replay(model).returncode, len(server.requests)) == (0, 3)
        assert read_last_turn()["content"] == REPLY.text

    @pytest.mark.parametrize(
        ("response", "attempt_count", "message"),
        [
            (build_error(500, "Oops."), 3, "HTTP 500: Oops. (3 attempts)"),
            (build_error(400, "Too long."), 1, "HTTP 400: Too long."),
            (build_error(429, code="insufficient_quota"), 1, "HTTP 429"),
            (build_error(429, headers={"Retry-After": "3600"}), 1, "a wait of 3600 s"),
            (RawResponse(200, "<html>Log in</html>"), 1, "not JSON (text/html)"),
        ],
    )
    def test_persistent_error_exits_with_2_and_writes_nothing(
        self, run_replay, server, model, response, attempt_count, message
    ):
        server.set_responses(response)
        result = run_replay(model)
        assert (result.returncode, len(server.requests)) == (2, attempt_count)
        assert message in result.stdout
        assert not Path("candidate.jsonl").exists()

    @pytest.mark.parametrize("response", [HANG, SLOW_BODY])
    def test_endless_response_times_out(self, run_replay, server, model, response):
        server.set_responses(response)
        result = run_replay(model, "--timeout", "0.2", "--retries", "1")
        assert result.returncode == 2
        assert "timed out after 0.2 s (2 attempts)" in result.stdout

    def test_redirect_is_not_followed(self, run_replay, server, model):
        with FakeServer() as redirect_server:
            location = f"{redirect_server.url}/completions"
            server.set_responses(RawResponse(307, headers={"Location": location}))
            assert "Redirects are not followed" in run_replay(model).stdout
            assert redirect_server.requests == []


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize("headers", [{"retry-after-ms": "300"}, {"Retry-After": "0.3"}])
def test_retry_after_header_sets_delay(run_replay, server, headers):
    request_times = []
    responses = iter([build_error(429, headers=headers), REPLY])

    def handle_request(_):
        request_times.append(time.monotonic())
        return next(responses)

    server.set_responses(handle_request)
    assert run_replay("ollama/m").returncode == 0
    assert request_times[1] - request_times[0] >= 0.3


def test_backoff_doubles_up_to_8_seconds_with_jitter(run_replay, server, monkeypatch):
    delays_seconds = []
    sleep = asyncio.sleep

    def record_delay(seconds):
        if seconds:
            delays_seconds.append(seconds)
        return sleep(0)

    monkeypatch.setattr(asyncio, "sleep", record_delay)
    server.set_responses(build_error(500))
    assert "(7 attempts)" in run_replay("ollama/m", "--retries", "6").stdout
    for delay, max_delay in zip(delays_seconds, [0.5, 1, 2, 4, 8, 8], strict=True):
        assert 0.75 * max_delay <= delay < max_delay


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize("model", API_MODELS)
def test_error_body_with_status_200_is_retried_and_reported(run_replay, server, model):
    server.set_responses(RawResponse(200, {"error": "overloaded"}))
    result = run_replay(model)
    assert result.returncode == 2
    assert '"overloaded" (3 attempts)' in result.stdout


@pytest.mark.usefixtures("no_backoff")
def test_connection_error_names_origin(run_replay):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}"
        assert f"the connection to {url} failed" in run_replay("openai/m", "--base-url", url).stdout


def test_fatal_error_fails_remaining_scenarios_without_requests(
    run_command, server, write_messages
):
    for index in range(5):
        write_messages(f"baseline/{index}.jsonl", build_transcript(["Fee?", REPLY]))
    server.set_responses(build_error(401))
    result = run_command("replay", "baseline", "--model", f"{server.url}/x", "--out", "candidate")
    assert (len(server.requests), result.stdout.splitlines()[-1]) == (1, "5 error")
    assert "--api-key-env" in result.stdout


@pytest.mark.parametrize("model", API_MODELS)
def test_empty_reply_is_recorded_and_replay_continues(run_replay, server, run_command, model):
    server.set_responses(build_text_step(None, "length"), REPLY)
    assert run_replay(model, turns=["Fee?", REPLY] * 2).returncode == 0
    assert "cut off" in run_command("diff", "baseline.jsonl", "candidate.jsonl").stdout
    if model == "anthropic/m":  # the API rejects a message without content
        assert all(message["content"] for message in server.bodies[1]["messages"])


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize("model", ["anthropic/m", "url"])
@pytest.mark.parametrize("stop_reason", ["pause_turn", "schema_enforcement_failed"])
def test_unfinished_reply_is_error(run_replay, server, model, stop_reason):
    body = build_anthropic_reply(REPLY) | {"stop_reason": stop_reason}
    server.set_responses(RawResponse(200, body))
    result = run_replay(model)
    assert result.returncode == 2
    assert stop_reason in result.stdout
    assert not Path("candidate.jsonl").exists()


def test_unfinished_reply_in_stored_file_never_passes(run_command, write_messages):
    finish_reasons = "stop", "pause_turn"
    run_paths = [
        write_messages(f"{reason}.jsonl", [{"id": "a", "output": "Done.", "finish_reason": reason}])
        for reason in finish_reasons
    ]
    assert run_command("compare", *run_paths).returncode == 2
    transcripts = [
        build_transcript([build_text_step("Done.", reason)]) for reason in finish_reasons
    ]
    with pytest.raises(AssertionError, match="the answer is unfinished"):
        assert_transcripts_equal(*transcripts)


def test_importing_semdiff_and_cli_does_not_import_tenacity(run_python):
    result = run_python("-c", "import sys, semdiff, semdiff.cli; print('tenacity' in sys.modules)")
    assert result.stdout == "False\n", result.stderr
