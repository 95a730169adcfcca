"""The `recorded/PATH` target."""

from support.message_builders import build_text_step, build_transcript


def test_reply_requires_matching_history(run_replay, read_last_turn, write_messages):
    reply = build_text_step("It is $5.")
    turns = ["Fee?", reply, "Sure?", build_text_step("Yes.")]
    write_messages("recording/x.jsonl", build_transcript(turns))
    assert run_replay("recorded/recording").returncode == 0
    assert read_last_turn()["content"] == reply.text
    assert "has no answer" in run_replay("recorded/recording", turns=["Sure?", reply]).stdout
