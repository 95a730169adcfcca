"""`ollama/MODEL`: the native API, since the OpenAI-compatible one cannot disable truncation."""

import os
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from semdiff.io.json import format_json
from semdiff.messages.content import remove_cache_control
from semdiff.messages.turns import Turn, interleave_results
from semdiff.targets import http
from semdiff.targets.chat_messages import build_chat_messages
from semdiff.targets.credentials import OLLAMA, resolve_server
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import RequestError, Target, TargetRequest

# Any other parameter goes into the request's "options".
_TOP_LEVEL_PARAMETERS = ("think", "keep_alive", "format", "truncate", "shift")
_DEFAULT_CONTEXT_SIZE = 4096
_RESERVED_REPLY_TOKENS = 2048
_BYTES_PER_TOKEN = 2.5  # low, so that the token count is overestimated


class OllamaClient(ProviderClient):
    def __init__(self, target: Target) -> None:
        self._target = target
        base_url = target.base_url or _get_default_url()
        server = resolve_server(OLLAMA, replace(target, base_url=base_url))
        self._url = server.url.rstrip("/").removesuffix("/v1").removesuffix("/api") + "/api/chat"
        self._http_client = http.create_client(http.build_headers(server.api_key, target))
        self._context_size = _DEFAULT_CONTEXT_SIZE

    async def send_request(self, request: TargetRequest) -> Turn:
        response = await http.post_json(self._http_client, self._url, self._build_body(request))
        body = http.parse_json_body(response)
        if isinstance(body, dict) and isinstance(body.get("message"), dict):
            if body.get("done") is False:
                raise RequestError(
                    "the response ended before the reply was complete", is_retryable=True
                )
            metadata = {"finish_reason": body.get("done_reason"), "model": self._target.name}
            body = body["message"] | metadata
        return http.parse_reply(body)

    async def close(self) -> None:
        await self._http_client.aclose()

    def _build_body(self, request: TargetRequest) -> dict[str, Any]:
        messages = build_chat_messages(request.turns, arguments_as_data=True)
        options = self._build_options(request)
        parameters = self._target.parameters
        body = {
            "model": self._target.name,
            "messages": list(map(_convert_images, messages)),
            "tools": list(map(remove_cache_control, request.tools)) or None,
            "format": request.response_schema or ("json" if request.response_format else None),
            "options": options,
            "stream": False,
            "truncate": False,
            "shift": False,
        } | {key: value for key, value in parameters.items() if key in _TOP_LEVEL_PARAMETERS}
        return {key: value for key, value in body.items() if value is not None}

    def _build_options(self, request: TargetRequest) -> dict[str, Any]:
        options: dict[str, Any] = {
            "temperature": request.temperature,
            "seed": request.seed,
            "num_predict": self._target.max_tokens,
            "num_ctx": self._grow_context(request),
        }
        for key, value in self._target.parameters.items():
            if key not in (*_TOP_LEVEL_PARAMETERS, "options"):
                options[key] = value
        options |= self._target.parameters.get("options") or {}
        return {key: value for key, value in options.items() if value is not None}

    def _grow_context(self, request: TargetRequest) -> int | None:
        """Return a context size that fits `request` and its reply, or None if the default does.

        The size only grows, and by doubling, since Ollama reloads the model on every change.
        """
        texts = [
            [turn.text, [call.arguments for call in turn.calls]]
            for turn in interleave_results(request.turns)
        ]
        byte_count = len(format_json([texts, request.tools]).encode(errors="replace"))
        reply_token_count = self._target.max_tokens or _RESERVED_REPLY_TOKENS
        while self._context_size < byte_count / _BYTES_PER_TOKEN + reply_token_count:
            self._context_size *= 2
        return self._context_size if self._context_size > _DEFAULT_CONTEXT_SIZE else None


def _get_default_url() -> str:
    """Return the URL for OLLAMA_HOST, whose scheme and port are optional."""
    host = os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
    if "://" in host:
        return host
    has_port = ":" in urlsplit(f"//{host}").netloc.split("]")[-1]
    return f"http://{host}" if has_port else f"http://{host}:11434"


def _convert_images(message: dict[str, Any]) -> dict[str, Any]:
    """Return `message` with its image parts moved from "content" to "images"."""
    if not isinstance(parts := message["content"], list):
        return message
    urls = [part.get("image_url", {}).get("url", "") for part in parts if part["type"] != "text"]
    if not all(url.startswith("data:") for url in urls):
        raise RequestError("Ollama supports only base64 images as attachments")
    text = "\n\n".join(part["text"] for part in parts if part["type"] == "text")
    return message | {"content": text, "images": [url.partition(",")[2] for url in urls]}
