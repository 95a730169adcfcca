"""Discovery and validation of `[tool.semdiff]`."""

import re

import pytest

from semdiff import SemdiffError, compare


def test_nearest_pyproject_applies_and_argument_overrides_it(write_file, monkeypatch):
    write_file("pyproject.toml", '\ufeff[tool.semdiff]\r\npolicy = {"$.at" = "free"}\r\n')
    monkeypatch.chdir(write_file("tests/deep/empty", "").parent)
    assert compare({"at": 1}, {"at": 2}).ok
    assert not compare({"at": 1}, {"at": 2}, policy="identical").ok


def test_pyproject_shadows_parent_only_if_it_has_table(write_file, monkeypatch):
    write_file("pyproject.toml", '[tool.semdiff]\npolicy = "free"\n')
    monkeypatch.chdir(
        write_file("part/pyproject.toml", 'project.dependencies = ["semdiff"]').parent
    )
    assert compare(1, 2).ok
    write_file("part/pyproject.toml", "[tool.semdiff]\n")
    assert not compare(1, 2).ok


@pytest.mark.models
def test_configured_threshold_applies_only_to_configured_layers(write_file):
    write_file("pyproject.toml", '[tool.semdiff]\nlayers = ["cosine"]\nthreshold = 0.2\n')
    texts = "The tap leaks.", "The tap is leaking."
    [configured] = compare(*texts).decisions
    [overridden] = compare(*texts, layers=["nli"]).decisions
    assert (configured.layer, configured.threshold) == ("cosine", 0.2)
    assert overridden.threshold > 0.2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("treshold = 0.5", "no setting 'treshold'"),
        ("profile = 3", r"pyproject\.toml: .* profile must be a string, not 3"),
        ("Redact = ['a', 3]", r"pyproject\.toml: .* redact must be a string, not 3"),
        ("policy = ", "line 2"),
        ("redact = ['$.a', '(']", "redact, entry 2: missing \\)"),
        (r"redact = ['$\d+']", "starts with \\$ is a JSONPath"),
        ('runtime = "tpu"', "not one of auto, onnx, torch"),
        ('nli = "acme/other-nli"', "semdiff calibrate --nli acme/other-nli"),
    ],
)
def test_invalid_setting_is_rejected(write_file, monkeypatch, line, message):
    monkeypatch.delenv("SEMDIFF_RUNTIME")
    write_file("pyproject.toml", f"[tool.semdiff]\n{line}\n")
    with pytest.raises(SemdiffError, match=message):
        compare("a", "a")


@pytest.mark.parametrize("setting", ['policy = "loose"', "threshold = 85", 'layers = ["judge"]'])
def test_invalid_option_error_names_pyproject(write_file, setting):
    write_file("pyproject.toml", f"[tool.semdiff]\n{setting}")
    with pytest.raises(SemdiffError, match=r"in pyproject\.toml: "):
        compare("a", "a")


CALLER_SCRIPT = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
import semdiff

os.chdir(sys.argv[1])
texts = "outer-1 inner-1 $5", "outer-1 inner-1 $6"
print(semdiff.compare(*texts, policy="identical"))
with ThreadPoolExecutor() as pool:
    print(pool.submit(semdiff.compare, *texts, policy="identical").result())
with semdiff.record("t.jsonl") as recorder:
    recorder.user(texts[0])
print(open("t.jsonl").read(), semdiff.compare({"at": 1}, {"at": 2}).ok)
"""


@pytest.mark.parametrize("directory", ["unrelated", ".", "outer", "outer/inner"])
def test_caller_settings_apply_in_any_current_directory(write_file, run_python, directory):
    write_file("unrelated/empty", "")
    write_file("outer/pyproject.toml", r"tool.semdiff.redact = ['outer-\d']")
    inner_settings = r"tool.semdiff = {redact = ['inner-\d'], policy = {'$.at' = 'free'}}"
    write_file("outer/inner/pyproject.toml", inner_settings)
    result = run_python(write_file("outer/inner/caller.py", CALLER_SCRIPT), directory)
    assert result.stdout.count("[redacted] [redacted] $5") == 3, result.stderr
    assert "-1" not in result.stdout
    assert result.stdout.endswith("True\n")


def test_command_applies_redact_entries_of_input_project(write_file, run_command):
    write_file("project/pyproject.toml", r"tool.semdiff.redact = ['sk-\w+']")
    files = [write_file(f"project/{fee}.json", f'["sk-SECRET {fee}"]') for fee in (5, 6)]
    result = run_command("diff", *files)
    assert result.returncode == 1
    assert "SECRET" not in result.stdout


def test_invalid_redact_entry_error_names_defining_file(write_file, monkeypatch):
    outer_path = write_file("pyproject.toml", "tool.semdiff.redact = ['(']")
    monkeypatch.chdir(write_file("part/pyproject.toml", "tool.semdiff.redact = ['a']").parent)
    with pytest.raises(SemdiffError, match=f"{re.escape(str(outer_path))}: .* entry 1"):
        compare("a", "a")
