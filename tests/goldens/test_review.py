"""`semdiff review`: exit code, report and files."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

EXPECTED = "Delivery takes 3 days."
ACTUAL = "Delivery takes 5 days."


@pytest.fixture
def failed_project(project):
    """A project with one pending change, of `test_ship`."""
    project.record_goldens(ship=EXPECTED)
    project.write_replies(ship=ACTUAL)
    project.run_pytest().assert_outcomes(failed=1)
    return project


def run_review_in_terminal(input_text):
    """Run `semdiff review` in a pseudo-terminal, and return its exit code and output."""
    parent_fd, child_fd = pty.openpty()
    command = [sys.executable, "-m", "semdiff", "review"]
    environment = os.environ | {"NO_COLOR": ""}
    with subprocess.Popen(command, stdin=child_fd, stdout=child_fd, env=environment) as process:
        os.close(child_fd)
        os.write(parent_fd, input_text.encode())
        output = b""
        with pytest.raises(OSError):  # noqa: PT011, PT012 - a closed pseudo-terminal raises EIO
            while True:
                output += os.read(parent_fd, 4096)
    os.close(parent_fd)
    return process.returncode, output.decode()


def test_review_without_terminal_or_flag_is_read_only(failed_project, run_semdiff):
    original_files = failed_project.read_golden_files()
    result = run_semdiff("review")
    assert result.returncode == 1
    assert "[1/1] test_bot.py::test_ship\n" in result.stdout
    assert (
        "  - Delivery takes [-3-] days.\n  + Delivery takes {+5+} days.\n  layer" in result.stdout
    )
    [item] = json.loads(run_semdiff("review", "--json").stdout)["items"]
    assert (item["status"], item["differences"][0]["actual"]) == ("regressed", ACTUAL)
    assert run_semdiff("review", "--accept", "--reject").returncode == 2
    assert failed_project.read_golden_files() == original_files
    assert len(failed_project.list_pending_files()) == 1
    assert failed_project.read_reviewed_pairs() == []


@pytest.mark.parametrize(
    ("flag", "answers", "labels"),
    [
        ("--accept", [ACTUAL], []),
        ("--keep-both", [EXPECTED, ACTUAL], []),
        ("--same", [EXPECTED, ACTUAL], ["same"]),
        ("--reject", [EXPECTED], ["different"]),
    ],
)
def test_choice_flag_updates_golden_and_pairs(failed_project, run_command, flag, answers, labels):
    assert run_command("review", flag).returncode == 0
    document = failed_project.read_golden("ship")
    assert [document["expected"], *document["also"]] == answers
    pairs = [
        (pair["expected"], pair["actual"], pair["label"])
        for pair in failed_project.read_reviewed_pairs()
    ]
    assert pairs == [(EXPECTED, ACTUAL, label) for label in labels]
    assert run_command("review").stdout == "No changes are pending.\n"


def test_terminal_prompts_for_each_change(project):
    keys = "abcdefg"
    project.record_goldens(**dict.fromkeys(keys, EXPECTED))
    replies = {key: ACTUAL.replace("5", str(days)) for days, key in enumerate(keys, 4)}
    project.write_replies(**replies)
    project.run_pytest()
    exit_code, output = run_review_in_terminal("what?\nA\nb\nsame\nr\n\nq\n")
    assert exit_code == 1
    assert len(project.list_pending_files()) == 3
    assert "takes \x1b[7m4\x1b[27m days" in output
    assert "1 accepted, 1 kept both, 1 same meaning, 1 rejected, 3 left." in output
    assert [len(project.read_golden(key)["also"]) for key in "abcd"] == [0, 1, 1, 0]
    assert [pair["label"] for pair in project.read_reviewed_pairs()] == ["same", "different"]


def test_selector_does_not_match_name_prefix(project, run_command):
    project.record_goldens(fee=1, fee_late=1)
    project.write_replies(fee=2, fee_late=2)
    project.run_pytest()
    assert run_command("review", "test_fe", "--accept").returncode == 2
    assert run_command("review", "test_fee", "--accept").returncode == 0
    assert [project.read_golden(key)["expected"] for key in ("fee", "fee_late")] == [2, 1]


@pytest.mark.parametrize("modification", ["edit golden", "delete golden", "edit redact"])
def test_stale_change_can_only_be_rejected(failed_project, run_command, modification):
    path = failed_project.get_golden_path("ship")
    if modification == "edit golden":
        path.write_text("semdiff: 1\nexpected: Delivery is free.\n")
    elif modification == "delete golden":
        path.unlink()
    else:
        failed_project.write_settings("redact = ['Delivery']")
    original_files = failed_project.read_golden_files()
    result = run_command("review", "--same")
    assert result.returncode == 1
    assert "Not applied" in result.stdout
    assert ACTUAL not in result.stdout
    assert run_command("review", "--reject").returncode == 0
    assert failed_project.read_golden_files() == original_files
    assert failed_project.list_pending_files() == []
    assert failed_project.read_reviewed_pairs() == []


def test_artifact_is_applied_to_another_checkout(
    failed_project, run_semdiff, tmp_path, monkeypatch
):
    shutil.copytree(failed_project.path / ".semdiff", tmp_path / "download/job-1")
    original_path = failed_project.get_golden_path("ship")
    cloned_path = tmp_path / "clone" / original_path.relative_to(failed_project.path)
    cloned_path.parent.mkdir(parents=True)
    cloned_path.write_bytes(original_path.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.chdir(tmp_path / "clone")
    assert run_semdiff("review", "--from", ".").returncode == 2
    assert run_semdiff("review", "--from", "../download", "--accept").returncode == 0
    assert ACTUAL in cloned_path.read_text()
    assert failed_project.read_golden("ship")["expected"] == EXPECTED
    assert "already contains" in run_semdiff("review", "--from", "../download").stdout


def test_only_text_fields_are_labelled_and_latest_label_replaces_earlier(project, run_command):
    options = "policy={'$.why': 'equivalent', '$.more': 'covers'}, context='When?'"
    project.record_goldens(options, ship={"why": EXPECTED, "more": "It costs $1.", "code": "a"})
    project.write_replies(ship={"why": ACTUAL, "more": "It costs $2.", "code": "b"})
    for flag in ("--reject", "--reject", "--same"):
        project.run_pytest()
        run_command("review", flag)
    pairs = [
        (pair["actual"], pair["context"], pair["label"]) for pair in project.read_reviewed_pairs()
    ]
    assert pairs == [("It costs $2.", "When?", "different"), (ACTUAL, "When?", "same")]


@pytest.mark.models
def test_calibrate_reads_reviewed_pair_and_keeps_nli_threshold_high(project, run_semdiff):
    project.record_goldens(basket="I have added the item to your basket.")
    project.write_replies(basket="The item is now in your basket, ready for checkout.")
    project.run_pytest().assert_outcomes(failed=1)
    run_semdiff("review", "--same")
    assert run_semdiff("calibrate").stdout.startswith("english: 1 of your pairs")
    profile = json.loads((project.path / "semdiff-profile.json").read_bytes())
    assert profile["english"]["cuts"]["nli"]["last"] > 0.7


def test_control_characters_in_reply_are_escaped(project, run_semdiff):
    project.record_goldens("policy='identical'", ship="Fine.")
    project.write_replies(ship="\x1b[2J\x9b Fine.\u202e")
    project.run_pytest()
    assert not {"\x1b", "\x9b", "\u202e"} & set(run_semdiff("review").stdout)
