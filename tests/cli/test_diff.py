"""`semdiff diff`: exit codes, options and input files."""

import json
from pathlib import Path

import pytest

LATE, ON_TIME = "The train is late.", "The train is on time."


@pytest.mark.models
def test_exit_code_reflects_verdict(run_semdiff):
    unchanged = run_semdiff("diff", "--text", LATE, "The train is running behind schedule.")
    assert unchanged.returncode == 0
    assert unchanged.stdout.startswith("text: same meaning (layer nli")
    changed = run_semdiff("diff", "--text", LATE, ON_TIME)
    assert changed.returncode == 1
    assert f"  - {LATE}\n  + {ON_TIME}\n" in changed.stdout


def test_byte_order_mark_and_line_endings_are_ignored(run_semdiff, write_file):
    paths = write_file("a.md", "One.\nTwo."), write_file("b.txt", "\ufeffOne.\r\nTwo.\r\n")
    assert run_semdiff("diff", *paths, "--policy", "identical").returncode == 0


@pytest.mark.models
def test_yaml_is_compared_with_json_under_policies(run_semdiff, write_file):
    paths = (
        write_file("a.YAML", f"country: no\nday: 2028-05-01\nat: 1\nwhy: {LATE}\n"),
        write_file(
            "b.json", f'{{"country": "no", "day": "2028-05-01", "at": 2, "why": "{ON_TIME}"}}'
        ),
    )
    result = run_semdiff(
        "diff", *paths, "--policy", "$.at=free", "--policy", "$.why=covers", "--json"
    )
    report = json.loads(result.stdout)
    [item] = report["items"]
    [difference] = item["differences"]
    assert (result.returncode, report["ok"], item["status"]) == (1, False, "regressed")
    assert difference["path"] == "$.why"
    assert (difference["kind"], difference["layer"]) == ("contradicted", "nli")
    assert difference["score"] < difference["threshold"]


@pytest.mark.models
def test_options_are_passed_to_comparison(run_semdiff):
    flags = "--layers", "lexical,cosine", "--threshold", "0.25", "--format", "JSON"
    [item] = json.loads(run_semdiff("diff", "--text", LATE, ON_TIME, *flags).stdout)["items"]
    assert (item["decisions"][0]["layer"], item["decisions"][0]["threshold"]) == ("cosine", 0.25)
    flags = "--context", "What is the capital of Peru?"
    result = run_semdiff("diff", "--text", "Lima", "The capital of Peru is Lima.", *flags)
    assert result.returncode == 0


def test_report_is_written_to_file_and_text_to_stdout(run_semdiff):
    texts = "It is $1.", "It is $2.\x1b[31m"
    result = run_semdiff("diff", "--text", *texts, "--report", "out/r.json")
    assert json.loads(Path("out/r.json").read_bytes())["ok"] is False
    assert "$1 became $2" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("a.json", '{\n"a": 1,\n"b" 2}', [], "a.json:3: invalid JSON"),
        ("a.json", '{"a": 1, "a": 2}', [], '"a" is repeated'),
        ("a.json", "[" * 5000 + "]" * 5000, [], "200 deep"),
        ("a.yaml", "a: 1\na: 2", [], "a.yaml:2: invalid YAML"),
        ("a.yaml", "a: !!python/name:os.getcwd", [], "a.yaml:1: invalid YAML"),
        ("a.txt", "caf\u00e9".encode("utf-16"), [], "Save the file as UTF-8"),
        ("a.txt", "a", ["--policy", "alike"], "not one of identical"),
        ("a.txt", "a", ["--report", "a.txt"], "would be overwritten"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_input_prints_single_error(
    run_semdiff, write_file, get_error_message, name, content, flags, message
):
    write_file(name, content)
    assert message in get_error_message(run_semdiff("diff", name, name, *flags))


def test_literal_text_without_text_flag_suggests_flag(run_semdiff, get_error_message):
    assert "add --text" in get_error_message(run_semdiff("diff", LATE * 50, ON_TIME))
