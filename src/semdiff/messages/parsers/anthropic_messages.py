"""Parser for the content blocks of Anthropic's Messages API.

The message around the blocks is a plain message. Responses and LangChain use similar blocks, so
their block types are recognized here too.
"""

import re
from typing import Any

from semdiff.io.keys import get_type_name, normalize_keys
from semdiff.messages.content import TEXT_PART_TYPES
from semdiff.messages.extra_fields import BUILT_IN_RESULTS, Extra, collect_item
from semdiff.messages.known_keys import collect_result_extra
from semdiff.messages.tool_calls import (
    ParsedCall,
    create_call_turn,
    create_result_turn,
    parse_tool_call,
)
from semdiff.messages.turns import Turn

type _Block = dict[str, Any]

_CALL_BLOCK_SUFFIXES = ("tool_use", "tool_call", "function_call")
_NON_CALL_BLOCK_PATTERN = re.compile(
    r"(?:input_|output_)?text|refusal|\w*(?:thinking|reasoning|tool_result)"
)


def is_reply(body: dict[str, Any]) -> bool:
    """Return whether `body` is a complete response of the Messages API."""
    return "stop_reason" in body and "role" in body


def parse_tool_block(block: _Block) -> list[Turn] | None:
    """Parse a `tool_use` or `tool_result` block that is logged outside a message."""
    block_type = get_type_name(block) or ""
    if block_type.endswith("tool_use"):
        return [create_call_turn(block)]
    if block_type == "tool_result":
        return [_parse_result_block(block)]
    return None


def split_tool_results(content: list[Any]) -> tuple[list[Turn], list[Any]]:
    """Return the `tool_result` blocks of a user message as turns, and the remaining content."""
    results, remaining_content = [], []
    for block in content:
        if get_type_name(block) == "tool_result":
            results.append(_parse_result_block(block))
        else:
            remaining_content.append(block)
    return results, remaining_content


def normalize_blocks(content: Any) -> list[_Block]:
    """Return the blocks of an assistant message with normalized keys and types.

    The result is empty if `content` is data, such as a list of products that each have a `type`.
    """
    if not isinstance(content, list):
        return []
    block_types = [get_type_name(block) or "" for block in content]
    if not (all(block_types) and any(map(_is_known_block_type, block_types))):
        return []
    return [
        normalize_keys(block) | {"type": block_type}
        for block, block_type in zip(content, block_types, strict=True)
    ]


def parse_unlisted_calls(blocks: list[_Block], listed_calls: list[ParsedCall]) -> list[ParsedCall]:
    """Return the calls in `blocks` that are not in `listed_calls`, the message's `tool_calls`.

    LangChain stores a call in both, but omits built-in calls from `tool_calls`.
    """
    names = {call.name for call, _ in listed_calls}
    ids = {call.id for call, _ in listed_calls}
    unlisted_calls = []
    for block in blocks:
        if block["type"].endswith(_CALL_BLOCK_SUFFIXES):
            call, extra = parse_tool_call(block)
            if call.name not in names or (call.id and None not in ids and call.id not in ids):
                unlisted_calls.append((call, extra))
    return unlisted_calls


def collect_block_extras(blocks: list[_Block]) -> list[Extra]:
    """Return the blocks that are not text, a refusal or a call, as entries of `Turn.extra`."""
    return [
        collect_item(BUILT_IN_RESULTS if block_type.endswith("tool_result") else "parts", block)
        for block in blocks
        if (block_type := block["type"]) not in TEXT_PART_TYPES
        and block_type != "refusal"
        and not block_type.endswith(_CALL_BLOCK_SUFFIXES)
    ]


def join_refusal_blocks(blocks: list[_Block]) -> str:
    return "".join([block["refusal"] for block in blocks if block["type"] == "refusal"])


def join_text_blocks(blocks: list[_Block]) -> str:
    """Join the text blocks as paragraphs, unless whitespace already separates them.

    A citation splits a sentence into several blocks, so cited text is joined without separators.
    """
    text_blocks = [block for block in blocks if block["type"] in TEXT_PART_TYPES]
    has_citations = any(block.get("citations") for block in text_blocks)
    text = ""
    for block in text_blocks:
        if text and not (has_citations or text[-1].isspace() or block["text"][:1].isspace()):
            text += "\n\n"
        text += block["text"]
    return text


def _is_known_block_type(block_type: str) -> bool:
    return block_type.endswith(_CALL_BLOCK_SUFFIXES) or bool(
        _NON_CALL_BLOCK_PATTERN.fullmatch(block_type)
    )


def _parse_result_block(raw_block: _Block) -> Turn:
    block = normalize_keys(raw_block)
    call_id = block.get("tool_use_id") or block.get("tool_call_id")
    content_key = "content" if "content" in block else "output"
    result = create_result_turn(block, block.get(content_key), call_id)
    result.add_extra(collect_result_extra(raw_block, content_key))
    return result
