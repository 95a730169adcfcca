"""The cache of ONNX exports. The export itself is simulated."""

import pytest

from semdiff.inference.backends.export_cache import (
    EMBEDDER_EXPORT_KIND,
    NLI_EXPORT_KIND,
    get_export_directory,
)
from semdiff.inference.jobs import Model


@pytest.mark.parametrize(
    ("export_kind", "expected_name"),
    [(EMBEDDER_EXPORT_KIND, "model-6d84ed12f6ff"), (NLI_EXPORT_KIND, "model-626b4d148473")],
)
def test_directory_name_is_stable_across_releases(export_kind, expected_name):
    assert get_export_directory(export_kind, Model("some/model", "1")).name == expected_name


def test_xdist_workers_export_once_and_log_despite_capture(project):
    project.write_tests("""
import pathlib, subprocess, time, pytest
from semdiff.inference.backends import export_cache
from semdiff.inference.jobs import Model

def simulate_export(command, **_):
    time.sleep(1)
    return subprocess.CompletedProcess(command, 0)

@pytest.mark.parametrize("worker_index", range(2))
def test_export(worker_index, monkeypatch):
    monkeypatch.setattr(export_cache, "user_cache_path", lambda _: pathlib.Path.cwd())
    monkeypatch.setattr(export_cache, "fetch_model_directory", str)
    monkeypatch.setattr(subprocess, "run", simulate_export)
    model = Model("some/model", "1234567")
    assert export_cache.ensure_export(export_cache.NLI_EXPORT_KIND, model).is_dir()
""")
    result = project.run_pytest("-n", "2")
    result.assert_outcomes(passed=2)
    assert result.stderr.str().count("semdiff: exporting some/model@1234567") == 1
