"""Resolves a target's URL, and the API key and headers that may be sent to it."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from semdiff.errors import SemdiffError
from semdiff.targets.target import Target


class Provider(NamedTuple):
    """A provider's official URL, and the environment variables that configure it."""

    official_url: str
    url_variable: str | None
    key_variables: tuple[str, ...]
    headers_variable: str = ""
    """The variable from which the SDK reads custom headers."""
    account_headers: tuple[str, ...] = ()
    """The other headers that the SDK sets from the environment."""


class ServerConfig(NamedTuple):
    url: str
    api_key: str | None
    uses_environment: bool
    """Whether `url` has the origin of `url_variable`, or of `official_url` if that is unset.

    Only such a server is sent the provider's key and headers from the environment.
    """
    is_official: bool


OPENAI = Provider(
    "https://api.openai.com/v1",
    "OPENAI_BASE_URL",
    ("OPENAI_API_KEY",),
    "OPENAI_CUSTOM_HEADERS",
    ("OpenAI-Organization", "OpenAI-Project"),
)
ANTHROPIC = Provider(
    "https://api.anthropic.com",
    "ANTHROPIC_BASE_URL",
    ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "ANTHROPIC_CUSTOM_HEADERS",
)
OLLAMA = Provider("https://ollama.com", None, ("OLLAMA_API_KEY",))


def resolve_server(provider: Provider, target: Target) -> ServerConfig:
    """Return the URL and API key for `target`.

    A server other than the one configured in the environment gets only the key that
    `target.key_variable` names.

    Raises:
        SemdiffError: The URL or the key is invalid, or the official server has no key.
    """
    configured_url = os.environ.get(provider.url_variable or "") or provider.official_url
    url = target.base_url or configured_url
    is_official = get_origin(url) == get_origin(provider.official_url)
    uses_environment = get_origin(url) == get_origin(configured_url)
    api_key = read_explicit_key(target)
    if api_key is None and uses_environment:
        api_key = _read_provider_key(provider)
    if is_official and api_key is None:
        setting = provider.key_variables[0] if uses_environment else "--api-key-env"
        raise SemdiffError(f"{target.model} needs an API key. Set {setting}.")
    return ServerConfig(url, api_key, uses_environment, is_official)


def list_omitted_headers(provider: Provider, server: ServerConfig, target: Target) -> list[str]:
    """Return the names of the headers that the SDK would add, but `server` must not receive."""
    names: list[str] = []
    if not server.uses_environment:
        lines = os.environ.get(provider.headers_variable, "").splitlines()
        names += provider.account_headers
        names += [line.partition(":")[0].strip() for line in lines]
    if server.api_key is None:
        names.append("Authorization")
    explicit_names = {name.lower() for name in target.headers}
    return [name for name in names if name and name.lower() not in explicit_names]


def read_explicit_key(target: Target) -> str | None:
    """Return the API key in the variable `target.key_variable`, or None if that is None."""
    if target.key_variable is None:
        return None
    if not (api_key := os.environ.get(target.key_variable, "").strip()):
        # The message omits the flag's value, since users pass the key itself by mistake.
        raise SemdiffError("--api-key-env takes the name of a variable, and this one is not set.")
    _check_header_value(api_key, "The API key")
    return api_key


def validate_headers(target: Target) -> dict[str, str]:
    """Return `target.headers`, or raise `SemdiffError` if a name or value is invalid in HTTP."""
    for name, value in target.headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise SemdiffError("A header must be 'Name: value', with no spaces in the name.")
        _check_header_value(value, f"The header {name}")
    return target.headers


def get_origin(url: str) -> str:
    """Return the `scheme://host:port` of `url`.

    Raises:
        SemdiffError: `url` is not a valid HTTP or HTTPS URL.
    """
    import httpx2

    try:
        httpx2.URL(url)
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable():
            raise ValueError
        default_port = {"http": 80, "https": 443}[parts.scheme]
        return f"{parts.scheme}://{parts.hostname}:{parts.port or default_port}"
    except ValueError, httpx2.InvalidURL:
        # The message omits the URL, since a key cannot be located and masked in a malformed one.
        raise SemdiffError(
            "The target's address is not a URL that starts with http:// or https://, and has a"
            " valid host and port."
        ) from None


def _read_provider_key(provider: Provider) -> str | None:
    for variable in provider.key_variables:
        if api_key := os.environ.get(variable, "").strip():
            _check_header_value(api_key, "The API key")
            return api_key
    return None


def _check_header_value(value: str, label: str) -> None:
    if not (value.isascii() and value.isprintable()):
        raise SemdiffError(f"{label} contains a line break or a character that is invalid in HTTP.")
