"""The requests, output and tool results of `semdiff replay` for one scenario."""

import json

import pytest

from semdiff import assert_transcripts_equal
from support.message_builders import (
    MESSAGE_BUILDERS,
    build_call_step,
    build_chat_messages,
    build_system_message,
    build_text_step,
    build_transcript,
)

FEE_CALL = ("fee", {"plan": "a"}, "5")
UNRECORDED_CALL = ("fee", {"plan": "b"}, None)
FEE_STEP = build_call_step(FEE_CALL)
UNRECORDED_STEP = build_call_step(UNRECORDED_CALL)
ANSWER = build_text_step("It is $5.")
CONFIRMATION = build_text_step("Yes.")
BASELINE = [
    build_system_message("Be brief."),
    "Fee?",
    FEE_STEP,
    ANSWER,
    "Sure?",
    CONFIRMATION,
    "Bye.",
]
BASELINE_STEPS = [FEE_STEP, ANSWER, CONFIRMATION]
PATHS = "baseline.jsonl", "candidate.jsonl"


@pytest.fixture
def run_replay(run_command, server, write_messages):
    """Return a function that writes `turns` to baseline.jsonl and replays to candidate.jsonl."""

    def run_replay(turns, *flags, model="openai/m", builder=build_chat_messages):
        baseline_path, candidate_path = PATHS
        write_messages(baseline_path, build_transcript(turns, builder))
        target_flags = "--model", model, "--base-url", server.url
        return run_command(
            "replay", baseline_path, *target_flags, "--out", candidate_path, "--json", *flags
        )

    return run_replay


def parse_differences(process):
    return json.loads(process.stdout)["items"][0]["differences"]


def list_contents(request_body):
    return [message["content"] for message in request_body["messages"]]


def list_last_contents(server):
    """Return the content of the last message of each request."""
    return [list_contents(body)[-1] for body in server.bodies]


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "ollama/m"])
@pytest.mark.parametrize("builder", MESSAGE_BUILDERS)
def test_every_message_format_replays_on_every_provider(run_replay, server, builder, model):
    server.set_responses(*BASELINE_STEPS)
    process = run_replay(BASELINE, model=model, builder=builder)
    assert (process.returncode, len(server.requests)) == (0, 3)
    assert "semdiff diff baseline.jsonl candidate.jsonl" in process.stderr
    assert "Bye." not in json.dumps(server.bodies)
    assert_transcripts_equal(*PATHS, fail_on="low")


def test_history_contains_replies_of_target(run_replay, server):
    server.set_responses(FEE_STEP, build_text_step("Five."), build_text_step("Quite."))
    run_replay(BASELINE)
    assert {body["seed"] for body in server.bodies} == {42}
    body = server.bodies[-1]
    assert body["temperature"] == 0
    assert list_contents(body) == ["Be brief.", "Fee?", None, "5", "Five.", "Sure?"]
    assert body["messages"][3]["tool_call_id"] == body["messages"][2]["tool_calls"][0]["id"]


def test_system_and_tools_flags_override_baseline(run_replay, server, write_file, run_command):
    server.set_responses(*BASELINE_STEPS)
    schema = {"type": "object", "properties": {}}
    write_file("tools.yaml", f"- {{name: fee, description: Looks it up., input_schema: {schema}}}")
    write_file("prompt.txt", "\ufeffBe kind.\r\n")
    run_replay(BASELINE, "--system", "prompt.txt", "--tools", "tools.yaml")
    body = server.bodies[-1]
    prompts = [message["content"] for message in body["messages"] if message["role"] == "system"]
    assert prompts == ["Be kind."]
    function = {"name": "fee", "description": "Looks it up.", "parameters": schema}
    assert body["tools"] == [{"type": "function", "function": function}]
    process = run_command("diff", *PATHS)
    assert process.returncode == 0
    assert "  + Be kind." in process.stdout
    assert "Cannot read promt.txt" in run_replay(BASELINE, "--system", "promt.txt").stderr


def test_missing_tool_definitions_are_inferred_from_calls(run_replay, server):
    server.set_responses(*BASELINE_STEPS)
    assert "--tools" in run_replay(BASELINE).stderr
    parameters = {"type": "object", "properties": {"plan": {"type": "string"}}}
    assert server.bodies[0]["tools"][0]["function"] == {"name": "fee", "parameters": parameters}


