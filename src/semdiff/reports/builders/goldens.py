"""Builds the summary of goldens that is printed after a pytest run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypedDict

from semdiff.cascade.layer import LAYER_NAMES
from semdiff.escaping import escape_unprintable
from semdiff.verdict import Verdict

_MAX_LISTED_FILES = 10


class GoldenResult(TypedDict):
    """The result for one golden. It has only built-in types, so that xdist can serialize it."""

    status: str
    layers: dict[str, int]
    """The number of fields that each layer decided."""
    scorers: list[str]


class UnusedGolden(NamedTuple):
    path: str
    has_function: bool
    """Whether its test function exists, in which case `--semdiff-prune` keeps it."""
    is_deleted: bool


def create_golden_result(status: str, verdict: Verdict) -> GoldenResult:
    """Return the summary data of a golden with `status`, from the `verdict` of its comparison."""
    decisions = (*verdict.differences, *verdict.decisions)
    layer_by_path = {decision.path: decision.layer for decision in decisions}
    return GoldenResult(
        status=status,
        layers=dict(Counter(layer_by_path.values())),
        scorers=sorted({scorer for decision in decisions for scorer in decision.scorers}),
    )


def format_golden_summary(
    results: Iterable[GoldenResult],
    unused_goldens: Sequence[UnusedGolden],
    *,
    review_command: str,
    list_all_files: bool,
) -> list[str]:
    """Return the escaped lines of the summary.

    Args:
        results: One result for each golden that a test used.
        unused_goldens: The golden files that no test used, including the deleted ones.
        review_command: The command to suggest if changes are pending.
        lists_all: Whether to list every unused file, instead of the first few.
    """
    status_counts, layer_counts, scorers = Counter[str](), Counter[str](), set[str]()
    for result in results:
        status_counts[result["status"]] += 1
        layer_counts.update(result["layers"])
        scorers.update(result["scorers"])
    remaining_goldens = [golden for golden in unused_goldens if not golden.is_deleted]
    deleted_goldens = [golden for golden in unused_goldens if golden.is_deleted]
    lines = [_format_totals(status_counts, len(unused_goldens), len(deleted_goldens))]
    if layer_counts:
        lines.append(_format_layer_counts(layer_counts))
    lines += [f"scorer {scorer}" for scorer in sorted(scorers)]
    for label, goldens in (("deleted", deleted_goldens), ("unused", remaining_goldens)):
        listed_goldens = goldens if list_all_files else goldens[:_MAX_LISTED_FILES]
        lines += [f"{label} {golden.path}" for golden in listed_goldens]
        if omitted_count := len(goldens) - len(listed_goldens):
            lines.append(f"and {omitted_count} more")
    lines += _format_next_steps(status_counts, remaining_goldens, review_command)
    return [escape_unprintable(line) for line in lines]


def _format_totals(status_counts: Counter[str], unused_count: int, deleted_count: int) -> str:
    passed_count, written_count = status_counts["passed"], status_counts["written"]
    failed_count = status_counts.total() - passed_count - written_count
    totals = (
        f"goldens: {passed_count} passed, {failed_count} failed, {written_count} written,"
        f" {unused_count} unused"
    )
    if not deleted_count:
        return totals
    if deleted_count == unused_count:
        return f"{totals} and deleted"
    return f"{totals}, {deleted_count} of them deleted"


def _format_layer_counts(layer_counts: Counter[str]) -> str:
    """List the built-in layers in cascade order, and then the custom layers by name."""
    layers = (*LAYER_NAMES, *sorted(layer_counts.keys() - LAYER_NAMES))
    counts = (f"{layer} {layer_counts[layer]}" for layer in layers if layer_counts[layer])
    return f"fields decided by layer: {', '.join(counts)}"


def _format_next_steps(
    status_counts: Counter[str], unused_goldens: Sequence[UnusedGolden], review_command: str
) -> Iterator[str]:
    with_function_count = sum(golden.has_function for golden in unused_goldens)
    steps = (
        (status_counts["pending"], review_command, "changed"),
        (status_counts["missing"], "pytest --semdiff-record", "missing"),
        (status_counts["unredacted"], "pytest --semdiff-update", "with a secret"),
        (len(unused_goldens) - with_function_count, "pytest --semdiff-prune", "unused"),
        (
            with_function_count,
            "pytest --semdiff-prune-all",
            "unused here, whose test function exists",
        ),
    )
    return (f"next: {command}  ({count} {label})" for count, command, label in steps if count)
