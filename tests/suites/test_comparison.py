"""`semdiff compare`: pairing cases, their statuses, configuration changes and redaction."""

import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from support.runs import get_statuses, write_run, write_suite


@pytest.fixture
def compare_suites(run_command, write_bot):
    """Run and compare two (target source, suite fields) pairs. Return exit code and statuses."""

    def compare_suites(baseline, candidate, *flags):
        for name, (source, suite_fields) in (("baseline", baseline), ("candidate", candidate)):
            write_bot(source)
            suite_path = write_suite(**suite_fields)
            result = run_command("run", suite_path, "--out", f"{name}.jsonl", "--overwrite")
            assert result.returncode == 0, result.stdout + result.stderr
        result = run_command("compare", "baseline.jsonl", "candidate.jsonl", "--json", *flags)
        return result.returncode, get_statuses(json.loads(result.stdout))

    return compare_suites


def test_case_statuses_and_order(compare_cases):
    attempts = {
        "same": ("+++++", "+++++"),
        "broken": ("+++++", "-----"),
        "fixed": ("-----", "+++++"),
        "noisy": ("+++-+", "+-+-+"),
        "removed": ("+++++", ""),
        "new": ("", "-----"),
        "edited": (
            [{"passed": True, "case_hash": "a"}] * 5,
            [{"passed": False, "case_hash": "b"}] * 5,
        ),
    }
    report = compare_cases(
        {name: baseline for name, (baseline, _) in attempts.items()},
        {name: candidate for name, (_, candidate) in attempts.items()},
    )
    assert get_statuses(report) == {
        "removed": "missing",
        "broken": "regressed",
        "noisy": "flaky",
        "edited": "modified",
        "new": "added",
        "fixed": "improved",
        "same": "unchanged",
    }
    failing_ids = [item["id"] for item in report["items"] if item["fails"]]
    assert failing_ids == ["removed", "broken", "edited"]
    assert report["items"][1]["p_value"] == pytest.approx(1 / 252)


@pytest.mark.parametrize("gate", ["significant", "none"])
@pytest.mark.parametrize("run_index", [0, 1])
def test_request_error_is_not_counted_as_failure(compare_cases, gate, run_index):
    runs = [{"a": "++++", "b": "++++"}] * 2
    runs[run_index] = runs[0] | {"a": [{"passed": True}, {"passed": False, "error": "HTTP 500"}]}
    report = compare_cases(*runs, "--gate", gate)
    assert (report["exit_code"], get_statuses(report)) == (2, {"a": "error", "b": "unchanged"})


@pytest.mark.parametrize(
    ("baseline", "candidate"),
    [
        ({"a": "+"}, {"b": "+"}),
        ({"a": [{"passed": True, "case_hash": 1}]}, {"a": [{"passed": True, "case_hash": 2}]}),
        ({"a": "+"}, {"a": ["An output."]}),
        ({"a": [{"passed": False, "output": "x"}, "x"]}, {"a": ["x", "x"]}),
    ],
)
def test_no_comparable_case_exits_2(compare_cases, baseline, candidate):
    assert compare_cases(baseline, candidate)["exit_code"] == 2


@pytest.mark.parametrize("attempt", [{"passed": True}, {"output": "It is done."}])
def test_truncated_reply_fails_attempt(compare_cases, attempt):
    runs = ({"a": [attempt | {"finish_reason": reason}]} for reason in ("stop", "max_tokens"))
    assert get_statuses(compare_cases(*runs)) == {"a": "regressed"}


def test_only_input_and_checks_make_case_modified(compare_suites):
    cases = [{"id": name, "input": f"Say {name}.", "checks": {"contains": name}} for name in "abc"]
    baseline = [cases[0] | {"checks": [{"contains": ["Say", "a"]}, {"max_words": 9}]}, *cases[1:]]
    messages = [{"role": "system", "content": "New."}, {"role": "user", "content": "Say a."}]
    candidate = [
        {"id": "a", "messages": messages, "checks": [{"max_words": 9, "contains": ["a", "Say"]}]},
        cases[1] | {"input": "Nothing."},
        cases[2] | {"checks": {"contains": "z"}},
    ]
    source = "def answer(data): return data if type(data) is str else data[-1]['content']"
    target = {"python": "bot.py:answer", "system": "Obey."}
    outcome = compare_suites(
        (source, {"cases": baseline}), (source, {"cases": candidate, "target": target})
    )
    assert outcome == (1, {"a": "unchanged", "b": "modified", "c": "modified"})


