"""Properties of `gather_jobs`, with integers as requests and their negations as responses."""

from itertools import zip_longest

from hypothesis import given
from hypothesis import strategies as st

from semdiff.inference.jobs import gather_jobs, request_scores, run_job

# For each job, the batches that it yields.
JOB_BATCHES = st.lists(
    st.lists(st.lists(st.integers(), min_size=1, max_size=3), max_size=4), max_size=5
)


def create_job(batches):
    responses = []
    for batch in batches:
        responses.append((yield from request_scores(batch)))
    return responses


def negate_requests(batch):
    return [-request for request in batch]


def run_and_record_batches(job):
    batches = []

    def handle_batch(batch):
        batches.append(batch)
        return negate_requests(batch)

    return run_job(job, handle_batch), batches


@given(JOB_BATCHES)
def test_each_job_receives_its_own_responses(job_batches):
    results = run_job(gather_jobs(map(create_job, job_batches)), negate_requests)
    assert results == [list(map(negate_requests, batches)) for batches in job_batches]


@given(JOB_BATCHES)
def test_requests_of_each_round_form_one_batch(job_batches):
    _, actual = run_and_record_batches(gather_jobs(map(create_job, job_batches)))
    rounds = zip_longest(*job_batches, fillvalue=[])
    assert actual == [[request for batch in batches for request in batch] for batches in rounds]


@given(JOB_BATCHES, JOB_BATCHES)
def test_nested_gathers_yield_same_batches_as_flat_gather(left, right):
    nested = gather_jobs(gather_jobs(map(create_job, group)) for group in (left, right))
    (left_results, right_results), batches = run_and_record_batches(nested)
    flat = gather_jobs(map(create_job, left + right))
    assert (left_results + right_results, batches) == run_and_record_batches(flat)


def test_empty_request_list_yields_no_batch():
    assert run_and_record_batches(request_scores([])) == ([], [])
