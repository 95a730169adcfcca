"""Parser for a response body of OpenAI's Chat Completions API."""

from typing import Any

from semdiff.io.keys import normalize_keys
from semdiff.messages.extra_fields import (
    RESPONSE_FIELDS,
    Extra,
    collect_extra,
    collect_item,
    merge_extra,
)
from semdiff.messages.parsers import plain
from semdiff.messages.turns import Turn


def is_reply(body: dict[str, Any]) -> bool:
    """Return whether `body` is a chat completion, whose first choice has a message."""
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    return isinstance(choice, dict) and isinstance(choice.get("message"), dict)


def parse_completion(completion: dict[str, Any]) -> list[Turn] | None:
    """Parse the first choice as an assistant turn. Further choices go to `Turn.extra`."""
    if not is_reply(completion):
        return None
    choice = completion["choices"][0]
    metadata = {
        "model": completion.get("model"),
        "system_fingerprint": completion.get("system_fingerprint"),
        "finish_reason": choice.get("finish_reason"),
    }
    message = {"content": None} | normalize_keys(choice["message"]) | metadata
    [turn] = plain.parse_with_role(message, "assistant")
    if extra := _collect_completion_extra(completion):
        turn.add_extra({RESPONSE_FIELDS: extra})
    return [turn]


def _collect_completion_extra(completion: dict[str, Any]) -> Extra:
    first_choice, *other_choices = completion["choices"]
    return merge_extra(
        collect_extra(completion, ("choices",), is_metadata=True),
        collect_extra(first_choice, ("message", "finish_reason")),
        *(collect_item("choices", choice) for choice in other_choices),
    )
