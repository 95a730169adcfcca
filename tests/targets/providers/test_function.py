"""The `python/MODULE:FUNCTION` target."""

import json
import sys

import pytest

from semdiff import assert_transcripts_equal
from support.message_builders import build_call_step, build_text_step, build_transcript

REPLY = build_text_step("It is $5.")
TOOL_CALL = build_call_step(("fee", {"plan": "a"}, "5"))
BOT_SOURCE = """
import asyncio, sqlite3, time
database, event_loops = sqlite3.connect(":memory:"), set()

def reply_sync(messages):
    print("noise")
    database.execute("select 1")
    if messages[-1]["role"] == "user":
        return {"tool_calls": [{"name": "fee", "args": {"plan": "a"}}]}
    return f"It is ${messages[-1]['content']}."

async def reply_async(messages, seed):
    event_loops.add(asyncio.get_running_loop())
    assert (len(event_loops), seed) == (1, 42)
    if messages[-1]["role"] == "user":
        return {"role": "assistant", "tool_calls": [{"name": "fee", "args": {"plan": "a"}}]}
    return "It is $5."

def raise_exit(messages):
    raise SystemExit("no key")

def hang_on_a(messages):
    if messages[0]["content"] == "a":
        time.sleep(600)
    return "Hi."
"""


@pytest.fixture(autouse=True)
def _bot_module(write_file):
    write_file("app/bot.py", BOT_SOURCE)
    yield
    for name in ("app", "app.bot", "bot"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "name", ["app.bot:reply_sync", "app.bot:reply_async", "app/bot.py:reply_sync"]
)
def test_sync_and_async_functions_are_supported(run_replay, name):
    result = run_replay(f"python/{name}", "--json", turns=["Fee?", TOOL_CALL, REPLY])
    assert json.loads(result.stdout)["ok"]
    assert_transcripts_equal("baseline.jsonl", "candidate.jsonl", fail_on="low")


def test_exception_is_reported_as_error(run_replay):
    result = run_replay("python/app.bot:raise_exit")
    assert result.returncode == 2
    assert "SystemExit('no key') at " in result.stdout


def test_hung_call_blocks_neither_other_scenarios_nor_exit(run_semdiff, write_messages):
    for name in "ab":
        write_messages(f"baseline/{name}.jsonl", build_transcript([name, REPLY]))
    flags = "--model", "python/app.bot:hang_on_a", "--timeout", "1"
    result = run_semdiff("replay", "baseline", "--out", "candidate", *flags)
    assert result.returncode == 2
    assert "timed out after 1 s\n" in result.stdout
    assert result.stdout.endswith("1 error, 1 replayed\n")


def test_system_flag_without_system_parameter_is_error(run_command, write_bot, write_messages):
    write_bot("def answer(text): return text")
    suite = write_messages("suite.jsonl", [{"id": "a", "input": "Hi"}])
    result = run_command(
        "run", suite, "--model=python/bot:answer", "--system=New.", "--out=run.jsonl"
    )
    assert result.returncode == 2
    assert "--system has no effect" in result.stdout
