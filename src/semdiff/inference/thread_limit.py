"""Limits a model's threads, so that the worker processes on one machine share its cores."""

import os
import sys
from contextlib import suppress

_pool_size = 1


def set_pool_size(worker_count: int) -> None:
    """Record that this process is one of `worker_count` workers on its machine."""
    global _pool_size
    _pool_size = worker_count


def get_thread_limit() -> int | None:
    """Return this process's thread count, or None if it has all cores and the default is best."""
    from joblib import cpu_count  # respects CPU affinity and a container's quota

    core_count: int = cpu_count()
    process_count = _pool_size * (_read_integer_variable("PYTEST_XDIST_WORKER_COUNT") or 1)
    # Dask sets OMP_NUM_THREADS to 1 for concurrent tasks, but model calls are serialized.
    requested_count = (
        _get_dask_thread_count()
        or _read_integer_variable("OMP_NUM_THREADS")
        or core_count // process_count
    )
    thread_count = max(1, min(requested_count, core_count))
    return None if thread_count == os.cpu_count() else thread_count


def _get_dask_thread_count() -> int | None:
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # this process is a client, not a worker
            return int(distributed.get_worker().state.nthreads)
    return None


def _read_integer_variable(name: str) -> int | None:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else None
