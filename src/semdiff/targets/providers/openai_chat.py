"""`openai/MODEL`: the Chat Completions API of OpenAI or of a compatible server."""

import sys
from typing import Any

import openai

from semdiff.io.json import convert_decimals_to_floats
from semdiff.messages.content import remove_cache_control
from semdiff.messages.turns import Turn
from semdiff.targets import http
from semdiff.targets.chat_messages import build_chat_messages
from semdiff.targets.credentials import OPENAI, list_omitted_headers, resolve_server
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import Target, TargetRequest

_OPTIONAL_PARAMETERS = ("temperature", "seed", "max_tokens")


class OpenAiClient(ProviderClient):
    """Detects unsupported parameters from error responses, since a fixed list would go stale."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._server = resolve_server(OPENAI, target)
        self._rejected_parameters: set[str] = set()
        self._omitted_headers: dict[str, Any] = dict.fromkeys(
            list_omitted_headers(OPENAI, self._server, target), openai.omit
        )
        self._sdk_client = openai.AsyncOpenAI(**http.build_sdk_options(self._server, target))

    async def send_request(self, request: TargetRequest) -> Turn:
        """Send `request`, and resend it without any optional parameter that the server rejects."""
        body = self._build_body(request)
        try:
            sdk_response = await self._sdk_client.chat.completions.with_raw_response.create(
                model=self._target.name,
                messages=[],
                extra_body=body,
                extra_headers=self._omitted_headers,
            )
        except openai.APIStatusError as error:
            removable_names = [
                name
                for name in _OPTIONAL_PARAMETERS
                if name in body and name not in self._target.parameters
            ]
            if not (rejected_name := http.find_rejected_parameter(error.response, removable_names)):
                raise http.create_status_error(error.response) from error
            self._disable_parameter(rejected_name)
            return await self.send_request(request)
        except openai.APIConnectionError as error:
            raise http.create_connection_error(self._server.url, error) from error
        completion = http.parse_json_body(sdk_response.http_response)
        reply = http.parse_reply(completion)
        reply.model = reply.model or self._target.name
        choices = completion.get("choices")
        reply.raw_message = choices[0]["message"] if choices else None
        return reply

    async def close(self) -> None:
        await self._sdk_client.close()

    def _disable_parameter(self, name: str) -> None:
        # `max_tokens` needs no warning, since it is resent as `max_completion_tokens`.
        if name not in self._rejected_parameters and name != "max_tokens":
            warning = f"semdiff: {self._target.name} does not support {name}, so it is omitted"
            print(warning, file=sys.stderr)
        self._rejected_parameters.add(name)

    def _build_body(self, request: TargetRequest) -> dict[str, Any]:
        # OpenAI caches automatically and has no `cache_control`. Gateways to other models take it.
        with_cache_control = not self._server.is_official
        tools = request.tools if with_cache_control else map(remove_cache_control, request.tools)
        if self._server.is_official or "max_tokens" in self._rejected_parameters:
            max_tokens_key = "max_completion_tokens"
        else:
            max_tokens_key = "max_tokens"
        body = {
            "messages": build_chat_messages(request.turns, with_cache_control=with_cache_control),
            "tools": list(tools) or None,
            "response_format": request.response_format or None,
            "temperature": request.temperature,
            "seed": request.seed,
            max_tokens_key: self._target.max_tokens,
        }
        body = {key: value for key, value in body.items() if key not in self._rejected_parameters}
        body |= self._target.parameters
        return {
            key: convert_decimals_to_floats(value)
            for key, value in body.items()
            if value is not None
        }
