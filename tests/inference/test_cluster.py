"""Comparisons on a real Dask cluster on loopback."""

import json
import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from semdiff import compare_many

pytestmark = pytest.mark.usefixtures("cache_directory")


@pytest.fixture(scope="module")
def _shared_client(tmp_path_factory):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            memory_limit=0,
            local_directory=str(tmp_path_factory.mktemp("dask")),
            silence_logs=50,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def dask_client(_shared_client, tmp_path):
    """A client whose workers have an empty score cache, separate from this process's."""
    directory = str(tmp_path / "worker-scores")
    _shared_client.wait_for_workers(2)
    _shared_client.run(lambda: os.environ.update(SEMDIFF_CACHE_DIR=directory))
    return _shared_client


def summarize_report(result):
    assert result.returncode == 1, result.stderr
    return [
        (
            item["id"],
            item["status"],
            [(difference["kind"], difference["actual"]) for difference in item["differences"]],
        )
        for item in json.loads(result.stdout)["items"]
    ]


def count_model_loads_per_worker(dask_client):
    def count_model_loads():
        from semdiff.inference.runtime import _load_embedder, _load_nli_model

        return _load_embedder.cache_info().misses + _load_nli_model.cache_info().misses

    return list(dask_client.run(count_model_loads).values())


@pytest.mark.models
def test_diff_on_cluster_equals_local_diff(
    dask_client, run_command, run_python, write_file, write_messages, text_pairs
):
    for side, directory in enumerate(["baseline", "candidate"]):
        for index, pair in enumerate(text_pairs):
            write_file(f"{directory}/{index}.txt", pair[side])
        messages = [
            {"role": "user", "content": "Is it open?"},
            {"role": "assistant", "content": text_pairs[1][side]},
        ]
        write_messages(f"{directory}/chat.jsonl", messages)
    script = """
import atexit, sys
from semdiff.cli import main
atexit.register(lambda: print(bool({"onnxruntime", "torch"} & {*sys.modules}), file=sys.stderr))
main()
"""
    arguments = "diff", "baseline", "candidate", "--json"
    result = run_python("-c", script, *arguments, "--scheduler", dask_client.scheduler.address)
    assert result.stderr.endswith("False\n")
    assert summarize_report(result) == summarize_report(run_command(*arguments))
    # The embedder, the NLI model and possibly the secondary one, regardless of the task count.
    load_counts = count_model_loads_per_worker(dask_client)
    assert [count in (2, 3) for count in load_counts] == [True, True]


@pytest.mark.models
def test_compare_on_cluster_equals_local_compare(
    dask_client, run_command, write_messages, cache_directory, text_pairs
):
    for side, name in enumerate(["baseline.jsonl", "candidate.jsonl"]):
        rows = [{"id": index, "output": pair[side]} for index, pair in enumerate(text_pairs[:4])]
        write_messages(name, rows)
    arguments = "compare", "baseline.jsonl", "candidate.jsonl", "--json"
    result = run_command(*arguments, "--scheduler", dask_client.scheduler.address)
    assert not cache_directory.exists()
    assert summarize_report(result) == summarize_report(run_command(*arguments))


@pytest.mark.models
def test_tasks_of_killed_worker_are_rerun(dask_client, text_pairs):
    worker_pids = dask_client.run(os.getpid)

    def list_busy_workers():
        return [worker for worker, tasks in dask_client.processing().items() if tasks]

    with ThreadPoolExecutor() as thread_pool:
        future = thread_pool.submit(compare_many, text_pairs, executor=dask_client.get_executor())
        while not (busy_workers := list_busy_workers()):
            assert not future.done()
            time.sleep(0.005)
        os.kill(worker_pids[busy_workers[0]], signal.SIGKILL)
        assert [verdict.ok for verdict in future.result(timeout=120)] == [True, False] * 8


def test_unreachable_scheduler_or_missing_dask_is_error(run_command, monkeypatch):
    monkeypatch.setattr("semdiff.inference.cluster._CONNECT_TIMEOUT_SECONDS", 0.2)
    arguments = "diff", "--text", "a", "a", "--scheduler"
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        closed_address = f"tcp://127.0.0.1:{unlistening_socket.getsockname()[1]}"
        for address, message in [(closed_address, "No Dask scheduler"), ("", "needs an address")]:
            result = run_command(*arguments, address)
            assert result.returncode == 2
            assert message in result.stderr
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "`dask` extra" in run_command(*arguments, closed_address).stderr
