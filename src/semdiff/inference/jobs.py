"""Inference requests, and the generator-based jobs that issue them.

A comparison is a job: a generator that yields requests and is sent their scores. It never calls a
model itself, so the same code serves one assertion or a batch that shares model calls across pairs.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, Literal, NamedTuple

# The score cache hashes these strings, and the fields of `Model` and `InferenceRequest` in order.
InferenceTask = Literal["entailment", "bertscore", "cosine", "probe", "nli-probe"]
Precision = Literal["float32", "int8"]


class Model(NamedTuple):
    """A hub ID and commit, or a local directory and the hash of its files."""

    id: str
    revision: str
    precision: Precision = "float32"
    """Scores depend on the precision, so it is part of the model's identity."""

    def __str__(self) -> str:
        return f"{self.id}@{self.revision[:7]}" + ("" if self.precision == "float32" else "/int8")


class InferenceRequest(NamedTuple):
    """One request for scores.

    task        texts                    scores
    entailment  premise, hypothesis      entailment, contradiction
    bertscore   reference, candidate     precision, recall
    cosine      query, *candidates       the query's similarity to each candidate
    probe       text                     the dot product of `weights` and the embedding
    nli-probe   premise, hypothesis      the dot product of `weights` and the NLI hidden state
    """

    task: InferenceTask
    model: Model
    texts: tuple[str, ...]
    weights: str = ""  # base64 of little-endian float32


class RemoteJob(NamedTuple):
    """A picklable factory of a job for a worker. The job that yields it is sent its result."""

    create_job: Callable[[], InferenceJob[Any]]


type Scores = tuple[float, ...]
type InferenceJob[T] = Generator[Sequence[InferenceRequest | RemoteJob], list[Any], T]


def request_scores(requests: Iterable[InferenceRequest]) -> InferenceJob[list[Scores]]:
    """Return a job whose result is the scores of `requests`, in order. It yields no empty batch."""
    batch = list(requests)
    return (yield batch) if batch else []


def run_job[T](job: InferenceJob[T], handle_batch: Callable[[Any], list[Any]]) -> T:
    """Run `job` and return its result. `handle_batch` returns the responses to each batch."""
    try:
        batch = next(job)
        while True:
            batch = job.send(handle_batch(batch))
    except StopIteration as stop:
        result: T = stop.value
        return result


def gather_jobs[T](jobs: Iterable[InferenceJob[T]]) -> InferenceJob[list[T]]:
    """Return a job whose result is the results of `jobs`, in order.

    The jobs advance in lockstep, and the requests of each round are yielded as one batch.
    """
    job_list = list(jobs)
    results: dict[int, T] = {}
    pending_batches: dict[int, Sequence[InferenceRequest | RemoteJob]] = {}

    def advance_job(index: int, responses: list[Any] | None) -> None:
        job = job_list[index]
        try:
            pending_batches[index] = next(job) if responses is None else job.send(responses)
        except StopIteration as stop:
            results[index] = stop.value

    for index in range(len(job_list)):
        advance_job(index, None)
    while pending_batches:
        batches, pending_batches = pending_batches, {}
        responses = iter((yield [request for batch in batches.values() for request in batch]))
        for index, batch in batches.items():
            advance_job(index, [next(responses) for _ in batch])
    return [results[index] for index in range(len(job_list))]
