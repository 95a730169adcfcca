"""Interception of the requests and responses of an OpenAI or Anthropic client.

The SDK's HTTP client is wrapped, so one code path covers `create`, `parse`, `stream`, raw
responses and beta methods. The caller receives the SDK's own objects.
"""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager
from typing import Any, Protocol

import httpx2

from semdiff.errors import SemdiffError
from semdiff.messages.reader import is_reply
from semdiff.messages.streaming import StreamedReply

_UNRECORDABLE_MESSAGE = (
    "cannot be recorded. Request it with the unwrapped client, and log it with `add`"
)


class ResponseListener(Protocol):
    def on_response(self, request_body: dict[str, Any], response_body: dict[str, Any]) -> None:
        """Handle a successful model request once its response is complete."""

    def defer_errors(self) -> AbstractContextManager[None]:
        """Suppress exceptions, which would make the SDK retry a request that is already billed."""


def wrap_client[Client](client: Client, listener: ResponseListener) -> Client:
    """Return a copy of the SDK client `client` that reports model responses to `listener`."""
    http_client = getattr(client, "_client", None)
    if not (
        isinstance(http_client, httpx2.Client | httpx2.AsyncClient) and hasattr(client, "copy")
    ):
        raise SemdiffError(
            f"A {type(client).__name__} cannot be wrapped: `client` must be a client of openai 3"
            " or anthropic 2. Record the turns of other clients with `add`."
        )
    wrapper_class = (
        _RecordingHttpClient
        if isinstance(http_client, httpx2.Client)
        else _AsyncRecordingHttpClient
    )
    wrapped_client: Client = client.copy(http_client=wrapper_class(http_client, listener))
    return wrapped_client


class _HttpClientProxy:
    """Shares the connections and settings of the user's HTTP client without modifying it."""

    def __init__(self, delegate: Any, listener: ResponseListener) -> None:
        self._delegate = delegate
        self._listener = listener

    def __getattr__(self, name: str) -> Any:
        return getattr(self._delegate, name)


class _RecordingHttpClient(_HttpClientProxy, httpx2.Client):
    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        return _intercept_response(self._delegate.send(request, **options), request, self._listener)

    def close(self) -> None:
        self._delegate.close()


class _AsyncRecordingHttpClient(_HttpClientProxy, httpx2.AsyncClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await self._delegate.send(request, **options)
        return _intercept_response(response, request, self._listener)

    async def aclose(self) -> None:
        await self._delegate.aclose()


def _intercept_response(
    response: httpx2.Response, request: httpx2.Request, listener: ResponseListener
) -> httpx2.Response:
    """Return `response`, patched so that its body reaches `listener` as the SDK reads it."""
    if not (response.is_success and "json" in request.headers.get("content-type", "")):
        return response
    if "amazon.eventstream" in response.headers.get("content-type", ""):
        with listener.defer_errors():
            raise ValueError(f"a Bedrock stream {_UNRECORDABLE_MESSAGE}")
        return response
    collector = _ResponseCollector(request, listener)
    if response.is_closed:  # the body has already been read
        collector.feed_chunk(response.content)
        collector.feed_chunk(None)
        return response
    original_iter_bytes, original_aiter_bytes = response.iter_bytes, response.aiter_bytes

    def iter_bytes(chunk_size: int | None = None) -> Iterator[bytes]:
        for chunk in original_iter_bytes(chunk_size):
            collector.feed_chunk(chunk)
            yield chunk
        collector.feed_chunk(None)

    async def aiter_bytes(chunk_size: int | None = None) -> AsyncIterator[bytes]:
        async for chunk in original_aiter_bytes(chunk_size):
            collector.feed_chunk(chunk)
            yield chunk
        collector.feed_chunk(None)

    vars(response).update(iter_bytes=iter_bytes, aiter_bytes=aiter_bytes)
    return response


class _ResponseCollector:
    """Reports a response once, when it is complete. An interrupted stream is never reported."""

    def __init__(self, request: httpx2.Request, listener: ResponseListener) -> None:
        self._listener = listener
        self._is_collecting = False
        self._chunks: list[bytes] = []
        with listener.defer_errors():
            self._request_body = json.loads(request.content or b"{}")
            self._is_collecting = "messages" in self._request_body or "input" in self._request_body
            self._stream = StreamedReply() if self._request_body.get("stream") else None

    def feed_chunk(self, chunk: bytes | None) -> None:
        """Process the next chunk of the response body. None marks the end of the body."""
        if not self._is_collecting:
            return
        with self._listener.defer_errors():
            if response_body := self._parse_chunk(chunk):
                self._is_collecting = False
                self._listener.on_response(self._request_body, response_body)

    def _parse_chunk(self, chunk: bytes | None) -> dict[str, Any] | None:
        """Return the response body if `chunk` completes a model's reply, or else None."""
        if self._stream:
            self._stream.feed(b"\n" if chunk is None else chunk)
            return self._stream.body
        if chunk is not None:
            self._chunks.append(chunk)
            return None
        content = b"".join(self._chunks).lstrip()
        body = json.loads(content) if content.startswith(b"{") else {}
        if not is_reply(body) or body.get("status") in ("failed", "cancelled"):
            return None
        if body.get("status") in ("queued", "in_progress"):
            raise ValueError(f"a background response {_UNRECORDABLE_MESSAGE}")
        return body
