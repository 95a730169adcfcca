"""Runs inference jobs in this process or, given an executor, on its workers.

Files, matchers and profiles stay in this process. A worker receives only the fields that need a
model, as redacted texts with their thresholds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import batched
from typing import TYPE_CHECKING, Any

from semdiff.errors import SemdiffError
from semdiff.inference.hub import summarize_error
from semdiff.inference.jobs import InferenceJob, RemoteJob, gather_jobs, run_job
from semdiff.inference.runtime import RuntimeName
from semdiff.inference.scheduler import run_jobs
from semdiff.inference.thread_limit import set_pool_size
from semdiff.progress import Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future


_JOB_BATCH_SIZE = 4096  # large enough to keep a cluster busy, and small enough to fit in memory
_TARGET_TASK_COUNT = 64
_MAX_JOBS_PER_TASK = 16
_POLL_INTERVAL_SECONDS = 3


def run_jobs_on_executor[T](
    jobs: Sequence[InferenceJob[T]], runtime: RuntimeName, executor: Executor | None
) -> list[T]:
    """Run `jobs`, and return their results in order.

    Args:
        executor: Runs each `RemoteJob` that the jobs yield. If it is None, they must yield only
            `InferenceRequest`s, which are computed in this process.

    Raises:
        SemdiffError: A model or the executor failed, or a worker has another semdiff version.
    """
    if executor is None:
        return run_jobs(jobs, runtime)
    results: list[T] = []
    with Progress() as progress:
        dispatcher = _Dispatcher(executor, runtime, progress)
        for batch in batched(jobs, _JOB_BATCH_SIZE, strict=False):
            results += run_job(gather_jobs(batch), dispatcher.run_remote_jobs)
    return results


class _Dispatcher:
    """Submits remote jobs to an executor, several per task, and shows their progress."""

    def __init__(self, executor: Executor, runtime: RuntimeName, progress: Progress) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._executor = executor
        self._runtime = runtime
        self._progress = progress
        # Threads share one model. Executors have no public size; Dask also reads `_max_workers`.
        is_single_process = isinstance(executor, ThreadPoolExecutor)
        self._pool_size = 1 if is_single_process else getattr(executor, "_max_workers", 1)
        self._submitted_count = 0
        self._completed_count = 0

    def run_remote_jobs(self, remote_jobs: Sequence[RemoteJob]) -> list[Any]:
        import pickle

        jobs_per_task = min(len(remote_jobs) // _TARGET_TASK_COUNT + 1, _MAX_JOBS_PER_TASK)
        arguments = _get_version(), self._runtime, self._pool_size
        self._submitted_count += len(remote_jobs)
        futures, results = [], []
        try:
            for batch in batched(remote_jobs, jobs_per_task, strict=False):
                # As bytes, so that a worker checks its version before it unpickles any class.
                pickled_jobs = pickle.dumps(batch)
                futures.append(self._executor.submit(run_worker_task, pickled_jobs, *arguments))
            for future in futures:
                task_results = self._wait_for_result(future)
                results += task_results
                self._completed_count += len(task_results)
                self._show_progress()
        except SemdiffError:
            raise
        except Exception as error:
            cause = ": ".join(dict.fromkeys([type(error).__name__, summarize_error(error)]))
            raise SemdiffError(
                f"The workers did not finish ({cause}). Check that they and their scheduler are"
                " running and have enough memory."
            ) from error
        finally:
            for future in futures:
                future.cancel()
        return results

    def _wait_for_result(self, future: Future[list[Any]]) -> list[Any]:
        from concurrent.futures import wait

        while not wait([future], timeout=_POLL_INTERVAL_SECONDS).done:
            self._show_progress()
            # If Dask loses its scheduler, its futures may never complete, but `submit` raises.
            self._executor.submit(int)
        return future.result()

    def _show_progress(self) -> None:
        counts = f"{self._completed_count:,} of {self._submitted_count:,}"
        self._progress.show_status(f"comparing: workers have done {counts} texts")


def run_worker_task(
    pickled_jobs: bytes, client_version: str, runtime: RuntimeName, pool_size: int
) -> list[Any]:
    """Run pickled `RemoteJob`s on a worker. It is idempotent, so a lost task can be rerun."""
    import pickle

    if client_version != _get_version():
        raise SemdiffError(
            f"A worker has semdiff {_get_version()}, whose verdicts may differ."
            f" Install {client_version} there."
        )
    set_pool_size(pool_size)
    remote_jobs: Sequence[RemoteJob] = pickle.loads(pickled_jobs)
    jobs = [remote_job.create_job() for remote_job in remote_jobs]
    return run_jobs(jobs, runtime, is_silent=True)


@cache
def _get_version() -> str:
    from importlib.metadata import version

    return version("pytest-semdiff")
