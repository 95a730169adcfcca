"""Model downloads with empty caches, from a local fake of the Hugging Face Hub."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture
def environment(tmp_path):
    cache_variables = ["HF_HOME", "HF_HUB_CACHE", "SEMDIFF_CACHE_DIR"]
    return dict.fromkeys(cache_variables, tmp_path / "empty") | {
        "HF_HUB_OFFLINE": 0,
        "NO_PROXY": "127.0.0.1",
    }


@contextmanager
def serve_hub(handler_class):
    """Yield the URL of a local server with `handler_class`."""
    with HTTPServer(("127.0.0.1", 0), handler_class) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_unreachable_hub_prints_single_error(run_semdiff, environment, get_error_message):
    texts = "The train is late.", "The train is on time."
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        hub_url = f"http://127.0.0.1:{closed_socket.getsockname()[1]}"
        result = run_semdiff("diff", "--text", *texts, HF_ENDPOINT=hub_url, **environment)
    assert "run `semdiff fetch` while online" in get_error_message(result)
    assert result.stderr.startswith("semdiff: error: Could not get the model")


def test_unknown_model_prints_single_error(run_semdiff, environment, get_error_message):
    class NotFoundHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    with serve_hub(NotFoundHandler) as hub_url:
        result = run_semdiff("calibrate", "--nli", "acme/none", HF_ENDPOINT=hub_url, **environment)
    assert "Could not get the model acme/none" in get_error_message(result)


def test_request_is_sent_despite_oversized_hub_timeout(run_python, environment):
    methods = []

    class RecordingHandler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            methods.append(self.command)
            self.send_error(404)

    script = """
from huggingface_hub import hf_hub_download
from semdiff.inference.hub import limit_hub_timeouts
limit_hub_timeouts()
hf_hub_download("acme/none", "config.json")
"""
    with serve_hub(RecordingHandler) as hub_url:
        run_python(
            "-c", script, HF_ENDPOINT=hub_url, HF_HUB_ETAG_TIMEOUT=1_500_000_000, **environment
        )
    assert methods == ["HEAD"]
