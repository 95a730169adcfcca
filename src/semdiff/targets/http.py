"""Helpers for HTTP targets: client setup, response parsing, and conversion of errors."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from semdiff.io.json import encode_json, format_json, parse_json
from semdiff.messages.reader import read_reply
from semdiff.messages.turns import Turn
from semdiff.targets.credentials import ServerConfig, get_origin, validate_headers
from semdiff.targets.target import RequestError, Target

_TIMEOUT = httpx2.Timeout(None, connect=5)  # `TargetClient` enforces the overall timeout


def create_client(headers: dict[str, str] | None = None) -> httpx2.AsyncClient:
    """Return a client that follows no redirects, which could leak headers and prompts."""
    return httpx2.AsyncClient(headers=headers, timeout=_TIMEOUT, follow_redirects=False)


def build_sdk_options(server: ServerConfig, target: Target) -> dict[str, Any]:
    """Return the constructor arguments for the OpenAI or the Anthropic SDK's client."""
    return {
        "api_key": server.api_key or "none",  # or the SDK would read a key from the environment
        "base_url": server.url,
        "default_headers": validate_headers(target),
        "http_client": create_client(),
        "timeout": _TIMEOUT,
        "max_retries": 0,  # `TargetClient` applies one retry policy to all targets
    }


def build_headers(api_key: str | None, target: Target) -> dict[str, str]:
    """Return `target.headers`, with `api_key` as the default bearer token."""
    authorization = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    return authorization | validate_headers(target)


async def post_json(client: httpx2.AsyncClient, url: str, body: Any) -> httpx2.Response:
    """POST `body` as JSON, and return the response. Raise `RequestError` unless it is a 2xx."""
    headers = {"Content-Type": client.headers.get("Content-Type", "application/json")}
    try:
        response = await client.post(url, content=encode_json(body), headers=headers)
    except httpx2.RequestError as error:
        raise create_connection_error(url, error) from error
    if not response.is_success:
        raise create_status_error(response)
    return response


def create_connection_error(url: str, error: BaseException) -> RequestError:
    cause = str(error.__cause__ or error) or type(error).__name__
    return RequestError(f"the connection to {get_origin(url)} failed: {cause}", is_retryable=True)


def create_status_error(response: httpx2.Response) -> RequestError:
    """Return the error for a non-2xx `response`, classified as retryable, fatal or neither."""
    status = response.status_code
    details = _parse_error_details(response)
    message = f"HTTP {status}: {details.get('message') or response.reason_phrase}"
    if response.is_redirect:
        message += ". Redirects are not followed, so name the final address"
    if status in (401, 403) and "Authorization" not in response.request.headers:
        message += ". No key was sent: name its variable with --api-key-env"
    is_quota_exhausted = "insufficient_quota" in (details.get("code"), details.get("type"))
    return RequestError(
        message,
        is_retryable=(status in (408, 409, 429) or status >= 500) and not is_quota_exhausted,
        retry_after_seconds=_parse_retry_after(response.headers),
        is_fatal=is_quota_exhausted or status in (401, 404) or response.is_redirect,
    )


def find_rejected_parameter(response: httpx2.Response, names: list[str]) -> str | None:
    """Return the first of `names` that a 400 or 422 `response` mentions, or None."""
    if response.status_code not in (400, 422):
        return None
    details = _parse_error_details(response)
    error_text = str(details.get("param") or details.get("message"))
    return next((name for name in names if re.search(rf"\b{name}\b", error_text)), None)


def parse_json_body(response: httpx2.Response) -> Any:
    try:
        return parse_json(response.text.removeprefix("\ufeff"))
    except ValueError:
        content_type = response.headers.get("Content-Type", "no content type")
        raise RequestError(f"the reply is not JSON ({content_type}). Is the URL right?") from None


def parse_reply(body: Any) -> Turn:
    """Return the assistant turn in a response `body`, or raise `RequestError` if it has none."""
    if isinstance(body, dict) and body.get("error"):  # gateways report errors with status 200
        raise RequestError(
            f"the server reports an error: {format_json(body['error'])}", is_retryable=True
        )
    try:
        return read_reply(body)
    except ValueError:
        raise RequestError(
            f"the reply contains no assistant message: {format_json(body)}"
        ) from None


def _parse_error_details(response: httpx2.Response) -> dict[str, Any]:
    """Return the body's "error" object, or else the body's text under the key "message"."""
    with suppress(ValueError):
        if isinstance(body := response.json(), dict) and isinstance(body.get("error"), dict):
            return dict(body["error"])
    return {"message": " ".join(response.text.split())}


def _parse_retry_after(headers: httpx2.Headers) -> float | None:
    """Return the delay in seconds, from a header in milliseconds, in seconds or with a date."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
