"""Replay of one recorded conversation against one target."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from semdiff.decisions import TurnDifference
from semdiff.errors import SemdiffError
from semdiff.messages.content import read_content
from semdiff.messages.tool_definitions import normalize_tool_definitions
from semdiff.messages.turns import ToolCall, Turn, interleave_results
from semdiff.targets.client import TargetClient
from semdiff.targets.target import DEFAULT_SEED, RequestError, TargetRequest
from semdiff.transcripts.exchanges import ExchangeProgress, split_exchanges
from semdiff.transcripts.implied_tools import infer_tool_definitions
from semdiff.transcripts.redaction import redact_call, redact_turn
from semdiff.transcripts.request_config import RequestConfig
from semdiff.transcripts.tool_results import ToolResultProvider
from semdiff.transcripts.turn_comparator import TurnComparator
from semdiff.transcripts.turn_location import TurnLocation

# The steps allowed per exchange beyond the baseline's. Stubs could otherwise feed an infinite loop.
_MAX_EXTRA_STEPS = 10


@dataclass(frozen=True)
class ReplayOverrides:
    """The settings in which a replay differs from its baseline.

    Attributes:
        system: The system prompt. None keeps the recorded one, and a blank string removes it.
        tools: The normalized tool definitions. None keeps the recorded ones.
        stubs: By tool name, the result of any call that has no recorded result.
    """

    system: str | None = None
    tools: list[dict[str, Any]] | None = None
    stubs: Mapping[str, str] = field(default_factory=dict)


class Replay:
    """The state of one scenario's replay. An instance can be run only once."""

    def __init__(
        self,
        name: str,
        baseline: list[Turn],
        overrides: ReplayOverrides,
        comparator: TurnComparator,
    ) -> None:
        self.name = name
        self._overrides = overrides
        self._redaction = comparator.redaction
        script = _build_script(baseline)
        if overrides.system is not None:
            script = _replace_system_prompt(script, overrides.system)
        self._script = [_normalize_tools(turn, name) for turn in script]
        self._exchanges = split_exchanges(self._script)
        self._exchange_index = 0
        self._result_provider = ToolResultProvider(self._exchanges, overrides.stubs, comparator)
        self._config = RequestConfig()
        calls = [call for turn in self._script for call in turn.calls]
        has_definitions = overrides.tools is not None or any(turn.tools for turn in self._script)
        self.inferred_tools = [] if has_definitions else infer_tool_definitions(calls)
        self._output_turns: list[Turn] = []
        self._history: list[Turn] = []
        self.unresolved_call: TurnDifference | None = None
        """Describes the tool call at which the replay stopped early, if it did."""

    @property
    def expected_request_count(self) -> int:
        """The number of requests if the target takes the same steps as the baseline."""
        return sum(1 for turn in self._script if _is_generated(turn))

    async def run(self, client: TargetClient) -> list[Turn]:
        """Replay the scenario, and return its turns redacted and prepared for storage.

        Raises:
            RequestError: If a request fails. The message includes the turn number.
        """
        is_answered = False
        for turn in self._script:
            is_prompt_turn = self._config.apply_turn(turn)
            if not _is_generated(turn):
                self._output_turns.append(turn)
                if not is_prompt_turn:
                    self._history.append(turn)
                if turn.role == "user":
                    self._exchange_index += 1
                    is_answered = False
            elif not is_answered:
                is_answered = await self._replay_step(turn, client)
            if self.unresolved_call:
                break
        stored_config = RequestConfig()
        return [
            stored_config.prepare_stored_turn(redact_turn(turn, self._redaction))
            for turn in interleave_results(self._output_turns)
        ]

    async def _replay_step(self, recorded_step: Turn, client: TargetClient) -> bool:
        """Request one step for `recorded_step`, and return whether the target has answered.

        If `recorded_step` is the last of its exchange, up to `_MAX_EXTRA_STEPS` more are requested.
        """
        exchange = self._exchanges[self._exchange_index]
        for extra_step_count in range(_MAX_EXTRA_STEPS + 1):
            step = await self._request_step(client)
            if not _has_pending_calls(step):
                return True
            await self._resolve_calls(
                step, recorded_step, is_limit_reached=extra_step_count == _MAX_EXTRA_STEPS
            )
            if _has_pending_calls(step) or recorded_step is not exchange.steps[-1]:
                break
            # If the baseline ends with a call or its result, an answer would have no counterpart.
            is_unanswered = exchange.progress < ExchangeProgress.ANSWERED
            if is_unanswered and self._result_provider.are_all_matched(recorded_step.calls):
                break
        return False

    async def _request_step(self, client: TargetClient) -> Turn:
        """Request the next assistant turn, and append it to the output and the history."""
        tools = self._overrides.tools
        if tools is None:
            tools = self._config.tools or self.inferred_tools
        request = TargetRequest(
            self.name,
            [*self._config.prompt, *self._history],
            tools,
            self._config.response_format,
            temperature=0,
            seed=DEFAULT_SEED,
        )
        turn_number = len(interleave_results(self._output_turns)) + 1
        try:
            step = await client.request_reply(request)
        except RequestError as error:
            raise RequestError(f"turn {turn_number}: {error}") from None
        step = replace(
            step,
            number=turn_number,
            prompt_hash=None,
            tools=[] if tools is self.inferred_tools else tools,
            response_format=request.response_format,
        )
        self._output_turns.append(step)
        self._history.append(step)
        return step

    async def _resolve_calls(
        self, step: Turn, recorded_step: Turn, *, is_limit_reached: bool
    ) -> None:
        """Attach a result to every pending call of `step`, or else to none of them."""
        provider = self._result_provider
        calls = [call for call in step.calls if call.awaits_result]
        matches = [await provider.match_call(call, self._exchange_index) for call in calls]
        results = list(map(provider.get_result, calls, matches, strict=True))
        is_last_step = recorded_step is self._script[-1]
        if is_last_step and all(match and not match.result for match in matches):
            return  # the baseline ends with the same pending calls
        if None in results:
            call = calls[results.index(None)]
            cause = f"no result is recorded for it, and there is no --stub {call.name}=RESULT"
            self._stop_at_call(call, step, recorded_step, cause)
        elif is_limit_reached:
            cause = (
                f"it is still calling tools {_MAX_EXTRA_STEPS} steps after the baseline answered"
            )
            self._stop_at_call(calls[0], step, recorded_step, cause)
        else:
            for call, result in zip(calls, results, strict=True):
                call.result = result

    def _stop_at_call(self, call: ToolCall, step: Turn, recorded_step: Turn, cause: str) -> None:
        user_turn = self._exchanges[self._exchange_index].user
        question = redact_turn(user_turn, self._redaction).text if user_turn else None
        recorded_call = self._result_provider.find_unmatched_call(call.name, self._exchange_index)
        location = TurnLocation(recorded_step, step, question)
        self.unresolved_call = location.create_unresolved_call_difference(
            redact_call(call, self._redaction),
            recorded_call and redact_call(recorded_call, self._redaction),
            cause,
        )


