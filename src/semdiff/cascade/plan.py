"""The plan of a comparison: the findings that are known, and the steps that need a model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from semdiff.decisions import Decision, Difference
from semdiff.errors import SemdiffError
from semdiff.inference.jobs import InferenceJob, gather_jobs
from semdiff.verdict import Verdict

MAX_MODEL_CALLS = 5000


class PendingStep(NamedTuple):
    max_model_calls: int
    """An upper bound on the premises that the NLI model reads for this step."""
    start: Callable[[], InferenceJob[list[Decision]]]


type Plan = list[Decision | PendingStep]


def count_model_calls(plan: Sequence[Decision | PendingStep]) -> int:
    return sum(step.max_model_calls for step in plan if isinstance(step, PendingStep))


def map_findings(plan: Plan, transform: Callable[[Decision], Decision]) -> Plan:
    """Return `plan` with `transform` applied to each finding, including those still pending."""

    def run_step(step: PendingStep) -> InferenceJob[list[Decision]]:
        return list(map(transform, (yield from step.start())))

    return [
        step._replace(start=partial(run_step, step))
        if isinstance(step, PendingStep)
        else transform(step)
        for step in plan
    ]


def check_model_call_limit(call_count: int) -> None:
    if call_count > MAX_MODEL_CALLS:
        raise SemdiffError(
            f"This comparison could take over {MAX_MODEL_CALLS:,} model calls, which is the limit."
            " Compare it in parts, or give fields that are not prose the mode 'identical'."
        )


def create_verdict_job(plan: Plan) -> InferenceJob[Verdict]:
    """Return the job that executes `plan` and gives its verdict.

    Raises:
        SemdiffError: If `plan` exceeds `MAX_MODEL_CALLS`. This is raised before any job starts.
    """
    check_model_call_limit(count_model_calls(plan))

    def compute_verdict() -> InferenceJob[Verdict]:
        findings = yield from execute_plan(plan)
        return Verdict(
            tuple(finding for finding in findings if isinstance(finding, Difference)),
            tuple(finding for finding in findings if not isinstance(finding, Difference)),
        )

    return compute_verdict()


def execute_plan(plan: Plan) -> InferenceJob[list[Decision]]:
    """Run the pending steps as one batch, and return all findings in the order of `plan`."""
    jobs = (step.start() for step in plan if isinstance(step, PendingStep))
    results = iter((yield from gather_jobs(jobs)))
    return [
        finding
        for step in plan
        for finding in (next(results) if isinstance(step, PendingStep) else [step])
    ]
