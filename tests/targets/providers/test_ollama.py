"""The `ollama/MODEL` target."""

from support.message_builders import build_text_step


def test_request_has_options_and_context_size_that_fits_prompt(run_replay, server, monkeypatch):
    reply = build_text_step("It is $5.")
    server.set_responses(reply)
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    turns = ["Fee?", reply, "word " * 6000, reply]
    flags = "--max-tokens", "9", "--param", "think=false"
    run_replay("ollama/m", *flags, turns=turns, with_base_url=False)
    short_body, long_body = server.bodies
    assert server.requests[0].path == "/api/chat"
    assert short_body["options"] == {"temperature": 0, "seed": 42, "num_predict": 9}
    assert long_body["options"]["num_ctx"] == 16384
    assert (long_body["truncate"], long_body["think"]) == (False, False)
