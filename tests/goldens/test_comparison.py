"""The comparison of a reply with its golden, and the conditions for writing one."""

import traceback

import pytest

from semdiff import SemanticMismatch


def test_policy_precedence_is_call_then_golden_then_settings(
    record_reply, compare_reply, write_file
):
    write_file("pyproject.toml", '[tool.semdiff]\npolicy = {"$.a" = "present"}')
    assert "policy" not in record_reply({"a": 1, "b": 1})
    assert compare_reply({"a": 2, "b": 1}).status == "passed"
    record_reply({"a": 1, "b": 1}, policy={"$.b": "present"})
    assert compare_reply({"a": 1, "b": 2}).status == "passed"
    assert compare_reply({"a": 2, "b": 1}).status == "pending"
    assert compare_reply({"a": 1, "b": 2}, policy={}).status == "pending"


@pytest.mark.parametrize(
    ("reply", "policy", "message"),
    [
        ({"why": "x"}, {"$.wy": "covers"}, "matches nothing"),
        ("", "consistent", "fail against itself"),
    ],
)
def test_golden_that_cannot_pass_is_not_written(golden_path, compare_reply, reply, policy, message):
    outcome = compare_reply(reply, policy=policy, allow_record=True)
    assert outcome.status == "failed"
    assert not golden_path.exists()
    assert message in "".join(traceback.format_exception_only(outcome.error))


def test_alternative_answer_passes(golden_path, compare_reply, write_file):
    write_file(golden_path, "semdiff: 1\nexpected: The shop is shut.\nalso: [The shop is open.]")
    assert compare_reply("The shop is open.").status == "passed"


def test_mismatch_reports_closest_answer(golden_path, compare_reply, write_file):
    content = "semdiff: 1\npolicy: {$.c: present}\nexpected: Sorry\nalso: [{a: 1, b: 2, c: 3}]"
    write_file(golden_path, content)
    error = compare_reply({"a": 1, "b": 5}).error
    assert isinstance(error, SemanticMismatch)
    assert [difference.path for difference in error.verdict.differences] == ["$.b", "$.c"]


def test_update_preserves_comments_and_policy_and_replaces_all_answers(
    golden_path, compare_reply, write_file
):
    content = (
        "# why\nsemdiff: 1\npolicy: {$.at: free}\nexpected:\n  fee: 5  # by law\nalso:\n- fee: 6\n"
    )
    original_bytes = write_file(golden_path, "\ufeff" + content.replace("\n", "\r\n")).read_bytes()
    assert compare_reply({"fee": 6, "at": 1}, allow_update=True).status == "passed"
    assert golden_path.read_bytes() == original_bytes
    assert compare_reply({"fee": 7, "at": 1}, allow_update=True).status == "written"
    assert golden_path.read_text() == (
        "# why\nsemdiff: 1\npolicy:\n  $.at: free\nexpected:\n  fee: 7  # by law\nalso: []\n"
    )


def test_mismatch_is_reported_if_pending_change_cannot_be_saved(
    record_reply, compare_reply, write_file
):
    record_reply(1)
    write_file(".semdiff", "a file instead of a directory")
    error = compare_reply(2).error
    assert isinstance(error, SemanticMismatch)
    assert "cannot be reviewed" in error.__notes__[0]
