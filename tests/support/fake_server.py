"""A loopback server that returns scripted responses in the format of the requested API."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from support import message_builders

_APIS = {
    "completions": (message_builders.build_chat_reply, message_builders.build_chat_events),
    "responses": (message_builders.build_responses_reply, message_builders.build_responses_events),
    "messages": (message_builders.build_anthropic_reply, message_builders.build_anthropic_events),
    "chat": (message_builders.build_ollama_reply, None),
}


class RawResponse(NamedTuple):
    status: int
    body: Any = ""
    headers: Any = ()


class BrokenStream(NamedTuple):
    """A response that ends after the first half of `step`."""

    step: message_builders.Step
    is_clean: bool = False
    """Whether the connection closes without an HTTP error."""


HANG, SLOW_BODY = "hang", "slow body"


class ReceivedRequest(NamedTuple):
    path: str
    headers: Any
    body: Any


class FakeServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.script, self.stopping = [], [], threading.Event()

    def set_responses(self, *script):
        """Set the responses, in order. The last repeats, and a function gets the request body."""
        self.script = list(script)

    @property
    def bodies(self):
        return [request.body for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(ReceivedRequest(self.path, self.headers, body))
        script = self.server.script
        action = script.pop(0) if len(script) > 1 else script[0]
        with contextlib.suppress(ConnectionError):
            self._perform_action(action(body) if callable(action) else action, body)

    def _perform_action(self, action, body):
        if action == HANG:
            self.server.stopping.wait()
        elif action == SLOW_BODY:
            self._send_headers(200, {"Content-Type": "application/json"})
            while not self.server.stopping.wait(0.02):
                self.wfile.write(b" ")
        elif isinstance(action, RawResponse):
            is_text = isinstance(action.body, str)
            content_type = {"Content-Type": "text/html" if is_text else "application/json"}
            self._send_headers(action.status, content_type | dict(action.headers))
            self.wfile.write((action.body if is_text else json.dumps(action.body)).encode())
        else:
            self._send_reply(action, body)

    def _send_reply(self, action, body):
        step = action.step if isinstance(action, BrokenStream) else action
        build_reply, build_events = _APIS[self.path.partition("?")[0].rpartition("/")[2]]
        headers = {
            "Content-Type": "text/event-stream" if body.get("stream") else "application/json"
        }
        chunks = (
            encode_sse(build_events(step))
            if body.get("stream")
            else [json.dumps(build_reply(step)).encode()]
        )
        if not (isinstance(action, BrokenStream) and action.is_clean):
            headers["Content-Length"] = str(sum(map(len, chunks)))
        self._send_headers(200, headers)
        for chunk in chunks[: len(chunks) // 2] if isinstance(action, BrokenStream) else chunks:
            self.wfile.write(chunk)

    def _send_headers(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


def encode_sse(events):
    event_lines = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
    lines = [
        f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n"
        for name, event in zip(event_lines, events, strict=True)
    ]
    if not event_lines[0]:  # Chat Completions
        lines.append("data: [DONE]\n\n")
    return [line.encode() for line in lines]
