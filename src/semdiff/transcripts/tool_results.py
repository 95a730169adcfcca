"""Results for the tool calls of a replay, from the baseline or from stubs. No tool is executed."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from semdiff.inference.scheduler import run_jobs
from semdiff.messages.turns import ToolCall, Turn
from semdiff.transcripts.exchanges import Exchange
from semdiff.transcripts.redaction import redact_call
from semdiff.transcripts.turn_comparator import TurnComparator, build_arguments_document


class ToolResultProvider:
    """Matches a target's tool calls with recorded calls, and tracks which have been matched."""

    def __init__(
        self, baseline: Sequence[Exchange], stubs: Mapping[str, str], comparator: TurnComparator
    ) -> None:
        self._stubs = stubs
        self._comparator = comparator
        self._recorded_calls = [
            (exchange_index, call)
            for exchange_index, exchange in enumerate(baseline)
            for step in exchange.steps
            for call in step.calls
        ]
        self._fingerprints = {
            id(call): self._compute_fingerprint(call) for _, call in self._recorded_calls
        }
        self._matched_call_ids: set[int] = set()

    async def match_call(self, call: ToolCall, exchange_index: int) -> ToolCall | None:
        """Return a recorded call that equals `call` under the policy, and mark it as matched.

        Return None if there is none, because the result of a different call would be incorrect.
        """
        candidates = self._rank_candidates(call.name, exchange_index)
        fingerprint = self._compute_fingerprint(call)
        match = next(
            (
                recorded
                for recorded in candidates
                if self._fingerprints[id(recorded)] == fingerprint
            ),
            None,
        )
        if match is None and self._comparator.has_semantic_tool_rules:
            match = await asyncio.to_thread(self._find_semantic_match, candidates, call)
        if match:
            self._matched_call_ids.add(id(match))
        return match

    def get_result(self, call: ToolCall, recorded_call: ToolCall | None) -> Turn | None:
        """Return the result of `recorded_call`, or else the stub for `call`, or else None."""
        if recorded_call and recorded_call.result:
            return replace(recorded_call.result, call_id=None)
        stub = self._stubs.get(call.name)
        return None if stub is None else Turn("tool", stub, name=call.name)

    def are_all_matched(self, recorded_calls: Sequence[ToolCall]) -> bool:
        """Return whether `match_call` has returned all `recorded_calls`, except built-in ones."""
        return all(self._is_matched(call) for call in recorded_calls if not call.is_built_in)

    def find_unmatched_call(self, tool_name: str, exchange_index: int) -> ToolCall | None:
        """Return the first recorded call to `tool_name` in the exchange that is not matched yet."""
        for index, call in self._recorded_calls:
            if index == exchange_index and call.name == tool_name and not self._is_matched(call):
                return call
        return None

    def _rank_candidates(self, tool_name: str, exchange_index: int) -> list[ToolCall]:
        """Return the recorded calls to `tool_name` by preference, as results change over time.

        Unmatched calls of the exchange come first, then earlier calls in reverse order, then the
        calls of later exchanges.
        """
        unmatched_calls, earlier_calls, later_calls = [], [], []
        for index, call in self._recorded_calls:
            if call.name != tool_name:
                continue
            if index == exchange_index and not self._is_matched(call):
                unmatched_calls.append(call)
            elif index <= exchange_index:
                earlier_calls.append(call)
            else:
                later_calls.append(call)
        return [*unmatched_calls, *reversed(earlier_calls), *later_calls]

    def _find_semantic_match(self, candidates: list[ToolCall], call: ToolCall) -> ToolCall | None:
        actual = self._build_redacted_arguments(call)
        for candidate in candidates:
            expected = self._build_redacted_arguments(candidate)
            job = self._comparator.compare_tool_data(expected, actual)
            if run_jobs([job], self._comparator.runtime)[0].ok:
                return candidate
        return None

    def _is_matched(self, recorded_call: ToolCall) -> bool:
        return id(recorded_call) in self._matched_call_ids

    def _build_redacted_arguments(self, call: ToolCall) -> dict[str, Any]:
        return build_arguments_document(redact_call(call, self._comparator.redaction))

    def _compute_fingerprint(self, call: ToolCall) -> object:
        return self._comparator.compute_fingerprint(redact_call(call, self._comparator.redaction))
