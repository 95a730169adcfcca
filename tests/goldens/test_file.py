"""The golden file format: validation, atomic writes and compatibility."""

import json
import re
import shutil
import signal
from pathlib import Path

import pytest
import yaml

from semdiff import SemdiffError
from semdiff.goldens.file import read_golden
from semdiff.goldens.review import ReviewChoice, open_review


@pytest.mark.parametrize(
    ("content", "message_pattern"),
    [
        ("", " is empty"),
        ("# nothing\n", " is not a valid golden"),
        ("expected: 1", " is not a valid golden"),
        ("semdiff: 1", ": the required key `expected` is missing"),
        ("semdiff: 2\nanswers: []", " has format version 2, which is newer"),
        ("semdiff: 1\nexpected: [1", ":2: invalid YAML"),
        ("semdiff: 1\nexpected: 1\nexpected: 2", ":3: invalid YAML: found duplicate key"),
        ("semdiff: 1\n<<<<<<< HEAD\nexpected: 1\n=======\n", ":2: .* merge conflict"),
        ("semdiff: 1\nexpected: 1\npolcy: free", ":3: unknown key 'polcy'"),
        ("semdiff: 1\nexpected: 1\npolicy: loose", ":3: The policy mode 'loose'"),
        ("semdiff: 1\nexpected: 1\nalso: 2", ":3: `also` must be a list"),
        ("semdiff: 1\nexpected: &a [*a]", ": .* nested"),
        (b"semdiff: 1\nexpected: \xe9", ":2: this is not UTF-8"),
    ],
)
def test_invalid_golden_reports_path_and_cause_and_is_not_overwritten(
    golden_path, compare_reply, write_file, content, message_pattern
):
    original_bytes = write_file(golden_path, content).read_bytes()
    error = compare_reply(1, allow_record=True, allow_update=True).error
    assert isinstance(error, SemdiffError)
    assert re.search(f"{golden_path}{message_pattern}", str(error))
    assert golden_path.read_bytes() == original_bytes


def test_process_killed_during_write_preserves_golden(project):
    project.record_goldens(long="old")
    original_bytes = project.get_golden_path("long").read_bytes()
    project.write_tests("""
def test_long(semantic_golden):
    import resource, signal
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
    semantic_golden(["new"] * 20_000)
""")
    assert project.run_pytest("--semdiff-update", "-p", "no:faulthandler").ret == -signal.SIGXFSZ
    assert 50_000 in map(len, project.read_golden_files().values())
    assert project.get_golden_path("long").read_bytes() == original_bytes


def test_format_1_golden_and_pending_change_load_all_fields(
    golden_path, compare_reply, repository_root, tmp_path
):
    shutil.copytree(repository_root / "tests/stored/goldens-1", tmp_path, dirs_exist_ok=True)
    document = yaml.safe_load(golden_path.read_bytes())
    golden = read_golden(golden_path)
    assert golden.answers == [document["expected"], *document["also"]]
    assert (golden.policy, golden.is_bare_json) == (document["policy"], True)
    assert compare_reply(json.dumps(document["also"][0])).status == "passed"
    review = open_review(Path("artifact"), [], None)
    review.apply_choice(*review.changes, ReviewChoice.same)
    assert read_golden(golden_path).answers[2] == {"fee": 5, "why": "It takes 4 days."}
    [_, pair] = map(json.loads, Path("semdiff-pairs.jsonl").read_bytes().splitlines())
    assert (pair["actual"], pair["context"]) == ("It takes 4 days.", "How long?")
