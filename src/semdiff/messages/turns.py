"""The turn model: one representation of a conversation for all APIs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from semdiff.io.json import parse_json
from semdiff.limits import MAX_PARALLEL_CALLS
from semdiff.messages.extra_fields import Extra, merge_extra
from semdiff.reasoning import split_reasoning

Role = Literal["system", "user", "assistant", "tool"]

UNFINISHED_REASONS = frozenset(
    {
        "abort", "cancelled", "compaction", "error", "failed", "in_progress",
        "insufficient_system_resource", "pause_turn", "queued", "schema_enforcement_failed",
        "server_timeout",
    }
)  # fmt: skip
"""The finish reasons of a reply that is not the model's final answer."""

_MAX_LOOKBACK_STEPS = 1000  # bounds the search for the call of a tool result


@dataclass(slots=True, eq=False)
class ToolCall:
    """A tool call of an assistant turn, with its result if the conversation has one."""

    name: str
    arguments: str
    """Stored as text, since a model may generate invalid JSON."""
    id: str | None = None
    result: Turn | None = None
    is_built_in: bool = False
    """Whether the provider ran the tool, such as a web search. Then no result is expected."""

    @property
    def args(self) -> Any:
        """The parsed arguments, or their text if it is not a JSON object or array."""
        try:
            data = parse_json(self.arguments.strip() or "{}")
        except ValueError:
            return self.arguments
        return data if isinstance(data, dict | list) else self.arguments

    @property
    def awaits_result(self) -> bool:
        return self.result is None and not self.is_built_in

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ToolCall)
            and self.name == other.name
            # Uses repr, since `==` treats True as 1 and ignores the order of keys.
            and (self.arguments == other.arguments or repr(self.args) == repr(other.args))
            and self.result == other.result
        )


@dataclass(slots=True, eq=False)
class Turn:
    """A system, user, assistant or tool message. An assistant turn is also called a step."""

    role: Role
    text: str
    """The content, with a digest in place of each image or file."""
    calls: tuple[ToolCall, ...] = ()
    finish_reason: str | None = None
    is_error: bool = False
    """Whether a tool result reports an error."""
    number: int = 0
    """The 1-based index of the turn's message in the transcript."""
    parts: list[dict[str, Any]] | None = None
    """The content parts, if they hold more than text: attachments or `cache_control`."""
    name: str | None = None
    call_id: str | None = None
    """With `name`, identifies the call that a tool result belongs to."""
    model: str | None = None
    fingerprint: str | None = None
    """The provider's `system_fingerprint`, which identifies the serving configuration."""
    prompt_hash: str | None = None
    tools: list[dict[str, Any]] | None = None
    """The tool definitions of the request, in Chat Completions format."""
    response_format: dict[str, Any] | None = None
    """The response format of the request, in Chat Completions format."""
    is_prefilled: bool = False
    """Whether the application wrote this assistant turn, such as a few-shot example."""
    replaces_prompt: bool = False
    """Whether this system turn replaces the initial system turns from this point on."""
    raw_message: Any = None
    """The reply as the API returned it, since signed reasoning must be sent back unchanged."""
    extra: Extra | None = None
    """The keys of the message that have no field in this class. They are compared as data."""

    def __eq__(self, other: object) -> bool:
        """Return whether a diff would find no difference, ignoring the request's configuration."""
        return (
            isinstance(other, Turn)
            and self.text == other.text
            and self.role == other.role
            and self.calls == other.calls
            and self.is_error == other.is_error
            and self.abnormal_finish_reason == other.abnormal_finish_reason
            and (not (self.extra or other.extra) or repr(self.extra) == repr(other.extra))
        )

    @property
    def abnormal_finish_reason(self) -> str | None:
        return None if self.finish_reason in ("stop", "tool_calls") else self.finish_reason

    @property
    def answer(self) -> str:
        """The text, without the leading reasoning if this is an assistant turn."""
        return split_reasoning(self.text).answer if self.role == "assistant" else self.text

    def without_reasoning(self) -> Turn:
        """Return a copy whose text is `answer`."""
        return replace(self, text=self.answer)

    def get_stable_id(self, call: ToolCall) -> str | None:
        """Return the 1-based index of `call` in this step, or None if its name is unique.

        Stored transcripts use it instead of the provider's ID, which is random.
        """
        if len(self.calls) == 1 or [sibling.name for sibling in self.calls].count(call.name) == 1:
            return None
        return next(str(index) for index, sibling in enumerate(self.calls, 1) if sibling is call)

    def add_extra(self, *extras: Extra | None) -> None:
        """Merge `extras` into `extra`, which stays None if they are all empty."""
        if any(extras):
            self.extra = merge_extra(self.extra, *extras)

    def merge_turn(self, continuation: Turn) -> None:
        """Append the text, calls and extra fields of a later part of the same step."""
        self.text = "\n\n".join(filter(None, (self.text, continuation.text)))
        self.calls += continuation.calls
        self.finish_reason = self.finish_reason or continuation.finish_reason
        self.add_extra(continuation.extra)


class Conversation:
    """A sequence of turns in which each tool result is attached to its call.

    Attributes:
        turns: The system, user and assistant turns. Tool turns are in `ToolCall.result`.
        turn_count: The number of turns, including tool turns.
    """

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns: list[Turn] = []
        self.turn_count = 0
        self._pending_steps: list[Turn] = []
        for turn in turns:
            self.add_turn(turn)

    def add_turn(self, turn: Turn) -> None:
        """Append `turn`, or attach it to its call if it is a tool result.

        Raises:
            ValueError: `turn` has too many calls, or is a result that matches no pending call.
        """
        if len(turn.calls) > MAX_PARALLEL_CALLS:
            raise ValueError(f"the limit is {MAX_PARALLEL_CALLS:,} tool calls in one step")
        if turn.role != "tool":
            self.turns.append(turn)
            if turn.calls:
                self._pending_steps.append(turn)
        elif match := self.find_pending_call(turn):
            step, call = match
            call.result = turn
            turn.name, turn.call_id = call.name, step.get_stable_id(call)
        else:
            raise ValueError("this is a tool result, but no call before it awaits one")
        self.turn_count += 1

    def find_pending_call(self, result: Turn) -> tuple[Turn, ToolCall] | None:
        """Return the step and the call that `result` belongs to, or None if there is none.

        IDs repeat in real logs, so the latest matching step wins, and in it the first match.
        """
        steps = self._pending_steps
        while steps and all(call.result for call in steps[-1].calls):
            steps.pop()
        for step in reversed(steps[-_MAX_LOOKBACK_STEPS:]):
            for call in step.calls:
                if call.result is None and _is_matching_call(call, result):
                    return step, call
        return None


def _is_matching_call(call: ToolCall, result: Turn) -> bool:
    if result.call_id and call.id:
        return result.call_id == call.id
    return result.name == call.name if result.name else not call.is_built_in


def interleave_results(turns: Iterable[Turn]) -> list[Turn]:
    """Return `turns` with each step followed by its tool results, in the order of its calls."""
    interleaved = []
    for turn in turns:
        interleaved.append(turn)
        interleaved += [call.result for call in turn.calls if call.result]
    return interleaved


def normalize_user_text(user_turn: Turn) -> tuple[str, ...]:
    """Return a comparison key for a user turn that ignores line endings and outer whitespace."""
    return tuple(user_turn.text.strip().splitlines())


def count_system_turns(turns: list[Turn]) -> int:
    """Return the number of consecutive system turns at the start of `turns`."""
    return next((index for index, turn in enumerate(turns) if turn.role != "system"), len(turns))
