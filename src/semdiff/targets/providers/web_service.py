"""A URL as the target: each request is a POST whose JSON body is rendered from a template."""

import re
import sys
import uuid
from typing import Any

import httpx2

from semdiff.errors import SemdiffError
from semdiff.io.json import format_json
from semdiff.io.jsonpath import find_paths, parse_jsonpath
from semdiff.messages.turns import Turn
from semdiff.targets import http
from semdiff.targets.chat_messages import build_chat_messages
from semdiff.targets.credentials import get_origin, read_explicit_key
from semdiff.targets.outputs import parse_output
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import RequestError, Target, TargetRequest

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_PLACEHOLDER_NAMES = ("input", "messages", "system", "tools", "temperature", "seed", "conversation")


class WebServiceClient(ProviderClient):
    def __init__(self, target: Target) -> None:
        self._url = target.model
        get_origin(self._url)  # validates the URL
        self._template = {"messages": "{{messages}}"} if target.body is None else target.body
        names = set(_PLACEHOLDER.findall(format_json(self._template)))
        if not names.issubset(_PLACEHOLDER_NAMES) or names.isdisjoint(("input", "messages")):
            placeholders = ", ".join("{{" + name + "}}" for name in _PLACEHOLDER_NAMES)
            raise SemdiffError(
                "The body must contain {{input}} or {{messages}}, and may contain only these"
                f" placeholders: {placeholders}."
            )
        self._omits_system_prompt = names.isdisjoint(("system", "messages"))
        if self._omits_system_prompt and target.requires_system_prompt:
            raise SemdiffError(
                "--system has no effect: the body has no {{system}} or {{messages}}."
            )
        self._output_path = target.output
        if self._output_path:
            parse_jsonpath(self._output_path)  # validates the path
        headers = http.build_headers(read_explicit_key(target), target)
        self._http_client = http.create_client(headers)
        self._run_id = uuid.uuid4()
        self._has_warned = False

    async def send_request(self, request: TargetRequest) -> Turn:
        if request.attempt and request.system_prompt and self._omits_system_prompt:
            self._warn_of_omitted_prompt()
        # A service may store the history under this ID, so it must be unique to each attempt.
        conversation_id = uuid.uuid5(self._run_id, ascii((request.scenario, request.attempt)))
        values = {
            "input": request.last_user_text if request.input is None else request.input,
            "messages": build_chat_messages(request.turns, with_cache_control=True),
            "system": request.system_prompt,
            "tools": request.tools,
            "temperature": request.temperature,
            "seed": request.seed,
            "conversation": str(conversation_id),
        }
        body = _render_template(self._template, values)
        response = await http.post_json(self._http_client, self._url, body)
        return parse_output(self._extract_output(response), request)

    async def close(self) -> None:
        await self._http_client.aclose()

    def _warn_of_omitted_prompt(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            print("semdiff: the body has no {{system}}, so no prompt is sent", file=sys.stderr)

    def _extract_output(self, response: httpx2.Response) -> Any:
        content_type = response.headers.get("Content-Type", "")
        if not self._output_path and content_type.startswith("text/plain"):
            return response.text
        body = http.parse_json_body(response)
        paths = list(find_paths(self._output_path or "$", body))
        if len(paths) != 1:
            raise RequestError(
                f"{self._output_path} matches {len(paths) or 'no'} values in the reply"
                f" {format_json(body)}"
            )
        output = body
        for key in paths[0]:
            output = output[key]
        return output


def _render_template(template: Any, values: dict[str, Any]) -> Any:
    """Return `template` with `values` substituted. A sole placeholder keeps its value's type.

    Substitution is on parsed JSON and in one pass, so a user's text can neither alter the body's
    structure nor have placeholders of its own expanded.
    """
    if isinstance(template, dict):
        return {key: _render_template(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [_render_template(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if match := _PLACEHOLDER.fullmatch(template):
        return values[match[1]]

    def format_value(match: re.Match[str]) -> str:
        value = values[match[1]]
        return value if isinstance(value, str) else format_json(value)

    return _PLACEHOLDER.sub(format_value, template)
