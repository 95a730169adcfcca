"""Conversion of diff inputs to report items, with the model calls of all inputs batched."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from semdiff.cascade.plan import create_verdict_job
from semdiff.comparison.options import Options
from semdiff.comparison.policy import PolicyRule, check_rules_used
from semdiff.comparison.tree import TreeComparator
from semdiff.decisions import ABSENT, SEVERITIES, Severity, TurnDifference
from semdiff.errors import SemdiffError
from semdiff.inference.executors import run_jobs_on_executor
from semdiff.inference.jobs import InferenceJob
from semdiff.io.json import JSONL_SUFFIXES
from semdiff.messages.turns import Conversation, Turn
from semdiff.outcome import ReportItem
from semdiff.transcripts.config_changes import find_config_changes
from semdiff.transcripts.conversations import (
    compare_conversations,
    compare_tool_calls,
    remove_tool_calls,
)
from semdiff.transcripts.sources import DiffInput
from semdiff.transcripts.turn_comparator import TurnComparator
from semdiff.transcripts.turn_location import TurnLocation
from semdiff.verdict import Verdict


@dataclass(frozen=True)
class DiffScope:
    """The parts of a conversation to compare, and the lowest severity that fails."""

    fail_on: Severity = "high"
    only_tools: bool = False
    ignored_tools: frozenset[str] = frozenset()

    def is_failure(self, severity: Severity) -> bool:
        """Return whether `severity` is at least as severe as `fail_on`."""
        return SEVERITIES.index(severity) <= SEVERITIES.index(self.fail_on)


def parse_diff_scope(fail_on: str, only: str | None, ignored_tools: Iterable[str]) -> DiffScope:
    """Validate a user's transcript options and return them as a `DiffScope`.

    Args:
        fail_on: "high", "medium" or "low", case-insensitive.
        only: "tools", case-insensitive, to compare only tool calls. None compares everything.
        ignored_tools: The names of the tools whose calls are ignored. A string is one name.

    Raises:
        SemdiffError: If `fail_on` or `only` is invalid.
    """
    severity = next((name for name in SEVERITIES[1:] if name == str(fail_on).lower()), None)
    if severity is None:
        raise SemdiffError(f"fail_on (--fail-on) must be high, medium or low, not {fail_on!r}.")
    if only is not None and str(only).lower() != "tools":
        raise SemdiffError(f"only (--only) must be 'tools', not {only!r}.")
    tool_names = [ignored_tools] if isinstance(ignored_tools, str) else ignored_tools
    return DiffScope(severity, only is not None, frozenset(tool_names))


def diff_inputs(
    inputs: Iterable[DiffInput], options: Options, scope: DiffScope
) -> list[ReportItem]:
    """Compare the two sides of every input.

    All inputs are read, and the policy is validated, before any model runs.

    Args:
        inputs: Pairs of conversations or of documents.
        options: The policy and the other comparison options.
        scope: Applies to conversations only.

    Returns:
        One item per input, in the order of `inputs`.

    Raises:
        SemdiffError: If a baseline has no turns, a policy path matches nothing, a comparison
            fails to run, or `scope` is not the default although no input is a conversation.
    """
    planner = _DiffPlanner(options, scope)
    plans = [planner.plan_input(diff_input) for diff_input in inputs]
    if not planner.has_conversations and scope != DiffScope():
        raise SemdiffError(
            "--fail-on, --only and --ignore-tool are for transcripts, but no input is a transcript."
        )
    check_rules_used(options.rules, planner.used_rules)
    jobs = [plan for plan in plans if not isinstance(plan, ReportItem)]
    job_results = iter(run_jobs_on_executor(jobs, options.runtime, options.executor))
    items = [plan if isinstance(plan, ReportItem) else next(job_results) for plan in plans]
    return list(map(_skip_missing_document, items)) if planner.has_conversations else items


class _DiffPlanner:
    """Plans the comparison of each input, and tracks which policy rules the inputs match."""

    def __init__(self, options: Options, scope: DiffScope) -> None:
        self._options = options
        self._scope = scope
        self._comparator = TurnComparator(options)
        self._required_rules = {rule for rule in options.rules if rule.mode != "free"}
        self.used_rules: set[PolicyRule] = set()
        self.has_conversations = False

    def plan_input(self, diff_input: DiffInput) -> ReportItem | InferenceJob[ReportItem]:
        """Return the item if it needs no comparison, or else a job that returns it."""
        name, expected, actual = diff_input
        if expected is ABSENT:
            return ReportItem(name, "added")
        if isinstance(expected, Conversation):
            return self._plan_conversations(name, expected, actual)
        if actual is ABSENT:
            return _create_missing_item(name, None)
        tree_comparator = TreeComparator(expected, actual, self._options)
        self.used_rules |= tree_comparator.used_rules
        return _create_document_item(name, create_verdict_job(tree_comparator.create_plan()))

    def _plan_conversations(
        self, name: str, expected: Conversation, actual: Conversation
    ) -> ReportItem | InferenceJob[ReportItem]:
        if not expected.turns:
            raise SemdiffError(f"The baseline of {name} has no turns, so nothing could fail.")
        self.has_conversations = True
        self._track_used_rules(expected.turns)
        if actual is ABSENT:
            return _create_missing_item(name, (expected.turn_count, 0))
        item = ReportItem(name, "unchanged", turn_counts=(expected.turn_count, actual.turn_count))
        if expected is actual:
            return item
        config_changes = find_config_changes(expected.turns, actual.turns, self._options.redaction)
        item = replace(item, config_changes=tuple(config_changes))
        if expected.turns == actual.turns:
            return item
        self._track_used_rules(actual.turns)
        compare_turns = compare_tool_calls if self._scope.only_tools else compare_conversations
        job = compare_turns(
            remove_tool_calls(expected.turns, self._scope.ignored_tools),
            remove_tool_calls(actual.turns, self._scope.ignored_tools),
            self._comparator,
        )
        return self._add_verdict(item, job)

    def _add_verdict(
        self, item: ReportItem, job: InferenceJob[list[TurnDifference]]
    ) -> InferenceJob[ReportItem]:
        """Return `item` with the differences of `job`, most severe first, and their status."""
        try:
            differences = yield from job
        except SemdiffError as error:
            raise SemdiffError(f"{item.id}: {error}") from error
        differences.sort(
            key=lambda difference: (
                SEVERITIES.index(difference.severity),
                difference.expected_turn or difference.actual_turn,
            )
        )
        if differences and self._scope.is_failure(severity := differences[0].severity):
            item = replace(item, status="error" if severity == "harness-error" else "regressed")
        return replace(item, verdict=Verdict(tuple(differences)))

    def _track_used_rules(self, turns: list[Turn]) -> None:
        """Add the rules that match `turns` to `used_rules`, until all required rules are in it."""
        if self._required_rules <= self.used_rules:
            return
        for rules in self._comparator.iterate_used_rules(turns):
            self.used_rules |= rules
            if self._required_rules <= self.used_rules:
                return


def _create_document_item(name: str, job: InferenceJob[Verdict]) -> InferenceJob[ReportItem]:
    return ReportItem.from_verdict(name, (yield from job))


def _create_missing_item(name: str, turn_counts: tuple[int, int] | None) -> ReportItem:
    difference = TurnLocation(None, None).create_difference(
        "high", "dropped", "the candidate has no such file", "$", name
    )
    return ReportItem(name, "missing", Verdict((difference,)), turn_counts)


def _skip_missing_document(item: ReportItem) -> ReportItem:
    """Mark a missing file that is not a transcript as skipped.

    A README or a file of tool definitions is not a scenario, and a replay does not copy it.
    """
    is_document = item.turn_counts is None and Path(item.id).suffix.lower() not in JSONL_SUFFIXES
    return ReportItem(item.id, "skipped") if item.status == "missing" and is_document else item
