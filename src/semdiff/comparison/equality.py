"""Explains a failed `==` between values that hold `Means`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from semdiff.comparison.compare import compare_pairs
from semdiff.comparison.expectation import Expectation
from semdiff.comparison.options import resolve_options
from semdiff.io.jsonpath import KeyPath, format_path
from semdiff.io.values import to_builtin_types
from semdiff.verdict import Verdict


def explain_inequality(left: Any, right: Any) -> Verdict | None:
    """Return the failing verdict for the operands of `==`.

    Return None if neither holds `Means`, or if they differ only in Python types, as (1,) and [1].
    """
    try:
        for expected, actual in ((right, left), (left, right)):
            paths = tuple(map(format_path, _find_expectations(to_builtin_types(expected), ())))
            if paths:
                [verdict] = compare_pairs([(expected, actual)], resolve_options(policy={}))
                # The note suggests a policy, which only `Means` accepts.
                differences = tuple(
                    difference
                    if difference.path.startswith(paths)
                    else replace(difference, note=None)
                    for difference in verdict.differences
                )
                return Verdict(differences, verdict.decisions) if differences else None
    except Exception:  # the assertion has failed already, and must remain the reported error
        return None
    return None


def _find_expectations(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, Expectation):
        yield path
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _find_expectations(item, (*path, key))
