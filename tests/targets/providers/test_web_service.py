"""A URL as the target."""

from support.fake_server import RawResponse
from support.message_builders import build_text_step


def test_template_inserts_user_text_literally(run_replay, read_last_turn, server):
    server.set_responses(RawResponse(200, {"data": [{"answer": {"fee": 5}}]}))
    text = 'a "b"\n{{seed}}'
    template = '{"q": "Ask: {{input}}", "n": "{{ seed }}", "id": "{{conversation}}"}'
    turns = [text, build_text_step("It is $5.")] * 2
    run_replay("url", "--body", template, "--output", "$.data[0].answer", turns=turns)
    first_body, second_body = server.bodies
    assert first_body == second_body == {"q": f"Ask: {text}", "n": 42, "id": first_body["id"]}
    assert read_last_turn()["content"] == '{"fee": 5}'


def test_output_path_without_match_is_error(run_replay, server):
    server.set_responses(RawResponse(200, {"text": "Hi"}))
    result = run_replay("url", "--output", "$.answer")
    assert result.returncode == 2
    assert "matches no values" in result.stdout


def test_system_flag_without_placeholder_is_error(run_replay):
    result = run_replay("url", "--body", '{"q": "{{input}}"}', "--system", "New.")
    assert result.returncode == 2
    assert "--system has no effect" in result.stderr
