"""Masks a target's secrets in its replies and error messages."""

import base64
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote_plus, unquote, unquote_plus

from semdiff.io.keys import normalize_key
from semdiff.masking import mask_matches
from semdiff.messages.turns import Turn
from semdiff.targets.credentials import ANTHROPIC, OLLAMA, OPENAI
from semdiff.targets.target import Target

_PLACEHOLDER = "[key]"
_URL_VARIABLES = (OPENAI.url_variable, ANTHROPIC.url_variable, "OLLAMA_HOST")
_POSSIBLE_SECRET_NAME = re.compile(
    "key|token|secret|passw|(?:^|_)pass$|auth|cookie|credential|^sig|^code$", re.IGNORECASE
)
_CERTAIN_SECRET_NAME = re.compile(
    r"(?:^|_)(?:(?:api)?key|token|secret|password|auth(?:orization)?|cookie|sig(?:nature)?)$"
)
_MIN_LENGTH = 8  # masking a shorter value would also mask ordinary words
_MIN_LENGTH_WITH_DIGIT = 4  # in errors only, and as a whole word
_PATH_TOKEN = re.compile(r"(?=[^/]*\d)[^/]{20,}")
_URL_SYNTAX = re.compile(r"[?#]|://|^[^/]*@|^[^/]*:\d*/")


class SecretMasker:
    """Replaces the secrets of `target` and of the environment with "[key]".

    Servers echo requests in their errors, and a function's exception may contain its key. In an
    error, every possible secret is masked. In a reply, only certain secrets are, since masking any
    other value could hide a difference.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        urls = [target.model, target.base_url or ""]
        urls += [os.environ.get(name, "") for name in _URL_VARIABLES if name]
        urls = [url.partition("#")[0] for url in urls]
        query = [entry for url in urls for entry in _iterate_query(url)]
        headers = [
            (name, value.split()[-1]) for name, value in target.headers.items() if value.strip()
        ]
        fields = [*_iterate_fields(target.parameters, ""), *_iterate_fields(target.body, "")]
        variables = [*OPENAI.key_variables, *ANTHROPIC.key_variables, *OLLAMA.key_variables]

        certain = [os.environ.get(name, "") for name in (*variables, target.key_variable or "")]
        certain += [password for url in urls for password in _iterate_passwords(url)]
        certain += _select_values([*query, *headers], _POSSIBLE_SECRET_NAME)
        certain += _select_values(fields, _CERTAIN_SECRET_NAME)
        possible = _select_values([*fields, *os.environ.items()], _POSSIBLE_SECRET_NAME)
        possible += [*target.headers.values(), *(value for _, value in query)]
        for url in urls:
            if "://" in url:
                possible += _PATH_TOKEN.findall("/".join(url.partition("?")[0].split("/")[3:]))
        self._reply_patterns = _compile_values(certain, _MIN_LENGTH)
        self._error_patterns = [
            *_compile_values(certain, _MIN_LENGTH_WITH_DIGIT),
            *_compile_values(possible, _MIN_LENGTH),
        ]

    def mask_error(self, message: str) -> str:
        """Return `message` with every possible secret masked."""
        return mask_matches(self._error_patterns, message, _PLACEHOLDER)

    def describe_model(self) -> str:
        """Return the model's name, without any part that may be the key of a mistyped URL."""
        model = self._target.model
        if self._target.kind not in ("recorded", "python") and _URL_SYNTAX.search(model):
            model = re.split(r"[:?#@]", model)[0] + "…"
        return self.mask_error(model)

    def mask_reply(self, reply: Turn) -> Turn:
        """Return a copy of `reply` with every certain secret masked."""
        mask = self._mask_strings
        return replace(
            reply,
            text=mask(reply.text),
            calls=tuple(replace(call, arguments=mask(call.arguments)) for call in reply.calls),
            model=mask(reply.model),
            fingerprint=mask(reply.fingerprint),
            extra=mask(reply.extra),
        )

    def _mask_strings(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._mask_strings(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._mask_strings, value))
        if isinstance(value, str):
            return mask_matches(self._reply_patterns, value, _PLACEHOLDER)
        return value


def _iterate_query(url: str) -> Iterator[tuple[str, str]]:
    """Yield each parameter as written, and as a server may decode it."""
    for entry in url.partition("?")[2].split("&"):
        name, separator, value = entry.partition("=")
        value = value if separator else name
        yield from ((name, variant) for variant in (value, unquote(value), unquote_plus(value)))


def _iterate_passwords(url: str) -> Iterator[str]:
    """Yield the password of `url`, or its user if it has none, and its Basic auth token."""
    if match := re.match(r"(?:[^/]*//)([^/:@]*)(?::([^/]*))?@", url):
        user, password = unquote(match[1]), unquote(match[2] or "")
        yield password or user
        yield base64.b64encode(f"{user}:{password}".encode()).decode()


def _iterate_fields(value: Any, name: str) -> Iterator[tuple[str, str]]:
    """Yield each string of a request with its key, or with a parent's key that names a secret."""
    if isinstance(value, dict):
        for key, item in value.items():
            inherits = _POSSIBLE_SECRET_NAME.search(name) and not _POSSIBLE_SECRET_NAME.search(key)
            yield from _iterate_fields(item, f"{name}_" if inherits else key)
    elif isinstance(value, list):
        for item in value:
            yield from _iterate_fields(item, name)
    elif isinstance(value, str) and "{{" not in value:
        yield name, value.removeprefix("Bearer ")
    elif type(value) is int and len(str(value)) >= _MIN_LENGTH:  # `--param api_key=12345678`
        yield name, str(value)


def _select_values(entries: Iterable[tuple[str, str]], name_pattern: re.Pattern[str]) -> list[str]:
    return [value for name, value in entries if name_pattern.search(normalize_key(name))]


def _compile_values(values: Iterable[str], min_length_with_digit: int) -> list[re.Pattern[str]]:
    """Return one pattern that matches the `values` that are long enough, or none if none is."""
    secrets = {
        value
        for value in map(str.strip, values)
        if len(value) >= (min_length_with_digit if re.search(r"\d", value) else _MIN_LENGTH)
    }
    secrets |= {quote_plus(secret, errors="replace") for secret in secrets if " " in secret}
    alternatives = [
        re.escape(secret) if len(secret) >= _MIN_LENGTH else rf"(?<!\w){re.escape(secret)}(?!\w)"
        for secret in sorted(secrets, key=len, reverse=True)
    ]
    return [re.compile("|".join(alternatives))] if alternatives else []
