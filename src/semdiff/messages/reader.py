"""Converts messages of any supported format to turns, by dispatching to the parsers.

A malformed message raises ValueError. The caller adds the file and the line.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from semdiff.io.keys import get_type_name, normalize_key, normalize_keys
from semdiff.io.objects import dump_model
from semdiff.messages.content import TEXT_PART_TYPES
from semdiff.messages.extra_fields import RESPONSE_FIELDS, Extra, collect_item, merge_extra
from semdiff.messages.parsers import anthropic_messages, chat_completions, plain, responses
from semdiff.messages.turns import Turn

# The first parser that does not return None determines the turns of a message.
_PARSERS: tuple[Callable[[dict[str, Any]], list[Turn] | None], ...] = (
    plain.parse_message,
    chat_completions.parse_completion,
    lambda message: responses.parse_response(message, _parse_message),
    responses.parse_tool_item,
    anthropic_messages.parse_tool_block,
)


def is_message(value: Any) -> bool:
    """Return whether `value` is clearly a message, and not data that has a `role` key."""
    if not isinstance(value, dict):
        return False
    message = {normalize_key(str(key)): item for key, item in value.items()}
    return (
        is_reply(message) or responses.is_function_item(message) or plain.is_role_message(message)
    )


def is_reply(body: dict[str, Any]) -> bool:
    """Return whether `body` is a complete response body of a supported API."""
    return (
        chat_completions.is_reply(body)
        or responses.is_reply(body)
        or anthropic_messages.is_reply(body)
    )


def read_messages(messages: Iterable[Any]) -> Iterator[Turn]:
    """Yield the turns of `messages`, with `Turn.number` set to the 1-based message index.

    The Responses API logs the text and each call of a step as separate items, which are merged
    into one turn. An item of an unknown type goes to the `extra` of an adjacent turn, preferably
    an assistant turn.

    Raises:
        ValueError: A message is malformed.
    """
    open_step: Turn | None = None  # not yielded yet, since further items may belong to it
    previous_turn: Turn | None = None
    unknown_items: list[Extra] = []
    for number, message in enumerate(messages, 1):
        if not (turns := _parse_message(message)):
            unknown_items.append(collect_item("items", message))
        for turn in turns:
            turn.number = number
            if unknown_items:
                owner = previous_turn if previous_turn and turn.role != "assistant" else turn
                owner.add_extra(*unknown_items)
                unknown_items = []
            is_step_item = turn.role == "assistant" and responses.is_step_item(message)
            if open_step and is_step_item:
                open_step.merge_turn(turn)
                continue
            if open_step:
                yield open_step
            previous_turn = turn
            open_step = turn if is_step_item else None
            if not is_step_item:
                yield turn
    if previous_turn and previous_turn.role == "assistant":
        previous_turn.add_extra(*unknown_items)
    elif any(unknown_items):
        open_step = Turn("assistant", "", number=number, extra=merge_extra(*unknown_items))
    if open_step:
        yield open_step


def read_reply(body: Any) -> Turn:
    """Return the assistant turn of a response body or a message.

    Raises:
        ValueError: `body` is malformed, or is not exactly one assistant turn.
    """
    turns = _parse_message(body)
    if len(turns) != 1 or turns[0].role != "assistant":
        raise ValueError("this is not an assistant message")
    if turns[0].extra:  # servers add statistics, which are not part of the answer
        turns[0].extra.pop(RESPONSE_FIELDS, None)
    return turns[0]


def extract_request_messages(request: dict[str, Any]) -> list[Any]:
    """Return the messages of a request body, preceded by its `system` or `instructions` prompt."""
    messages = request.get("messages") or request.get("input") or []
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if system_prompt := request.get("system") or request.get("instructions"):
        return [{"role": "system", "content": system_prompt}, *messages]
    return list(messages)


def convert_sdk_objects(message: Any) -> Any:
    """Convert SDK objects to JSON data at any depth, since histories mix them with dicts."""
    if hasattr(message, "model_dump"):
        return dump_model(message)
    if isinstance(message, dict):
        return {key: convert_sdk_objects(value) for key, value in message.items()}
    return list(map(convert_sdk_objects, message)) if isinstance(message, list | tuple) else message


def _parse_message(raw_message: Any) -> list[Turn]:
    """Return the turns of one message. Reasoning and items of unknown types have none."""
    if not isinstance(raw_message, dict):
        raise ValueError('a turn must be an object with "role" and "content"')
    message = normalize_keys(raw_message)
    try:
        for parser in _PARSERS:
            if turns := parser(message):
                break
    except KeyError as error:
        raise ValueError(f"unsupported message format: {error} is missing") from error
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError("unsupported message format: a field has the wrong type") from error
    if not turns:
        _reject_text_without_role(message)
        return []
    if message is not raw_message and (extra := turns[-1].extra):
        # `extra` is compared as data, so its keys need their original spelling.
        raw_keys = dict(zip(message, map(str, raw_message), strict=True))
        turns[-1].extra = {raw_keys.get(key, key): value for key, value in extra.items()}
    return turns


def _reject_text_without_role(message: dict[str, Any]) -> None:
    """Raise ValueError if `message` may hold text, which skipping it would lose."""
    message_type = get_type_name(message)
    if not message_type or message_type.endswith("message") or message_type in TEXT_PART_TYPES:
        raise ValueError('this turn has no "role"')
