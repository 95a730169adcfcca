"""Converts the tool definitions and response format of a request to Chat Completions format."""

from pathlib import Path
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.io.documents import read_document
from semdiff.messages.content import get_cache_control


def normalize_tool_definitions(definitions: Any) -> list[dict[str, Any]]:
    """Convert tool definitions of any supported API. A provider's built-in tool is unchanged.

    Raises:
        ValueError: `definitions` is not a list of objects, or a function has no name.
    """
    if not isinstance(definitions, list) or not all(
        isinstance(definition, dict) for definition in definitions
    ):
        raise ValueError("tool definitions must be a list of objects")
    return list(map(_normalize_definition, definitions))


def read_tool_definitions(path: Path) -> list[dict[str, Any]]:
    """Read and normalize a list of tool definitions, at the top level or under `tools`.

    Raises:
        SemdiffError: The file is unreadable or its definitions are invalid.
    """
    document = read_document(path)
    try:
        return normalize_tool_definitions(
            document.get("tools") if isinstance(document, dict) else document
        )
    except ValueError as error:
        raise SemdiffError(f"{path}: {error}.") from error


def extract_response_format(request: dict[str, Any]) -> dict[str, Any] | None:
    """Return the response format of a request body, or None if it requests plain text."""
    response_format: dict[str, Any] | None = request.get("response_format")
    for key in ("text", "output_config"):  # Responses and Anthropic
        response_format = response_format or (request.get(key) or {}).get("format")
    if not response_format or response_format.get("type") == "text":
        return None
    if "schema" not in response_format:
        return response_format
    schema_fields = {key: value for key, value in response_format.items() if key != "type"}
    return {"type": "json_schema", "json_schema": {"name": "answer"} | schema_fields}


def _normalize_definition(definition: dict[str, Any]) -> dict[str, Any]:
    function = definition.get("function", definition)
    is_function = definition.get("type") in (None, "function") or "input_schema" in definition
    if not is_function:
        return definition
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise ValueError('a tool definition has no "name"')
    fields = {key: function[key] for key in ("name", "description", "strict") if function.get(key)}
    schema = function.get("parameters") or function.get("input_schema")
    fields["parameters"] = schema or {"type": "object", "properties": {}}
    return {"type": "function", "function": fields} | get_cache_control(definition)
