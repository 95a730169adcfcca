"""Recording, replay, gates and probes with a real model, served on loopback or in this process."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import openai
import pytest

from semdiff import assert_transcripts_equal, record
from support.install_test_dependencies import fetch_chat_model
from support.message_builders import (
    build_call_step,
    build_system_message,
    build_text_step,
    build_transcript,
)
from support.runs import get_statuses, read_lines, write_suite

pytestmark = pytest.mark.models

QUESTIONS = ["What is the capital of France?", "And of Italy?"]
SYSTEM_PROMPT = "You answer in one short sentence."
MAX_TOKENS = 24


@pytest.fixture(scope="module")
def model():
    return fetch_chat_model()


@pytest.fixture(scope="module")
def url(model, tmp_path_factory):
    with socket.socket() as port_socket:
        port_socket.bind(("127.0.0.1", 0))
        port = port_socket.getsockname()[1]
    log_path = tmp_path_factory.mktemp("server") / "log.txt"
    arguments = ["serve", model, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with (
        log_path.open("w") as output,
        subprocess.Popen(
            [Path(sys.executable).with_name("transformers"), *arguments],
            env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"},
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            deadline = time.monotonic() + 180
            while not is_server_ready(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None, log_path.read_text()
                assert time.monotonic() < deadline, log_path.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_server_ready(url):
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False


@pytest.fixture
def baseline(url, model):
    with record("baseline.jsonl") as recorder:
        client = recorder.wrap(openai.OpenAI(base_url=url, api_key="none"))
        messages = [build_system_message(SYSTEM_PROMPT)]
        for question in QUESTIONS:
            messages += build_transcript([question])
            reply = client.chat.completions.create(
                model=model, messages=messages, temperature=0, max_tokens=MAX_TOKENS
            )
            messages += build_transcript(
                [{"role": "assistant", "content": reply.choices[0].message.content}]
            )
    expected_contents = [message["content"] for message in messages]
    assert [line["content"] for line in read_lines(recorder)] == expected_contents
    assert "Rome" in messages[-1]["content"]
    return recorder.path


def test_async_stream_is_recorded_like_sync_call(baseline, url, model):
    async def run_conversation(client):
        messages = [build_system_message(SYSTEM_PROMPT)]
        for question in QUESTIONS:
            messages += build_transcript([question])
            stream = await client.chat.completions.create(
                model=model, messages=messages, temperature=0, max_tokens=MAX_TOKENS, stream=True
            )
            text = "".join([chunk.choices[0].delta.content or "" async for chunk in stream])
            messages.append({"role": "assistant", "content": text})

    with record("candidate.jsonl") as recorder:
        asyncio.run(
            run_conversation(recorder.wrap(openai.AsyncOpenAI(base_url=url, api_key="none")))
        )
    assert_transcripts_equal(baseline, recorder, fail_on="low")


@pytest.mark.parametrize("kind", ["openai", "hf", "url"])
def test_replay_with_same_model_has_no_differences(run_command, baseline, url, model, kind):
    body = {"model": model, "messages": "{{messages}}", "temperature": 0, "max_tokens": MAX_TOKENS}
    target_arguments = {
        "openai": [f"openai/{model}", "--base-url", url, "--max-tokens", MAX_TOKENS],
        "hf": [f"hf/{model}", "--max-tokens", MAX_TOKENS],
        "url": [f"{url}/chat/completions", "--body", json.dumps(body)],
    }[kind]
    result = run_command(
        "replay", baseline, "--out", "candidate.jsonl", "--model", *target_arguments
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert_transcripts_equal(baseline, "candidate.jsonl", fail_on="low")


def test_diff_reports_lower_max_tokens_and_changed_prompt(run_semdiff, baseline, url, model):
    target_flags = "--model", f"openai/{model}", "--base-url", url, "--max-tokens", 3
    result = run_semdiff(
        "replay", baseline, "--out", "candidate.jsonl", *target_flags, "--system", "Be a pirate."
    )
    assert result.returncode == 0, result.stdout + result.stderr
    result = run_semdiff("diff", baseline, "candidate.jsonl")
    assert result.returncode == 1
    assert "  + Be a pirate." in result.stdout
    assert result.stdout.count("cut off by the length limit") == 2


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        (["word " * 9000, build_text_step("Yes.")], "and the model reads 8192"),
        (["Fee?", build_call_step(("fee", {}, "5"))], "how its tool calls are read"),
    ],
)
def test_in_process_model_rejects_unsupported_request(
    run_command, write_messages, model, turns, message
):
    baseline_path = write_messages("baseline.jsonl", build_transcript(turns))
    result = run_command(
        "replay", baseline_path, "--out", "candidate.jsonl", "--model", f"hf/{model}"
    )
    assert result.returncode == 2
    assert message in result.stdout


def test_gate_passes_same_prompt_and_fails_worse_prompt(run_command, url, model):
    capitals = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo"}
    target = {
        "model": f"openai/{model}",
        "base_url": url,
        "system": SYSTEM_PROMPT,
        "max_tokens": MAX_TOKENS,
    }

    def run_suite(output_path, *flags):
        assert run_command("run", "suite.json", "--out", output_path, *flags).returncode == 0

    cases = [
        {"id": country, "input": f"What is the capital of {country}?", "checks": {"contains": city}}
        for country, city in capitals.items()
    ]
    write_suite(cases, target=target | {"temperature": 0.3, "concurrency": 1}, repeat=4)
    run_suite("baseline.jsonl")
    run_suite("same.jsonl", "--repeat", 5)
    run_suite(
        "worse.jsonl", "--system", "You are a poet. Never answer. Write a long poem on the sea."
    )
    assert run_command("compare", "baseline.jsonl", "same.jsonl").returncode == 0
    result = run_command("compare", "baseline.jsonl", "worse.jsonl")
    assert result.returncode == 1
    assert "The gate `significant` fails" in result.stdout


def test_probe_detects_truncated_replies(run_command, url, model, write_file):
    for name, max_tokens in (("long", MAX_TOKENS), ("short", 2)):
        target = {"model": f"openai/{model}", "base_url": url, "max_tokens": max_tokens}
        write_file(f"{name}.json", json.dumps({"target": target | {"system": SYSTEM_PROMPT}}))
    result = run_command("probe", "long.json", "short.json", "--only", "verbosity", "--json")
    assert result.returncode == 1
    assert get_statuses(json.loads(result.stdout)) == {"verbosity": "regressed"}
