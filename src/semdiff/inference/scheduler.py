"""Runs inference jobs in this process, with scores from the cache or else from a model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import batched
from typing import TYPE_CHECKING

from semdiff.inference import compute
from semdiff.inference.jobs import (
    InferenceJob,
    InferenceRequest,
    Model,
    Scores,
    gather_jobs,
    run_job,
)
from semdiff.inference.runtime import RuntimeName
from semdiff.progress import Progress

if TYPE_CHECKING:
    from semdiff.inference.cache import ScoreCache


_JOB_BATCH_SIZE = 64  # small enough that their sentences fit in the embedder's in-memory cache
_REQUEST_BATCH_SIZE = 128  # the cache and the progress line are updated after each batch


def run_jobs[T](
    jobs: Sequence[InferenceJob[T]], runtime: RuntimeName, *, is_silent: bool = False
) -> list[T]:
    """Run `jobs` with their requests batched, and return their results in order.

    Args:
        is_silent: Show no progress on stderr.

    Raises:
        SemdiffError: A model cannot be loaded, or fails.
    """
    with (
        Progress(is_silent=is_silent) as progress,
        closing(_Scheduler(runtime, progress)) as scheduler,
    ):
        return scheduler.run_jobs(jobs)


class _Scheduler:
    def __init__(self, runtime: RuntimeName, progress: Progress) -> None:
        self._runtime = runtime
        self._progress = progress
        self._cache: ScoreCache | None = None  # SQLite is not imported before the first request
        self._scores: dict[InferenceRequest, Scores] = {}  # for the current batch of jobs
        self._job_count = 0
        self._completed_job_count = 0
        self._computed_score_count = 0

    def run_jobs[T](self, jobs: Sequence[InferenceJob[T]]) -> list[T]:
        self._job_count = len(jobs)
        results: list[T] = []
        for batch in batched(jobs, _JOB_BATCH_SIZE, strict=False):
            results += run_job(gather_jobs(map(self._track_completion, batch)), self.get_scores)
            self._scores = {}
            self._show_progress()
        return results

    def get_scores(self, requests: Sequence[InferenceRequest]) -> list[Scores]:
        if missing := [
            request for request in dict.fromkeys(requests) if request not in self._scores
        ]:
            self._load_scores(missing)
        return [self._scores[request] for request in requests]

    def close(self) -> None:
        if self._cache:
            self._cache.close()

    def _track_completion[T](self, job: InferenceJob[T]) -> InferenceJob[T]:
        result = yield from job
        self._completed_job_count += 1
        return result

    def _load_scores(self, requests: list[InferenceRequest]) -> None:
        """Read the scores of `requests` from the cache, and compute and cache the others."""
        from semdiff.inference.cache import ScoreCache

        self._cache = self._cache or ScoreCache()
        self._scores |= self._cache.read_scores(requests)
        uncached = [request for request in requests if request not in self._scores]
        for batch in _batch_requests(uncached):
            computed = dict(zip(batch, compute.compute_scores(batch, self._runtime), strict=True))
            self._cache.write_scores(computed)
            self._scores |= computed
            self._computed_score_count += len(batch)
            self._show_progress()

    def _show_progress(self) -> None:
        parts = []
        if self._job_count > 1:
            parts.append(f"{self._completed_job_count:,} of {self._job_count:,} done")
        if self._computed_score_count:
            parts.append(f"{self._computed_score_count:,} new scores")
        if parts:
            self._progress.show_status(f"comparing: {', '.join(parts)}")


def _batch_requests(requests: list[InferenceRequest]) -> Iterator[Sequence[InferenceRequest]]:
    """Yield batches of one task and one model each, sorted by text length to reduce padding."""
    groups: defaultdict[tuple[str, Model], list[InferenceRequest]] = defaultdict(list)
    for request in requests:
        groups[request.task, request.model].append(request)
    for group in groups.values():
        group.sort(key=lambda request: sum(map(len, request.texts)))
        yield from batched(group, _REQUEST_BATCH_SIZE, strict=False)