def _build_script(baseline: list[Turn]) -> list[Turn]:
    """Return the turns to replay: `baseline` up to its last generated turn.

    An assistant turn before the first user turn cannot be requested, so it becomes prefilled.
    """
    first_user_index = next(
        (index for index, turn in enumerate(baseline) if turn.role == "user"), len(baseline)
    )
    script = [
        replace(turn, is_prefilled=True)
        if index < first_user_index and turn.role == "assistant"
        else turn
        for index, turn in enumerate(baseline)
    ]
    while script and not _is_generated(script[-1]):
        script.pop()
    return script


def _replace_system_prompt(script: list[Turn], prompt: str) -> list[Turn]:
    """Return `script` with `prompt` as its only system prompt, preserving `cache_control`."""
    config = RequestConfig()
    messages = [turn for turn in script if not config.apply_turn(turn)]
    cache_controls = [
        part.get("cache_control") for turn in config.prompt for part in turn.parts or ()
    ]
    text, parts = read_content(prompt, next(filter(None, cache_controls), None))
    return [Turn("system", text, parts=parts), *messages] if text.strip() else messages


def _normalize_tools(turn: Turn, scenario_name: str) -> Turn:
    try:
        return replace(turn, tools=normalize_tool_definitions(turn.tools)) if turn.tools else turn
    except ValueError as error:
        raise SemdiffError(f"{scenario_name}: turn {turn.number}: {error}.") from error


def _is_generated(turn: Turn) -> bool:
    return turn.role == "assistant" and not turn.is_prefilled


def _has_pending_calls(step: Turn) -> bool:
    return any(call.awaits_result for call in step.calls)
