"""Inference of minimal tool definitions from the calls of a transcript that defines no tools."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from semdiff.io.values import get_json_type
from semdiff.messages.tool_definitions import normalize_tool_definitions
from semdiff.messages.turns import ToolCall


def infer_tool_definitions(calls: Iterable[ToolCall]) -> list[dict[str, Any]]:
    """Return the name and argument types of every tool in `calls` that is not built in."""
    arguments_by_tool: dict[str, list[Any]] = {}
    for call in calls:
        if call.is_built_in:
            continue
        samples = arguments_by_tool.setdefault(call.name, [])
        if isinstance(arguments := call.args, dict):
            samples.append(arguments)
    return normalize_tool_definitions(
        [
            {"name": name, "parameters": _infer_schema(samples or [{}])}
            for name, samples in arguments_by_tool.items()
        ]
    )


def _infer_schema(values: list[Any]) -> dict[str, Any]:
    """Return a JSON Schema for `values`. It is empty unless the non-null ones have one type."""
    json_types = set(map(get_json_type, values)) - {"null"}
    if len(json_types) != 1:
        return {}
    json_type = json_types.pop()
    values = [value for value in values if value is not None]
    schema: dict[str, Any] = {"type": json_type}
    if json_type == "array":
        schema["items"] = _infer_schema([item for value in values for item in value])
    if json_type == "object":
        items_by_key = defaultdict(list)
        for value in values:
            for key, item in value.items():
                items_by_key[key].append(item)
        schema["properties"] = {key: _infer_schema(items) for key, items in items_by_key.items()}
    return schema
