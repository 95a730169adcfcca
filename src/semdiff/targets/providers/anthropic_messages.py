"""`anthropic/MODEL`: the Messages API, which accepts neither a temperature nor a seed."""

from collections.abc import Iterator, Sequence
from typing import Any

import anthropic
import httpx2

from semdiff.io.json import convert_decimals_to_floats
from semdiff.messages.content import get_cache_control, remove_cache_control
from semdiff.messages.streaming import StreamedReply
from semdiff.messages.turns import ToolCall, Turn, count_system_turns
from semdiff.targets import http
from semdiff.targets.chat_messages import assign_call_ids, get_arguments_object
from semdiff.targets.credentials import ANTHROPIC, list_omitted_headers, resolve_server
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import RequestError, Target, TargetRequest

_DEFAULT_MAX_TOKENS = 8192
_MAX_TOKENS_WITHOUT_STREAMING = 20_000
_MAX_CACHE_BREAKPOINTS = 4
_MAX_CONTINUATIONS = 10

type _JsonObject = dict[str, Any]


class AnthropicClient(ProviderClient):
    def __init__(self, target: Target) -> None:
        self._target = target
        self._server = resolve_server(ANTHROPIC, target)
        self._omitted_headers: dict[str, Any] = dict.fromkeys(
            list_omitted_headers(ANTHROPIC, self._server, target), anthropic.omit
        )
        self._sdk_client = anthropic.AsyncAnthropic(**http.build_sdk_options(self._server, target))

    async def send_request(self, request: TargetRequest) -> Turn:
        """Send `request`, and continue the reply while it ends in `pause_turn`.

        The API pauses a long turn with built-in tools, and resumes it when the content is resent.
        """
        body = self._build_body(request)
        message = await self._create_message(body)
        reply = http.parse_reply(message)
        for _ in range(_MAX_CONTINUATIONS):
            content = message.get("content") if reply.finish_reason == "pause_turn" else None
            if not isinstance(content, list):
                break
            paused_message = {"role": "assistant", "content": convert_decimals_to_floats(content)}
            continuation = await self._create_message(
                body | {"messages": [*body["messages"], paused_message]}
            )
            http.parse_reply(continuation)  # raises if the body is an error
            message = continuation | {"content": [*content, *(continuation.get("content") or ())]}
            reply = http.parse_reply(message)
        if reply.finish_reason == "pause_turn":  # not retryable: each request would be billed again
            raise RequestError(
                f"the reply ends in pause_turn after {_MAX_CONTINUATIONS} continuations"
            )
        reply.model = reply.model or self._target.name
        reply.raw_message = message.get("content")
        return reply

    async def close(self) -> None:
        await self._sdk_client.close()

    async def _create_message(self, body: _JsonObject) -> Any:
        is_streamed = body["max_tokens"] > _MAX_TOKENS_WITHOUT_STREAMING or bool(body.get("stream"))
        try:
            async with self._sdk_client.messages.with_streaming_response.create(
                model=self._target.name,
                messages=[],
                max_tokens=body["max_tokens"],
                extra_body=body | ({"stream": True} if is_streamed else {}),
                extra_headers=self._omitted_headers,
            ) as sdk_response:
                response = sdk_response.http_response
                await response.aread()
        except anthropic.APIStatusError as error:
            raise http.create_status_error(error.response) from error
        except (anthropic.APIConnectionError, httpx2.RequestError) as error:
            raise http.create_connection_error(self._server.url, error) from error
        return _parse_stream(response) if is_streamed else http.parse_json_body(response)

    def _build_body(self, request: TargetRequest) -> _JsonObject:
        system_turn_count = count_system_turns(request.turns)
        schema = request.response_schema
        body: _JsonObject = {
            "max_tokens": self._target.max_tokens or _DEFAULT_MAX_TOKENS,
            "system": _build_system_prompt(request.turns[:system_turn_count]),
            "tools": list(map(_convert_tool, request.tools)),
            "messages": _build_messages(request.turns[system_turn_count:]),
            "output_config": schema and {"format": {"type": "json_schema", "schema": schema}},
        }
        body = {key: value for key, value in body.items() if value} | self._target.parameters
        body = {
            key: convert_decimals_to_floats(value)
            for key, value in body.items()
            if value is not None
        }
        # An application marks its newest turn in each request, so a transcript may mark every turn.
        for block in _find_cache_breakpoints(body)[_MAX_CACHE_BREAKPOINTS:]:
            del block["cache_control"]
        return body


