"""The `openai/MODEL` target."""

from support.fake_server import RawResponse
from support.message_builders import build_chat_reply, build_text_step

REPLY = build_text_step("It is $5.")


def test_refusal_is_stored_as_content(run_replay, read_last_turn, server):
    completion = build_chat_reply(build_text_step(None))
    completion["choices"][0]["message"]["refusal"] = "I cannot help."
    server.set_responses(RawResponse(200, completion))
    run_replay("openai/m")
    turn = read_last_turn()
    assert (turn["content"], turn["finish_reason"]) == ("I cannot help.", "refusal")


def test_rejected_parameters_are_omitted_from_later_requests(run_replay, server):
    def simulate_reasoning_model(body):
        for name in ("max_tokens", "temperature"):
            if name in body:
                return RawResponse(400, {"error": {"message": "Unsupported.", "param": name}})
        return REPLY

    server.set_responses(simulate_reasoning_model)
    flags = "--max-tokens", "50", "--param", "reasoning_effort=low", "--param", "seed=null"
    result = run_replay("openai/m", *flags, turns=["Fee?", REPLY] * 2)
    assert (result.returncode, len(server.requests)) == (0, 4)
    assert "does not support temperature" in result.stderr
    parameters = {key: value for key, value in server.bodies[-1].items() if key != "messages"}
    assert parameters == {"model": "m", "max_completion_tokens": 50, "reasoning_effort": "low"}
