"""Matches the items of two lists one to one, in any order."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import partial

from semdiff.cascade.plan import (
    PendingStep,
    Plan,
    check_model_call_limit,
    count_model_calls,
    execute_plan,
)
from semdiff.comparison.nodes import Node
from semdiff.decisions import ABSENT, Decision, Difference
from semdiff.errors import SemdiffError
from semdiff.inference.jobs import InferenceJob, gather_jobs

MAX_CANDIDATES = 40_000

type _CompareNodes = Callable[[Node, Node], Plan]
type _Candidates = dict[tuple[int, int], Plan]


def plan_matching(
    expected: list[Node], actual: list[Node], mode: str, compare_nodes: _CompareNodes
) -> Plan:
    """Match identical items by hash, and compare each remaining item with each other."""
    actual_by_fingerprint: defaultdict[Hashable, deque[Node]] = defaultdict(deque)
    for item in actual:
        actual_by_fingerprint[item.compute_fingerprint(mode)].append(item)
    plan: Plan = []
    unmatched_expected = []
    for item in expected:
        if matches := actual_by_fingerprint.get(item.compute_fingerprint(mode)):
            plan += compare_nodes(item, matches.popleft())
        else:
            unmatched_expected.append(item)
    unmatched_actual = sorted(
        (item for items in actual_by_fingerprint.values() for item in items),
        key=lambda item: item.path,
    )
    if len(unmatched_expected) == len(unmatched_actual) == 1:  # reports the fields that changed
        return plan + compare_nodes(unmatched_expected[0], unmatched_actual[0])
    candidates = _plan_candidates(unmatched_expected, unmatched_actual, mode, compare_nodes)
    start = partial(_match_items, unmatched_expected, unmatched_actual, candidates, compare_nodes)
    return [*plan, PendingStep(sum(map(count_model_calls, candidates.values())), start)]


def _plan_candidates(
    expected: list[Node], actual: list[Node], mode: str, compare_nodes: _CompareNodes
) -> _Candidates:
    """Return the plan for each pair of indices that no exact check rules out."""
    is_actual_exact = all(item.is_exact(mode) for item in actual)
    rows = [
        row for row, item in enumerate(expected) if not (is_actual_exact and item.is_exact(mode))
    ]
    if len(rows) * len(actual) > MAX_CANDIDATES:
        raise SemdiffError(
            f"An unordered list has {len(rows):,} changed items to try against {len(actual):,}, and"
            f" the limit is {MAX_CANDIDATES:,} pairs. Sort both lists by a key instead."
        )
    candidates, call_count = {}, 0
    for row in rows:
        for column, item in enumerate(actual):
            plan = compare_nodes(expected[row], item)
            if not _has_difference(plan):
                candidates[row, column] = plan
                call_count += count_model_calls(plan)
                check_model_call_limit(call_count)
    return candidates


def _match_items(
    expected: list[Node], actual: list[Node], candidates: _Candidates, compare_nodes: _CompareNodes
) -> InferenceJob[list[Decision]]:
    results = yield from gather_jobs(map(execute_plan, candidates.values()))
    findings = dict(zip(candidates, results, strict=True))
    matching = _find_maximum_matching(
        [edge for edge in findings if not _has_difference(findings[edge])]
    )
    plan: Plan = [finding for edge in matching.items() for finding in findings[edge]]
    matched_columns = set(matching.values())
    dropped = [item for row, item in enumerate(expected) if row not in matching]
    added = [item for column, item in enumerate(actual) if column not in matched_columns]
    if len(dropped) == len(added) == 1:
        plan += compare_nodes(dropped[0], added[0])
    else:
        plan += [step for item in dropped for step in compare_nodes(item, item.with_value(ABSENT))]
        plan += [step for item in added for step in compare_nodes(item.with_value(ABSENT), item)]
    return (yield from execute_plan(plan))


def _has_difference(plan: Plan | list[Decision]) -> bool:
    return any(isinstance(step, Difference) for step in plan)


def _find_maximum_matching(edges: list[tuple[int, int]]) -> dict[int, int]:
    if not edges:
        return {}
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import maximum_bipartite_matching

    graph = csr_matrix(([1] * len(edges), tuple(zip(*edges, strict=True))))
    columns = maximum_bipartite_matching(graph, perm_type="column").tolist()
    return {row: column for row, column in enumerate(columns) if column >= 0}
