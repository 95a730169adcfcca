"""Assembles a streamed reply into the response body that the API returns without streaming."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2

from semdiff.io.json import parse_json

type _JsonObject = dict[str, Any]

_EVENT_STREAM_HEADERS = httpx2.Headers({"content-type": "text/event-stream"})
_PLACEHOLDER_REQUEST = httpx2.Request("GET", "/")  # never sent: EventSource requires one
_TEXT_KEY_BY_DELTA_TYPE = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class StreamedReply:
    """Incremental parser for a Chat Completions, Responses or Anthropic event stream.

    Attributes:
        body: The response body. It is None until the terminal event has been fed, and stays
            None if an error event precedes that.
    """

    def __init__(self) -> None:
        self.body: _JsonObject | None = None
        self._chat = _ChatCompletionAccumulator()
        self._anthropic = _AnthropicAccumulator()
        self._partial_line = b""
        self._has_failed = False

    def feed(self, chunk: bytes) -> None:
        """Process the next bytes of the server-sent events, which may be split at any offset.

        Raises:
            ValueError: An event is malformed.
        """
        lines, _, self._partial_line = (self._partial_line + chunk).rpartition(b"\n")
        try:
            for data in _decode_data_fields(lines):
                body = self._process_data(data)
                if self.body is None and not self._has_failed:
                    self.body = body
        except (TypeError, AttributeError, LookupError, RecursionError) as error:
            raise ValueError(f"unsupported event format: {error!r:.80}") from error

    def _process_data(self, data: str) -> _JsonObject | None:
        """Dispatch the data of one event, and return the body if the event is terminal."""
        if data == "[DONE]" and self._chat.has_events:  # some servers send no finish reason
            return self._chat.build_body(None)
        if not data.startswith("{"):
            return None
        event: _JsonObject = json.loads(data)
        event_type = event.get("type")
        if event.get("error") or event_type in ("error", "response.failed"):
            self._has_failed = True
            return None
        if "choices" in event:
            return self._chat.add_event(event)
        if event_type in ("response.completed", "response.incomplete"):
            response: _JsonObject = event["response"]  # complete, so no deltas are accumulated
            return response
        return self._anthropic.add_event(event)


def _decode_data_fields(lines: bytes) -> Iterator[str]:
    """Yield the value of each `data` field in complete `lines` of an event stream.

    The APIs send one JSON document per line, and the last event may lack its blank line. So
    every line is terminated as an event, and the decoder needs no state between calls.
    """
    if not lines:
        return
    lines.decode()  # raises for invalid UTF-8, which EventSource would replace silently
    response = httpx2.Response(
        200,
        headers=_EVENT_STREAM_HEADERS,
        stream=httpx2.ByteStream(lines.replace(b"\n", b"\n\n") + b"\n\n"),
        request=_PLACEHOLDER_REQUEST,
    )
    # An event with a generated image exceeds the default size limit.
    for event in httpx2.EventSource(response, max_event_size=None):
        yield event.data.strip()


@dataclass(slots=True)
class _PartialCall:
    id: str | None
    name: str | None = None
    argument_fragments: list[str] = field(default_factory=list)

    def is_continued_by(self, call_id: str | None, name: str | None) -> bool:
        """Match a delta to this call. Some servers reuse one index for all calls, or omit IDs."""
        return not name or (call_id in (None, self.id) and self.name in (None, "", name))


class _ChatCompletionAccumulator:
    """Accumulates the deltas of the first choice of a Chat Completions stream."""

    def __init__(self) -> None:
        self.has_events = False
        self._model: str | None = None
        self._text_fragments: dict[str, list[str]] = {"content": [], "refusal": []}
        self._calls: list[_PartialCall] = []
        self._latest_call_by_index: dict[int | None, _PartialCall] = {}

    def add_event(self, event: _JsonObject) -> _JsonObject | None:
        """Add one chunk, and return the body if the chunk has a finish reason."""
        self.has_events = True
        self._model = event.get("model") or self._model
        for choice in event["choices"] or ():
            if choice.get("index"):
                continue
            delta = choice.get("delta") or {}
            for key, fragments in self._text_fragments.items():
                fragments.append(delta.get(key) or "")
            for call_delta in delta.get("tool_calls") or ():
                self._add_call_delta(call_delta)
            if legacy_delta := delta.get("function_call"):
                self._add_call_delta({"function": legacy_delta})
            if finish_reason := choice.get("finish_reason"):
                return self.build_body(finish_reason)
        return None

    def build_body(self, finish_reason: str | None) -> _JsonObject:
        message: _JsonObject = {
            key: "".join(fragments) for key, fragments in self._text_fragments.items()
        }
        message["tool_calls"] = [
            {"id": call.id, "name": call.name, "arguments": "".join(call.argument_fragments)}
            for call in self._calls
        ]
        choice = {"message": message, "finish_reason": finish_reason}
        return {"model": self._model, "choices": [choice]}

    def _add_call_delta(self, delta: _JsonObject) -> None:
        function = delta.get("function") or delta.get("custom") or {}
        index, call_id, name = delta.get("index"), delta.get("id"), function.get("name")
        call = self._latest_call_by_index.get(index)
        if call is None or not call.is_continued_by(call_id, name):
            call = self._latest_call_by_index[index] = _PartialCall(call_id)
            self._calls.append(call)
        call.name = call.name or name
        call.argument_fragments.append(function.get("arguments") or function.get("input") or "")


class _AnthropicAccumulator:
    """Accumulates the content blocks of an Anthropic Messages stream."""

    def __init__(self) -> None:
        self._model: str | None = None
        self._blocks: dict[int, _JsonObject] = {}
        self._text_fragments: defaultdict[tuple[int, str], list[str]] = defaultdict(list)

    def add_event(self, event: _JsonObject) -> _JsonObject | None:
        """Add one event, and return the body if it has a stop reason. Ignore unknown events."""
        match event.get("type"):
            case "message_start":
                self._model = event["message"].get("model")
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                self._add_block_delta(event["index"], event["delta"])
            case "message_delta" if stop_reason := event["delta"].get("stop_reason"):
                return {
                    "role": "assistant",
                    "content": list(map(self._build_block, self._blocks)),
                    "model": self._model,
                    "stop_reason": stop_reason,
                }
        return None

    def _add_block_delta(self, index: int, delta: _JsonObject) -> None:
        block = self._blocks[index]  # raises if the block never started: its text would be lost
        if key := _TEXT_KEY_BY_DELTA_TYPE.get(delta["type"]):
            self._text_fragments[index, key].append(delta[key])
        elif delta["type"] == "citations_delta":
            block["citations"] = [*(block.get("citations") or ()), delta["citation"]]

    def _build_block(self, index: int) -> _JsonObject:
        block = dict(self._blocks[index])
        for key in ("text", "thinking", "signature"):
            if text := "".join(self._text_fragments[index, key]):
                block[key] = (block.get(key) or "") + text
        if arguments := "".join(self._text_fragments[index, "partial_json"]):
            block["input"] = arguments
            with suppress(ValueError):  # truncated JSON stays a string
                block["input"] = parse_json(arguments)
        return block
