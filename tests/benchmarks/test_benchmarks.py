"""The benchmark's threshold search, tool process and report."""

import importlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def import_benchmark(repository_root):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(repository_root / "benchmarks")
        yield importlib.import_module


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1), st.floats(0, 1))
def test_best_threshold_minimizes_balanced_error(import_benchmark, rows, arbitrary_threshold):
    scores, is_same = map(np.array, zip(*rows, (0.5, True), (0.5, False), strict=True))

    def compute_error(threshold):
        is_passed = scores >= threshold
        return is_passed[~is_same].mean() + (~is_passed[is_same]).mean()

    best_threshold = import_benchmark("metrics").find_best_threshold(scores, is_same)
    assert compute_error(best_threshold) <= compute_error(arbitrary_threshold) + 1e-9


def test_tool_process_results_appear_in_report_and_plot(
    import_benchmark, run_python, repository_root, tmp_path
):
    text_pairs = [["It costs $5.", "It costs $6.", None], ["It is **on**.", "It is on.", None]]
    with import_benchmark("tool_process").start_tool("semdiff", tmp_path / "run") as compare_pair:
        results = list(map(compare_pair, text_pairs * 2))
    labels = [(False, "number"), (True, "format"), (True, "number"), (True, "format")]
    file_results = {
        "pairs": [{"is_same": is_same, "kind": kind} for is_same, kind in labels],
        "tools": {"semdiff": results},
    }
    results_path = tmp_path / "results.json"
    results_path.write_text(json.dumps({"start-up": {}, "files": {"toy": file_results}}))
    report = run_python(repository_root / "benchmarks/report.py", results_path, PYTHONUTF8=1)
    assert "| 0 in 1, 0.0% (0–98) | 1 in 3, 33.3% (1–91) | 16.7% (" in report.stdout, report.stderr
    assert "| number | same | 1/1 |" in report.stdout
    assert "semdiff" in (tmp_path / "error-against-time.svg").read_text(encoding="utf-8")
