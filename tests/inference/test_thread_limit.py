"""The division of cores among worker processes."""

import os

import pytest

from semdiff.inference import thread_limit
from support.runtimes import requires_onnx


@pytest.mark.parametrize(
    ("core_count", "environment", "pool_size", "expected"),
    [
        (16, {}, 1, None),
        (2, {}, 1, 2),  # a container's quota
        (16, {"PYTEST_XDIST_WORKER_COUNT": "4"}, 1, 4),
        (16, {"PYTEST_XDIST_WORKER_COUNT": "32"}, 1, 1),
        (16, {"PYTEST_XDIST_WORKER_COUNT": "2"}, 4, 2),
        (16, {"OMP_NUM_THREADS": "3"}, 1, 3),
        (4, {"OMP_NUM_THREADS": "8"}, 1, 4),
        (16, {"OMP_NUM_THREADS": ""}, 5, 3),
    ],
)
def test_limit_divides_cores_among_processes(
    monkeypatch, core_count, environment, pool_size, expected
):
    monkeypatch.setattr("joblib.cpu_count", lambda: core_count)
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(thread_limit, "_pool_size", pool_size)
    assert thread_limit.get_thread_limit() == expected


@requires_onnx
@pytest.mark.models
@pytest.mark.usefixtures("cache_directory")
def test_xdist_workers_share_cores_and_score_cache(project, monkeypatch, text_pairs):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    project.write_tests(f"""
import os, sys, joblib, pytest, semdiff
from semdiff.calibration.shipped import NLI_MODELS
from semdiff.inference.runtime import load_nli_model

@pytest.mark.parametrize("pair", {text_pairs[:8:2]})
def test_reply(pair):
    assert semdiff.compare(*pair).ok
    if "ALL_CACHED" in os.environ:
        assert "onnxruntime" not in sys.modules
    else:
        session = load_nli_model(NLI_MODELS["english"], "onnx")._model._session
        thread_count = session.get_session_options().intra_op_num_threads
        assert thread_count == max(joblib.cpu_count() // 2, 1)
""")
    project.run_pytest("-n", "2").assert_outcomes(passed=4)
    monkeypatch.setenv("ALL_CACHED", "1")
    project.run_pytest().assert_outcomes(passed=4)
