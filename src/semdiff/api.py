"""The public comparison functions and the `Means` matcher."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from semdiff.cascade.layer import Layer
from semdiff.comparison.compare import compare_pairs
from semdiff.comparison.expectation import Expectation
from semdiff.comparison.options import resolve_options
from semdiff.decisions import get_severity
from semdiff.errors import SemdiffError
from semdiff.verdict import SemanticMismatch, Verdict

if TYPE_CHECKING:
    from concurrent.futures import Executor


def compare(
    expected: Any,
    actual: Any,
    *,
    policy: str | Mapping[str, str] | None = None,
    context: str | None = None,
    threshold: float | None = None,
    layers: Sequence[str | Layer] | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> Verdict:
    """Return whether `actual` has the same meaning as `expected`.

    An option that is None takes its value from `[tool.semdiff]`.

    Args:
        expected: Text, JSON-like data, a dataclass or a pydantic model. It may hold matchers.
        actual: The output under test.
        policy: A mode for the whole value, or a mapping from JSONPath to mode.
        context: The question that both texts answer.
        threshold: A number from 0 to 1 that replaces the threshold of the final layer.
        layers: Names among structural, lexical, cosine, bertscore and nli, and custom layers.
        profile: The path of a profile from `semdiff calibrate`, "english" or "multilingual".

    Returns:
        The verdict, which is true if there is no difference.

    Raises:
        SemdiffError: If an option is invalid, an input exceeds a limit, or a model fails.
    """
    options = resolve_options(
        policy=policy, context=context, threshold=threshold, layers=layers, profile=profile
    )
    return compare_pairs([(expected, actual)], options)[0]


def compare_many(
    pairs: Iterable[Sequence[Any]],
    *,
    executor: Executor | None = None,
    policy: str | Mapping[str, str] | None = None,
    context: str | None = None,
    threshold: float | None = None,
    layers: Sequence[str | Layer] | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> list[Verdict]:
    """Compare many pairs, batching their model calls.

    Args:
        pairs: Each `(expected, actual)` or `(expected, actual, context)`.
        executor: An executor whose workers run the models.
        policy: As in `compare`.
        context: The question for each pair that has none of its own.
        threshold: As in `compare`.
        layers: As in `compare`.
        profile: As in `compare`.

    Returns:
        One verdict per pair, in the order of `pairs`.

    Raises:
        SemdiffError: As `compare` does, or if a pair is malformed or a worker fails.
    """
    options = resolve_options(
        policy=policy, context=context, threshold=threshold, layers=layers, profile=profile
    )
    return compare_pairs(pairs, options, executor)


def assert_semantically_equal(
    expected: Any,
    actual: Any,
    *,
    policy: str | Mapping[str, str] | None = None,
    context: str | None = None,
    threshold: float | None = None,
    layers: Sequence[str | Layer] | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> None:
    """Assert that `actual` has the same meaning as `expected`.

    Args:
        expected: Text, JSON-like data, a dataclass or a pydantic model. It may hold matchers.
        actual: The output under test.
        policy: As in `compare`.
        context: As in `compare`.
        threshold: As in `compare`.
        layers: As in `compare`.
        profile: As in `compare`.

    Raises:
        SemanticMismatch: If the meaning changed. It is an AssertionError.
        SemdiffError: As `compare` does.
    """
    __tracebackhide__ = True
    verdict = compare(
        expected,
        actual,
        policy=policy,
        context=context,
        threshold=threshold,
        layers=layers,
        profile=profile,
    )
    if not verdict.ok:
        raise SemanticMismatch(verdict)


class Means(Expectation):
    """Equal to any value with the same meaning: `assert reply == {"why": Means("It is valid.")}`.

    It takes `expected` and the options of `compare`. Inside another comparison, it inherits the
    options that it does not set, except `policy`. `==` raises `SemdiffError` where `compare` does.
    """

    def __eq__(self, actual: object) -> bool:
        return compare(self.expected, actual, **self._arguments).ok

    def __repr__(self) -> str:
        return f"Means({self.expected!r})"


def assert_transcripts_equal(
    expected: str | os.PathLike[str] | Sequence[Any],
    actual: str | os.PathLike[str] | Sequence[Any],
    *,
    policy: str | Mapping[str, str] | None = None,
    fail_on: Literal["high", "medium", "low"] = "high",
    only: Literal["tools"] | None = None,
    ignore_tools: Collection[str] = (),
    threshold: float | None = None,
    layers: Sequence[str | Layer] | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> None:
    """Assert that two conversations have the same tool calls and answers.

    Args:
        expected: A transcript's path, a directory of transcripts, a recorder or a list of messages.
        actual: The conversation under test, in any of the same forms.
        policy: As in `compare`. A tool's arguments are at `$.tools.NAME.ARG`.
        fail_on: The lowest severity that fails.
        only: "tools" aligns only the calls, across the whole conversation.
        ignore_tools: The names of the tools whose calls are not compared.
        threshold: As in `compare`.
        layers: As in `compare`.
        profile: As in `compare`.

    Raises:
        SemanticMismatch: If a difference has the severity `fail_on` or a higher one.
        SemdiffError: If there is no verdict, as when a user turn differs or a file is invalid.
    """
    __tracebackhide__ = True
    from semdiff.reports.model import Report
    from semdiff.reports.renderers.terminal import render_terminal
    from semdiff.transcripts.diff import diff_inputs, parse_diff_scope
    from semdiff.transcripts.log_file import get_recorded_path
    from semdiff.transcripts.sources import DiffInput, load_conversation, read_diff_inputs

    scope = parse_diff_scope(fail_on, only, ignore_tools)
    paths = [Path(side) for side in (expected, actual) if isinstance(side, str | os.PathLike)]
    options = resolve_options(
        policy=policy, threshold=threshold, layers=layers, profile=profile, inputs=paths
    )
    if len(paths) == 2 and any(map(os.path.isdir, paths)):
        inputs: Iterable[DiffInput] = read_diff_inputs(*paths)
    else:
        name = str(paths[-1]) if paths else "transcript"
        if isinstance(actual, str | os.PathLike):
            actual = get_recorded_path(Path(actual))
        conversations = load_conversation(expected, "expected"), load_conversation(actual, "actual")
        inputs = [DiffInput(name, *conversations)]
    report = Report("diff", diff_inputs(inputs, options, scope))
    if report.ok:
        return
    message = "\n" + render_terminal(report)
    if report.exit_code == 2:
        raise SemdiffError(message)
    failures = tuple(
        difference
        for item in report.items
        for difference in item.verdict.differences
        if scope.is_failure(get_severity(difference))
    )
    raise SemanticMismatch(Verdict(failures), message)