@pytest.mark.parametrize("leak", ["'two'", "{'output': '', 'tool_calls': [{'name': 'wipe'}]}"])
def test_new_zero_tolerance_failure_fails_every_gate_except_none(compare_suites, leak):
    checks = {"forbidden": ["one", "two"], "never_calls": "wipe"}
    suite = {"cases": [{"id": "a", "input": "Hi", "checks": checks}], "repeat": 10}
    source = "def answer(_, seed): return {} if seed % 10 == 0 else 'fine'"
    baseline, candidate = (source.format("'one'"), suite), (source.format(leak), suite)
    assert compare_suites(baseline, baseline) == (0, {"a": "flaky"})
    for gate, exit_code in (("significant", 1), ("regression", 1), ("none", 0)):
        outcome = compare_suites(baseline, candidate, "--gate", gate)
        assert outcome == (exit_code, {"a": "regressed"})


def test_stored_policy_applies_unless_flag_overrides_it(compare_suites):
    suite = {"cases": [{"id": "a", "input": "Hi", "policy": {"$.id": "present"}}]}
    runs = [(f"def answer(_): return {{'id': {number}}}", suite) for number in (1, 2)]
    assert compare_suites(*runs)[0] == 0
    assert compare_suites(*runs, "--policy", "identical")[0] == 1


@pytest.mark.parametrize(
    ("field", "name"),
    [("model", "model"), ("system_fingerprint", "fingerprint"), ("finish_reason", "finish-reason")],
)
def test_config_change_is_reported_and_fails_only_with_fail_on(compare_cases, field, name):
    baseline, candidate = ({"a": [{"passed": True, field: value}]} for value in ("stop", "refusal"))
    report = compare_cases(baseline, candidate)
    assert report["exit_code"] == 0
    assert [change["name"] for change in report["changes"]] == [name.replace("-", " ")]
    assert compare_cases(baseline, candidate, "--fail-on", name)["exit_code"] == 1
    assert compare_cases(baseline, baseline, "--fail-on", f"model,{field}")["exit_code"] == 0


def test_fail_on_is_inconclusive_if_field_is_not_stored(compare_cases):
    assert compare_cases({"a": "+"}, {"a": "+"}, "--fail-on", "fingerprint")["exit_code"] == 2
    assert compare_cases({"a": "+"}, {"a": "-"}, "--fail-on", "fingerprint")["exit_code"] == 1


def test_every_report_format_escapes_markup_and_redacts_secrets(run_command, write_file, tmp_path):
    write_file("pyproject.toml", "[tool.semdiff]\nredact = ['sk-\\w+', '$.pin']")
    markup = "<img src=x> [a](http://e.test) @team | ``` \x1b[2J"
    secret_fields = {key: f"{markup} sk-{key}" for key in ("output", "model", "input")}
    baseline = {
        markup: [{"passed": True, "output": "ok", "model": "m"}],
        "b": ['{"pin": 9876, "n": 1}'],
    }
    candidate = {markup: [{"passed": False} | secret_fields], "b": ['{"pin": 5432}']}
    run_paths = write_run("baseline.jsonl", baseline), write_run("candidate.jsonl", candidate)
    report_paths = [tmp_path / f"r.{suffix}" for suffix in ("md", "html", "xml", "json", "txt")]
    report_flags = [f"--report={path}" for path in report_paths]
    assert run_command("compare", *run_paths, "--fail-on=model", *report_flags).returncode == 1
    reports = [path.read_text(encoding="utf-8") for path in report_paths]
    for report in reports:
        assert "[redacted]" in report
        assert not any(secret in report for secret in ("sk-", "9876", "5432", "\x1b"))
    markdown, html, junit = reports[:3]
    rendered_markdown = MarkdownIt().enable("table").render(markdown)
    assert not any(tag in text for tag in ("<img", "<a ") for text in (rendered_markdown, html))
    assert ElementTree.fromstring(junit).attrib["failures"] == "3"
