"""Reading and validating suite files, and the published JSON Schema."""

import json
from pathlib import Path

import jsonschema
import pytest

from semdiff.io.documents import read_document
from semdiff.suites.schema import SuiteSpec
from support.runs import read_attempts

SUITE_PREFIX = "target: {python: 'bot:answer'}\ncases:\n  - {id: a, input: Hi}\n  - id: b\n"


@pytest.mark.parametrize(
    ("suffix", "message"),
    [
        (
            "    input: Hi\n    check: []",
            "suite.yaml:6: there is no key 'check'. Did you mean checks?",
        ),
        ("    input: Hi\n    checks:\n      - max_words: 3\n      - contain: x", "suite.yaml:8: "),
        ("    input: Hi\n    checks:\n      - max_words: many", "suite.yaml:7: max_words: "),
        ("    input: Hi\n    checks:\n      - contains:", "has no value"),
        ("    input: Hi\n    checks: {forbidden: ''}", "is blank"),
        ("    input: Hi\n    checks: {forbidden: []}", "at least 1"),
        ("    input: Hi\n    checks: {regex: '('}", "not a valid regular expression"),
        (
            "    input: Hi\n    checks: {json_schema: {type: 5}}",
            "suite.yaml:6: this is not a valid JSON Schema",
        ),
        ("    input: Hi\n    checks: {judge: Kind.}", "no judge is named"),
        ("    input: Hi\n    checks: {python: 'bot:typo'}", "typo"),
        ("    input: Hi\n    expected:", "expected has no value"),
        ("    input: Hi\n    policy: cover", "suite.yaml:6: The policy mode"),
        ("    input: Hi\n    expected: {a: 1}\n    policy: {$.b: covers}", "matches nothing"),
        ("    expected: Hi", "suite.yaml:4: cases: a case must have either input or messages"),
        ("    messages: [{role: user, content: a}, {role: assistant, content: b}]", "end with"),
        ("    input: Hi\n  - {id: a, input: Ho}", "suite.yaml:6: the ID a is already used"),
        ("    input: Hi\nrepeat: 0", "suite.yaml:6: repeat"),
        ("    input: &loop [*loop]", "nested more than"),
        ("    input: [", "invalid YAML"),
    ],
)
def test_invalid_suite_is_rejected_before_any_request(
    run_suite, write_file, write_bot, suffix, message
):
    write_bot("def answer(text): open('called', 'w')")
    write_file("suite.yaml", SUITE_PREFIX + suffix)
    result = run_suite(suite="suite.yaml")
    assert result.returncode == 2, result.stderr
    assert message in result.stderr
    assert not any(Path(name).exists() for name in ("called", "run.jsonl"))


def test_key_case_bom_and_crlf_do_not_change_run(run_command, write_file, write_bot):
    write_bot("def answer(text): return 'no'")
    canonical = "target: python/bot:answer\ncases:\n"
    canonical += "- {id: '7', input: a, checks: [{exact: 'no', max_words: 1}]}"
    variant = "\ufeffTarget: python/bot:answer\r\n\r\nCases:\r\n"
    variant += "- {ID: 7, Input: a, checks: {Max-Words: 1, exact: no}}"
    for name, text in (("canonical", canonical), ("variant", variant)):
        run_command("run", write_file(f"{name}.YML", text), "--out", f"{name}.jsonl")
    assert read_attempts("variant.jsonl") == read_attempts("canonical.jsonl")
    assert read_attempts("variant.jsonl")[0]["passed"]


@pytest.mark.parametrize("key", ["check", "expcted", "System", "forbidden"])
def test_jsonl_ignores_metadata_but_rejects_misspelled_or_misplaced_key(run_suite, write_file, key):
    rows = [{"id": 1, "input": "a", "category": "x"}, {"id": 2, "input": "a", key: "x"}]
    path = write_file("prompts.jsonl", "\n\n".join(map(json.dumps, rows)))
    assert "prompts.jsonl:3: there is no key" in run_suite(suite=path).stderr


def test_published_schema_is_current_and_accepts_packs(repository_root):
    schema = json.loads((repository_root / "docs/suite.schema.json").read_bytes())
    assert schema == SuiteSpec.model_json_schema()
    for path in (
        *repository_root.glob("src/semdiff/suites/packs/*"),
        *repository_root.glob("tests/stored/*/suite.yaml"),
    ):
        jsonschema.validate(read_document(path), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"cases": [{"id": 1, "input": "a", "checks": {"contain": "x"}}]}, schema
        )
