"""Converts the output of a function or web service to an assistant turn."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from semdiff.io.json import format_json
from semdiff.messages.reader import convert_sdk_objects, is_message, read_messages, read_reply
from semdiff.messages.turns import Turn
from semdiff.targets.target import RequestError, TargetRequest

_MESSAGE_KEYS = {"content", "tool_calls", "finish_reason", "model"}
_AGENT_RESULT_KEYS = {"output", "tool_calls", "finish_reason", "model", "system_fingerprint"}


def parse_output(output: Any, request: TargetRequest) -> Turn:
    """Return the turn for `output`: a message, a text, JSON data or, in a suite, an agent result.

    Raises:
        RequestError: `output` is none of these.
    """
    output = convert_sdk_objects(output)
    try:
        if request.attempt and (turn := _parse_agent_result(output)):
            return turn
        if isinstance(output, dict) and "tool_calls" in output and output.keys() <= _MESSAGE_KEYS:
            output = {"role": "assistant"} | output
        return read_reply(output) if is_message(output) else Turn("assistant", _to_text(output))
    except ValueError as error:
        raise RequestError(
            f"the output is not text, JSON or an assistant message: {error}"
        ) from error


def _parse_agent_result(output: Any) -> Turn | None:
    """Return an agent's final text with all of its tool calls, or None for any other `output`.

    An agent runs its tools itself. If its result were plain data, `never_calls` would miss them.
    """
    if isinstance(output, dict) and {"output"} < output.keys() <= _AGENT_RESULT_KEYS:
        return read_reply(output | {"role": "assistant", "content": _to_text(output["output"])})
    if not (isinstance(output, list) and output and is_message(output[-1])):
        return None
    newest_first = takewhile(lambda turn: turn.role != "user", reversed([*read_messages(output)]))
    steps = [turn for turn in newest_first if turn.role == "assistant"]
    if not steps:
        raise ValueError("no assistant's message follows the user's")
    return replace(steps[0], calls=tuple(call for step in reversed(steps) for call in step.calls))


def _to_text(output: Any) -> str:
    if output is None:
        return ""
    return output if isinstance(output, str) else format_json(output)
