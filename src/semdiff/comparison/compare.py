"""Compares values under resolved options."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from semdiff.cascade.plan import create_verdict_job
from semdiff.comparison.options import Options, prepare_context
from semdiff.comparison.policy import check_rules_used
from semdiff.comparison.tree import TreeComparator
from semdiff.errors import SemdiffError
from semdiff.inference.executors import run_jobs_on_executor
from semdiff.verdict import Verdict

if TYPE_CHECKING:
    from concurrent.futures import Executor


def compare_pairs(
    pairs: Iterable[Sequence[Any]], options: Options, executor: Executor | None = None
) -> list[Verdict]:
    """Return the verdict of each `(expected, actual)` or `(expected, actual, context)`."""
    if executor is not None:
        _check_executor(executor)
        options = replace(options, executor=executor)
    comparators = [_create_comparator(pair, options) for pair in pairs]
    if not comparators:
        return []
    _check_policy(comparators, options)
    return _compute_verdicts(comparators, options)


def compare_with_any(accepted: Sequence[Any], actual: Any, options: Options) -> Verdict:
    """Return the verdict against an `accepted` value that `actual` matches, or else the closest."""
    comparators = [TreeComparator(expected, actual, options) for expected in accepted]
    _check_policy(comparators, options)
    if len(comparators) > 1:  # an identical value goes first, since it needs no model
        comparators.sort(key=lambda comparator: not comparator.is_identical())
    failures = []
    for comparator in comparators:
        [verdict] = _compute_verdicts([comparator], options)
        if verdict.ok:
            return verdict
        failures.append(verdict)
    return max(failures, key=_measure_closeness)


def _measure_closeness(verdict: Verdict) -> tuple[int, int, float]:
    min_score = min(difference.score or 0 for difference in verdict.differences)
    return len(verdict.decisions), -len(verdict.differences), min_score


def _create_comparator(pair: Sequence[Any], options: Options) -> TreeComparator:
    if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
        size = f" of {len(pair)} items" if isinstance(pair, tuple | list) else ""
        raise SemdiffError(
            "A pair is (expected, actual) or (expected, actual, context), not a"
            f" {type(pair).__name__}{size}."
        )
    if len(pair) == 3:
        context = prepare_context(pair[2], options.redaction)
        options = replace(options, context=context or options.context)
    return TreeComparator(pair[0], pair[1], options)


def _check_executor(executor: object) -> None:
    from concurrent.futures import Executor

    if not isinstance(executor, Executor):
        raise SemdiffError(
            f"executor={executor!r:.80} is not a `concurrent.futures.Executor`. For a Dask client,"
            " pass client.get_executor()."
        )


def _check_policy(comparators: Sequence[TreeComparator], options: Options) -> None:
    used_rules = {rule for comparator in comparators for rule in comparator.used_rules}
    check_rules_used(options.rules, used_rules)


def _compute_verdicts(comparators: Sequence[TreeComparator], options: Options) -> list[Verdict]:
    jobs = [create_verdict_job(comparator.create_plan()) for comparator in comparators]
    return run_jobs_on_executor(jobs, options.runtime, options.executor)