def _parse_stream(response: httpx2.Response) -> Any:
    stream = StreamedReply()
    try:
        stream.feed(response.content + b"\n")
    except (ValueError, LookupError, TypeError) as error:
        raise RequestError(f"the stream is malformed: {error}", is_retryable=True) from error
    if stream.body is None:
        raise RequestError("the stream ended before the reply was complete", is_retryable=True)
    return stream.body


def _build_system_prompt(system_turns: Sequence[Turn]) -> str | list[_JsonObject]:
    if any(turn.parts for turn in system_turns):
        return [block for turn in system_turns for block in _build_blocks(turn)]
    return "\n\n".join(turn.text for turn in system_turns)


def _build_messages(turns: Sequence[Turn]) -> list[_JsonObject]:
    """Merge consecutive turns of one role, and skip empty messages, which the API rejects."""
    messages: list[_JsonObject] = []
    for role, blocks in _iterate_role_blocks(turns):
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})
    for message in messages:
        if len(message["content"]) == 1 and message["content"][0].keys() == {"type", "text"}:
            message["content"] = message["content"][0]["text"]
    return messages


def _iterate_role_blocks(turns: Sequence[Turn]) -> Iterator[tuple[str, list[_JsonObject]]]:
    """Yield each role with its content blocks. System turns and tool results become "user"."""
    for turn_index, turn in enumerate(turns):
        if turn.role != "assistant":
            yield "user", _build_blocks(turn)
            continue
        calls = list(assign_call_ids(turn, turn_index))
        if turn.raw_message and calls:
            yield "assistant", list(turn.raw_message)
        else:
            tool_uses = [_build_tool_use(call, call_id) for call, call_id in calls]
            yield "assistant", _build_blocks(turn) + tool_uses
        results = [
            _build_tool_result(call.result, call_id) for call, call_id in calls if call.result
        ]
        yield "user", results


def _build_blocks(turn: Turn) -> list[_JsonObject]:
    parts = turn.parts or [{"type": "text", "text": turn.text}]
    return [_convert_part(part) for part in parts if part["type"] != "text" or part["text"].strip()]


def _convert_part(part: _JsonObject) -> _JsonObject:
    if part["type"] != "image_url":
        return part
    url = part["image_url"]["url"]
    source = {"type": "url", "url": url}
    if url.startswith("data:"):
        media_type, _, data = url.removeprefix("data:").partition(";base64,")
        source = {"type": "base64", "media_type": media_type, "data": data}
    return {"type": "image", "source": source} | get_cache_control(part)


def _build_tool_use(call: ToolCall, call_id: str) -> _JsonObject:
    arguments = get_arguments_object(call)
    return {"type": "tool_use", "id": call_id, "name": call.name, "input": arguments}


def _build_tool_result(result: Turn, call_id: str) -> _JsonObject:
    block: _JsonObject = {"type": "tool_result", "tool_use_id": call_id, "content": result.text}
    if result.parts:  # `cache_control` belongs on the result block, not on its content
        block["content"] = list(map(remove_cache_control, _build_blocks(result)))
        block |= get_cache_control(result.parts[-1])
    if result.is_error:
        block["is_error"] = True
    return block


def _convert_tool(tool: _JsonObject) -> _JsonObject:
    if "function" not in tool:
        return tool
    fields = {key: value for key, value in tool["function"].items() if key != "parameters"}
    return fields | {"input_schema": tool["function"]["parameters"]} | get_cache_control(tool)


def _find_cache_breakpoints(body: _JsonObject) -> list[_JsonObject]:
    """Return the objects with `cache_control`: body, tools, system, then newest messages first."""
    contents = [message["content"] for message in reversed(body.get("messages", ()))]
    return [
        block
        for blocks in ([body], body.get("tools"), body.get("system"), *contents)
        if isinstance(blocks, list)
        for block in blocks
        if "cache_control" in block
    ]
