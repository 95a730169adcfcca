"""`semdiff run`: the requests to each kind of target, and the attempts that they produce."""

import json
import shutil
import threading
from pathlib import Path

import pytest

from support.fake_server import RawResponse
from support.message_builders import build_call_step, build_chat_reply, build_text_step
from support.runs import get_statuses, read_attempts, read_lines, write_suite

CASES = [{"id": name, "input": f"Say {name}.", "checks": {"contains": name}} for name in "abc"]


@pytest.fixture
def target(server):
    server.set_responses(build_text_step("Say a. Say b."))
    return {"model": "openai/small", "base_url": server.url, "system": "Obey."}


def test_run_stores_header_and_attempt_fields(run_suite, server, target):
    server.set_responses(
        RawResponse(200, build_chat_reply(build_text_step("a")) | {"system_fingerprint": "fp_1"})
    )
    write_suite(CASES[:2], target=target | {"temperature": 0.7})
    result = run_suite("--label", "first", "--json")
    assert result.stderr.startswith("semdiff: 2 target calls and 0 judge calls\n")
    assert result.returncode == 0
    assert get_statuses(json.loads(result.stdout)) == {"b": "failed", "a": "passed"}
    header, first_attempt, second_attempt = read_lines("run.jsonl")
    assert (header["semdiff"], header["label"], second_attempt["passed"]) == (1, "first", False)
    expected = {"id": "a", "passed": True, "output": "a", "tool_calls": [], "model": "served"}
    expected |= {"system_fingerprint": "fp_1", "finish_reason": "stop"}
    assert {key: first_attempt[key] for key in expected} == expected
    assert {(body["temperature"], body["seed"]) for body in server.bodies} == {(0, 42)}
    assert server.bodies[0]["messages"][0] == {"role": "system", "content": "Obey."}


@pytest.mark.parametrize("temperature", [None, 0.7])
def test_repeated_attempts_use_suite_temperature_and_distinct_seeds(
    run_suite, server, target, temperature
):
    write_suite(CASES, target=target, repeat=2, temperature=temperature)
    assert run_suite("--repeat", 4).returncode == 0
    assert {body.get("temperature") for body in server.bodies} == {temperature}
    assert len({body["seed"] for body in server.bodies}) == len(read_attempts("run.jsonl")) == 12


def test_requests_are_concurrent(run_suite, server, target):
    barrier = threading.Barrier(3, timeout=20)
    server.set_responses(lambda _: build_text_step(str(barrier.wait())))
    write_suite(CASES, target=target | {"retries": 0})
    assert run_suite().returncode == 0


def test_python_http_and_recorded_targets_receive_input(
    run_suite, write_bot, server, write_messages, monkeypatch
):
    write_bot("def answer(data, system=None): return {'data': data, 'system': system}")
    messages = [{"role": "user", "content": "Hi"}]
    cases = [{"id": 1, "input": {"n": 1}}, {"id": 2, "messages": messages}]
    write_suite(cases, target={"python": "bot:answer", "system": "Obey."})
    assert run_suite().returncode == 0
    assert [json.loads(attempt["output"]) for attempt in read_attempts("run.jsonl")] == [
        {"data": {"n": 1}, "system": "Obey."},
        {"data": [{"role": "system", "content": "Obey."}, *messages], "system": None},
    ]

    server.set_responses(RawResponse(200, {"answer": "Hello"}))
    monkeypatch.setenv("TOKEN", "hush-hush-hush")
    http_target = {"http": f"{server.url}/?key=quiet-quiet", "body": {"q": "{{input}}"}}
    http_target |= {"output": "$.answer", "headers": {"X-Key": "${TOKEN}"}, "concurrency": 1}
    write_suite(cases, target=http_target)
    assert run_suite("--overwrite").returncode == 0
    assert server.bodies == [{"q": {"n": 1}}, {"q": "Hi"}]
    assert server.requests[0].headers["X-Key"] == "hush-hush-hush"
    assert not any(secret in Path("run.jsonl").read_text() for secret in ("hush", "quiet"))

    shutil.move("run.jsonl", "earlier.jsonl")
    suite_path = write_messages(
        "prompts.jsonl", [{"ID": 2, "messages": messages, "category": "greeting"}]
    )
    model_flags = "--model", "recorded/earlier.jsonl"
    assert "names no target" in run_suite(suite=suite_path).stderr
    assert run_suite(*model_flags, suite=suite_path).returncode == 0
    [attempt] = read_attempts("run.jsonl")
    assert (attempt["output"], attempt["passed"]) == ("Hello", None)
    result = run_suite(*model_flags, "--repeat=2", "--overwrite", suite=suite_path)
    assert result.returncode == 2
    assert "no output for attempt 2" in result.stdout


def test_suite_api_key_is_sent_only_to_suite_origin(run_suite, server, target, monkeypatch):
    monkeypatch.setenv("SUITE_KEY", "hush-hush-hush")
    target |= {"api_key_env": "SUITE_KEY"}
    write_suite(CASES[:1], target=target)
    assert run_suite("--model", "openai/large").returncode == 0
    write_suite(CASES[:1], target=target | {"base_url": "http://127.0.0.1:1"})
    assert run_suite("--base-url", server.url, "--overwrite").returncode == 0
    assert [
        (request.body["model"], request.headers["Authorization"]) for request in server.requests
    ] == [("large", "Bearer hush-hush-hush"), ("small", None)]


def test_consecutive_errors_stop_run_early(run_suite, write_bot):
    write_bot("def answer(text): raise OSError('down')")
    write_suite(CASES, repeat=100)
    result = run_suite()
    assert result.returncode == 2
    assert "stopped early" in result.stdout
    assert len(read_attempts("run.jsonl")) < 40


def test_tools_are_sent_and_truncated_reply_fails(run_suite, server, target):
    server.set_responses(
        build_call_step(("find", {"id": 7}, None)),
        build_text_step("a", "length"),
        build_text_step("a", "length"),
    )
    cases = [
        CASES[0] | {"checks": {"calls": {"name": "find", "args": {"id": 7}}}},
        CASES[0] | {"id": "b"},
        {"id": "c", "input": "Hi"},
    ]
    write_suite(cases, target=target | {"tools": [{"name": "find"}], "concurrency": 1})
    run_suite()
    assert server.bodies[0]["tools"][0]["function"]["name"] == "find"
    assert [attempt["passed"] for attempt in read_attempts("run.jsonl")] == [True, False, False]


def test_progress_without_terminal_prints_complete_lines(run_suite, write_bot, monkeypatch):
    monkeypatch.setattr("semdiff.progress._SILENT_SECONDS", 0.01)
    monkeypatch.setattr("semdiff.progress._SECONDS_BETWEEN_LOG_LINES", 0.01)
    write_bot("import time\ndef answer(text): time.sleep(0.05); return text")
    write_suite(CASES)
    _, *progress_lines = run_suite("--concurrency", 1).stderr.split("\n")
    assert [line.partition(",")[0] for line in progress_lines] == [
        *(f"semdiff: {count} of 3 attempts done" for count in (1, 2, 3)),
        "",
    ]


def test_python_target_may_have_type_checking_only_annotation(run_suite, write_bot):
    write_bot("""
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from shop import Question
        def answer(text: Question, seed: int | None = None) -> str:
            return f"seed {seed}"
    """)
    write_suite([{"id": 1, "input": "Hi"}])
    assert run_suite().returncode == 0
    assert read_attempts("run.jsonl")[0]["output"] == "seed 42"
