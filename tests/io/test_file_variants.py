"""Every reader, on the file variants that editors, spreadsheets and other tools produce."""

import json
from pathlib import Path

import pytest

from semdiff import SemdiffError
from semdiff.calibration.pairs import read_pairs
from semdiff.cascade.profile import load_profile
from semdiff.comparison.options import resolve_options
from semdiff.comparison.policy import parse_policy
from semdiff.goldens.file import read_golden
from semdiff.goldens.pending import read_pending_changes
from semdiff.io.documents import read_document
from semdiff.messages.run_file import is_run_file, read_run
from semdiff.messages.transcript_file import format_turn, read_if_transcript
from semdiff.redaction import Redaction
from semdiff.suites.cases import build_cases
from semdiff.suites.file import SuiteFile

STORED_DIRECTORY = Path(__file__).parents[1] / "stored"
[PENDING_PATH] = STORED_DIRECTORY.glob("goldens-1/artifact/*.pending.yaml")


def format_jsonl(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def summarize_golden(path):
    golden = read_golden(path)
    return golden.answers, parse_policy(golden.policy), golden.is_bare_json


def summarize_run(path):
    attempts = [attempt for case in read_run(path).cases.values() for attempt in case]
    return is_run_file(path), [(attempt.id, attempt.reply, attempt.passed) for attempt in attempts]


def summarize_options(_path):
    options = resolve_options()
    return options.rules, options.layers, options.profile


# Keyed by the file name up to its first dot.
READERS = {
    "pairs": lambda path: [pair.model_dump(exclude={"location"}) for pair in read_pairs([path])],
    "golden": summarize_golden,
    "change": lambda path: read_pending_changes(path.parent),
    "suite": lambda path: [
        (case.id, case.hash) for case in build_cases(SuiteFile(path), Redaction())
    ],
    "run": summarize_run,
    "transcript": lambda path: list(map(format_turn, read_if_transcript(path).turns)),
    "profile": load_profile,
    "pyproject": summarize_options,
    "document": read_document,
}

PAIR = {"expected": "Café", "actual": "Tea; no, milk", "label": "same"}
ATTEMPTS = [{"id": "a", "output": "Café", "passed": True}, {"id": "b", "passed": False}]
USER_MESSAGE = {"role": "user", "content": "Café?"}
CASE = {"id": "a", "messages": [USER_MESSAGE], "expected": "Yes", "policy": "covers"}
TOOL_CALL_MESSAGE = {"role": "assistant", "tool_calls": [{"name": "f", "args": {"a": 1}}]}
CANONICAL_FILES = {
    "pairs.jsonl": format_jsonl(PAIR, PAIR),
    "pairs.csv": "expected,actual,label\n" + 'Café,"Tea; no, milk",same\n' * 2,
    "golden.yaml": "semdiff: 1\npolicy: {$: covers}\nbare_json: true\nexpected: |-\n A\n B\n",
    "change.pending.yaml": PENDING_PATH.read_text(encoding="utf-8"),
    "suite.yaml": "cases:\n- id: a\n  input: Café?\n  expected: Yes\n  policy: covers\n",
    "suite.jsonl": format_jsonl(CASE),
    "run.jsonl": format_jsonl(*ATTEMPTS),
    "transcript.jsonl": format_jsonl(USER_MESSAGE, TOOL_CALL_MESSAGE | {"finish_reason": "length"}),
    "profile.json": (STORED_DIRECTORY / "profile-2.json").read_text(encoding="utf-8"),
    "pyproject.toml": '[tool.semdiff]\npolicy = "covers"\nlayers = ["lexical", "nli"]\n',
    "document.txt": "Café\n\nTea\n",
    "document.json": '{\n"a": "Café"\n}\n',
    "document.jsonl": format_jsonl(PAIR),
    "document.yaml": "a: |-\n  Café\n  Tea\n",
}


@pytest.fixture
def read_content(write_file):
    """Return a function that writes a file, and reads it with the reader for its name."""
    return lambda name, content: READERS[name.partition(".")[0]](write_file(name, content))


@pytest.mark.parametrize("name", CANONICAL_FILES)
def test_byte_order_mark_and_crlf_are_ignored(read_content, name):
    content = "\ufeff" + CANONICAL_FILES[name].replace("\n", "\r\n") + "\r\n\r\n"
    assert read_content(name, content) == read_content(name, CANONICAL_FILES[name])


@pytest.mark.parametrize(
    "name", sorted(CANONICAL_FILES.keys() - {"pyproject.toml", "change.pending.yaml"})
)
def test_suffix_is_case_insensitive(read_content, name):
    stem, suffix = name.split(".")
    content = CANONICAL_FILES[name]
    assert read_content(f"{stem}.{suffix.upper()}", content) == read_content(name, content)


@pytest.mark.parametrize("name", sorted(CANONICAL_FILES.keys() - {"profile.json"}))
def test_utf_16_is_rejected_with_remedy(read_content, name):
    with pytest.raises(SemdiffError, match=f"{name}.* Save the file as UTF-8"):
        read_content(name, CANONICAL_FILES[name].encode("utf-16"))


def build_variant(name, **replacements):
    """Return a row of `EQUIVALENT_VARIANTS`: the canonical file with `replacements` applied."""
    text = CANONICAL_FILES[name]
    for original, replacement in replacements.items():
        assert original in text
        text = text.replace(original, replacement)
    return name, text, name


SPREADSHEET_CSV = 'sep=;\nResults;;\n;;\n ID ;Output; Passed \na;Café;TRUE\n;;\n\nb;"";Fail\n'
EQUIVALENT_VARIANTS = [
    ("pairs.json", json.dumps([PAIR, PAIR], indent=2), "pairs.jsonl"),
    ("pairs.jsonl", ("\ufeff" + format_jsonl(PAIR)) * 2, "pairs.jsonl"),
    ("pairs.csv", '\ufeffexpected,actual,label\nCafé,"Tea; no, milk",same\n' * 2, "pairs.csv"),
    ("pairs.txt", "Label\tActual\tExpected\n" + "Same\tTea; no, milk\tCafé\n" * 2, "pairs.csv"),
    build_variant("pairs.jsonl", label=" Label", same="SAME "),
    build_variant("golden.yaml", semdiff="Semdiff", covers="Covers", bare_json="Bare JSON"),
    build_variant("change.pending.yaml", policy="Policy"),
    build_variant("suite.yaml", cases="Cases", covers="COVERS"),
    build_variant("suite.jsonl", role="Role", user="User", covers=" Covers "),
    ("suite.jsonl", json.dumps([CASE], indent=2), "suite.jsonl"),
    ("run.json", json.dumps(ATTEMPTS, indent=2), "run.jsonl"),
    ("run.csv", SPREADSHEET_CSV, "run.jsonl"),
    ("run.csv", CANONICAL_FILES["run.jsonl"], "run.jsonl"),
    ("run.jsonl", format_jsonl({"Semdiff": 1}, *ATTEMPTS), "run.jsonl"),
    build_variant("transcript.jsonl", role="Role", content="Content", user=" USER", args="Args"),
    build_variant("transcript.jsonl", tool_calls="toolCalls", finish_reason="Finish reason"),
    build_variant("pyproject.toml", semdiff="SemDiff", policy="Policy", covers="Covers", nli="NLI"),
    ("pyproject.toml", '[tool.semdiff]\npolicy="covers"\nlayers="lexical, nli"', "pyproject.toml"),
    ("document.ndjson", format_jsonl(PAIR), "document.jsonl"),
]


@pytest.mark.parametrize(("name", "content", "canonical_name"), EQUIVALENT_VARIANTS)
def test_variant_equals_canonical_file(read_content, name, content, canonical_name):
    canonical_content = CANONICAL_FILES[canonical_name]
    assert read_content(name, content) == read_content(canonical_name, canonical_content)


INVALID_VARIANTS = [
    ("pairs.csv", "expected,actual,label\na,#NAME?,same", ":2: actual is #NAME"),
    ("pairs.csv", "expected,actual,label\n\na,b,", ":3: label: this field is required"),
    ("pairs.tsv", 'expected\tactual\tlabel\n"No" it is\tb\tsame', ":2: .* starts with a quote"),
    ("pairs.csv", b"\xef\xbb\xbfa\r\nb\r\xe9", ":3: this is not UTF-8"),
    ("pairs.xlsx", b"PK\3\4", " is a workbook"),
    (
        "pairs.jsonl",
        format_jsonl(PAIR | {"Label": "different"}),
        ":1: the keys 'label' and 'Label'",
    ),
    ("run.json", '[\n{"id": 1,\n"passed": true},\n\n{"id": 2}]', ":5: an attempt needs"),
    ("run.csv", "id,answer\na,b", ": found no header row with the columns id, output or passed"),
    ("run.csv", "id,passed\na,maybe", ':2: "passed" must be true or false'),
    ("run.csv", "id,output,tool_calls\na,b,search", ':2: "tool_calls" must be a JSON list'),
    ("run.jsonl", '{"semdiff": "1"}', ":1: .* the number 1"),
    ("transcript.jsonl", json.dumps([USER_MESSAGE], indent=2), ":1: .* belongs in a .json file"),
    ("transcript.json", CANONICAL_FILES["transcript.jsonl"], ":2: .* belongs in a .jsonl file"),
    ("golden.yaml", "semdiff: 1\nexpected: a\nExpected: b", ": the keys 'expected' and 'Expected'"),
    ("golden.yaml", "semdiff: 1\nexpected: a\nnote: &x [*x]", ":3: unknown key 'note'"),
    ("suite.yaml", "name:\xa0a\ncases: []", ":2: .* Line 1 has a no-break space"),
    ("pyproject.toml", "[tool.pytest-semdiff]\nredact = []", r": rename \[tool.pytest-semdiff\]"),
    ("pyproject.toml", "[semdiff]\nredact = []", r": rename \[semdiff\]"),
]


@pytest.mark.parametrize(("name", "content", "message"), INVALID_VARIANTS)
def test_invalid_variant_is_rejected_with_location_and_cause(read_content, name, content, message):
    with pytest.raises(SemdiffError, match=name + message):
        read_content(name, content)


def test_compare_command_accepts_spreadsheet_runs(run_command, write_file):
    baseline = write_file("baseline.csv", SPREADSHEET_CSV)
    candidate = write_file("candidate.csv", SPREADSHEET_CSV.replace("TRUE", "FALSE"))
    assert run_command("compare", baseline, baseline).returncode == 0
    assert run_command("compare", baseline, candidate).returncode == 1


def test_tool_calls_cell_is_parsed_as_json(write_file):
    path = write_file("run.csv", 'id,output,tool_calls\na,,"[{""name"": ""f""}]"\na,No,')
    assert [len(attempt.reply.calls) for attempt in read_run(path).cases["a"]] == [1, 0]


def test_macos_appledouble_files_are_skipped(write_file, tmp_path):
    for name in ("pairs.csv", "change.pending.yaml"):
        write_file(name, CANONICAL_FILES[name])
        write_file(f"._{name}", b"\0\5\x16\7")
    assert len(read_pairs([tmp_path])) == 2
    assert len(read_pending_changes(tmp_path)) == 1