def test_prefilled_turns_and_request_config_are_resent(run_replay, server):
    config = {"tools": [{"name": "fee"}], "response_format": {"type": "json_object"}}
    turns = [
        build_system_message("Day 1."),
        {"role": "assistant", "content": "Welcome."},
        "Example?",
        {"role": "assistant", "content": "So.", "given": True},
        "Fee?",
        {"role": "assistant", "content": "5"} | config,
        build_system_message("Day 2.") | {"replaces_prompt": True},
        "Sure?",
        build_system_message("Sources."),
        CONFIRMATION,
    ]
    server.set_responses(build_text_step("5"), CONFIRMATION)
    run_replay(turns)
    assert [list_contents(body) for body in server.bodies] == [
        ["Day 1.", "Welcome.", "Example?", "So.", "Fee?"],
        ["Day 2.", "Welcome.", "Example?", "So.", "Fee?", "5", "Sure?", "Sources."],
    ]
    assert server.bodies[1]["response_format"] == config["response_format"]
    assert_transcripts_equal(*PATHS, fail_on="low")


@pytest.mark.parametrize(
    "step",
    [
        UNRECORDED_STEP,
        build_call_step(("wipe", {}, None)),
        build_call_step(FEE_CALL, UNRECORDED_CALL),
        build_call_step(("fee", "{", None)),
    ],
)
def test_unresolved_call_stops_replay_with_one_difference(run_replay, server, run_command, step):
    server.set_responses(step)
    for process in (run_replay(BASELINE), run_command("diff", *PATHS, "--json")):
        [difference] = parse_differences(process)
        assert (process.returncode, difference["severity"]) == (1, "high")
        assert difference["actual"] == step.calls[-1][1]
    assert len(server.requests) == 1


def test_stub_supplies_result_of_unrecorded_call(run_replay, server):
    server.set_responses(UNRECORDED_STEP, *BASELINE_STEPS)
    assert run_replay(BASELINE, "--stub", 'fee={"a=b": 9}').returncode == 0
    assert list_last_contents(server) == ["Fee?", '{"a=b": 9}', "5", "Sure?"]


def test_stub_loop_stops_at_step_limit(run_replay, server):
    server.set_responses(UNRECORDED_STEP)
    [difference] = parse_differences(run_replay(BASELINE, "--stub", "fee=9"))
    assert "still calling tools" in difference["reason"]
    assert len(server.requests) == 12


def test_repeated_call_receives_results_in_recorded_order(run_replay, server):
    polls = [build_call_step(("poll", {}, state)) for state in ("queued", "running", "done")]
    server.set_responses(polls[0], polls[0], ANSWER, polls[0], polls[0], ANSWER)
    run_replay(["Go.", *polls[:2], ANSWER, "Now?", polls[2], ANSWER])
    assert list_last_contents(server) == ["Go.", "queued", "running", "Now?", "done", "done"]


@pytest.mark.models
def test_policy_matches_reworded_call_with_recorded_result(run_replay, server):
    def build_search_step(query):
        return build_call_step(("search", {"q": query}, "found"))

    turns = ["Help.", build_search_step("The lid is cracked."), ANSWER]
    flags = "--policy", "$.tools.search.q=equivalent"
    server.set_responses(
        build_search_step("The lid has a crack."), ANSWER, build_search_step("The lid is fine.")
    )
    assert run_replay(turns, *flags).returncode == 0
    assert run_replay(turns, *flags, "--overwrite").returncode == 1


@pytest.mark.parametrize("result", ["5", None])
def test_replay_stops_at_last_call_of_baseline(run_replay, server, result):
    server.set_responses(FEE_STEP, ANSWER)
    assert run_replay(["Fee?", build_call_step((*FEE_CALL[:2], result))]).returncode == 0
    assert len(server.requests) == 1
    assert_transcripts_equal(*PATHS, fail_on="low")


def test_call_without_result_is_not_sent_to_target(run_replay, server, run_command):
    server.set_responses(UNRECORDED_STEP)
    run_replay(["Fee?", build_call_step(UNRECORDED_CALL, ("log", {}, None))])
    assert len(server.requests) == 1
    assert "log was dropped" in run_command("diff", *PATHS).stdout
