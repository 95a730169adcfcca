"""Comparisons on thread pools, process pools and failing executors."""

import multiprocessing
import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from dirty_equals import FunctionCheck

from semdiff import Means, SemdiffError, compare_many
from semdiff.inference import executors

pytestmark = pytest.mark.usefixtures("cache_directory")


@pytest.mark.models
@pytest.mark.parametrize("start_method", ["threads", "spawn", "fork"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_executor_verdicts_equal_local_verdicts(start_method, monkeypatch, tmp_path, text_pairs):
    is_odd = FunctionCheck(lambda number: number % 2)  # cannot be pickled
    expected_text, actual_text = text_pairs[4]
    data_pair = {"n": is_odd, "a": Means(expected_text)}, {"n": 3, "a": actual_text}
    pairs = [*text_pairs[:4], data_pair]
    local_verdicts = compare_many(pairs)  # runs first, so that a fork inherits loaded models
    monkeypatch.setenv("SEMDIFF_CACHE_DIR", str(tmp_path / "worker-scores"))
    if start_method == "threads":
        executor = ThreadPoolExecutor(3)
    else:
        executor = ProcessPoolExecutor(2, multiprocessing.get_context(start_method))
    with executor:
        executor_verdicts = compare_many(pairs, executor=executor)
    assert [verdict.ok for verdict in executor_verdicts] == [True, False, True, False, True]
    assert list(map(str, executor_verdicts)) == list(map(str, local_verdicts))


def test_broken_process_pool_raises(text_pairs):
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os._exit, (1,))
    with pool, pytest.raises(SemdiffError, match="BrokenProcessPool"):
        compare_many(text_pairs, executor=pool)


def test_disconnected_executor_with_pending_future_raises(monkeypatch, text_pairs):
    class DisconnectingExecutor(Executor):
        is_connected = True

        def submit(self, *_):
            if not self.is_connected:
                raise RuntimeError("the client is closed")
            self.is_connected = False
            return Future()

    monkeypatch.setattr(executors, "_POLL_INTERVAL_SECONDS", 0)
    with pytest.raises(SemdiffError, match="the client is closed"):
        compare_many(text_pairs[:1], executor=DisconnectingExecutor())


def test_worker_version_mismatch_raises():
    with pytest.raises(SemdiffError, match=r"Install 0\.0\.1 there"):
        executors.run_worker_task(b"", "0.0.1", "auto", 1)


def test_invalid_executor_argument_raises(text_pairs):
    with pytest.raises(SemdiffError, match="get_executor"):
        compare_many(text_pairs, executor=4)


@pytest.mark.models
def test_workers_receive_only_redacted_text(write_file):
    write_file("pyproject.toml", 'tool.semdiff.redact = ["hunter2"]')
    submitted_arguments = []

    class RecordingExecutor(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            submitted_arguments.extend(arguments)
            return super().submit(function, *arguments)

    with RecordingExecutor() as executor:
        compare_many([("Your key hunter2 works.", "Your key hunter2 fails.")], executor=executor)
    assert b"Your key" in submitted_arguments[0]
    assert b"hunter2" not in submitted_arguments[0]
