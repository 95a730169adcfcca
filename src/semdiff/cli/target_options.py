"""The options of the commands that send requests to a target, the system under test."""

import inspect
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from semdiff.errors import SemdiffError
from semdiff.io.files import read_text
from semdiff.io.json import parse_json
from semdiff.limits import MAX_REPEAT

TARGET_SYNTAX = (
    "openai/M, anthropic/M, ollama/M, hf/M, python/MODULE:FUNCTION, recorded/PATH or a URL."
)


def _create_option(flag: str, metavar: str, help_text: str, **bounds: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=help_text, rich_help_panel="Target", **bounds)


MODEL_OPTION = _create_option("--model", "TARGET", TARGET_SYNTAX)
SystemOption = Annotated[
    str | None, typer.Option("--system", metavar="TEXT|FILE", help="A new system prompt.")
]
JudgeOption = Annotated[
    str | None, typer.Option("--judge", metavar="TARGET", help="The model for judge checks.")
]
RepeatOption = Annotated[
    int | None,
    typer.Option("--repeat", metavar="N", min=1, max=MAX_REPEAT, help="Attempts for each case."),
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace existing files.")]
ResumeOption = Annotated[
    bool, typer.Option("--resume", help="Keep existing results, and send the remaining requests.")
]


def _parse_target_options(
    base_url: Annotated[
        str | None, _create_option("--base-url", "URL", "Another server with the same API.")
    ] = None,
    api_key_variable: Annotated[
        str | None,
        _create_option("--api-key-env", "NAME", "The environment variable with the API key."),
    ] = None,
    header_entries: Annotated[
        list[str] | None,
        _create_option("--header", "'NAME: VALUE'", "An HTTP header. Repeatable."),
    ] = None,
    parameter_entries: Annotated[
        list[str] | None,
        _create_option("--param", "NAME=VALUE", "An additional request field. Repeatable."),
    ] = None,
    max_tokens: Annotated[
        int | None, _create_option("--max-tokens", "N", "The length limit of a response.", min=1)
    ] = None,
    body_template: Annotated[
        str | None, _create_option("--body", "JSON", "For a URL: the request body's template.")
    ] = None,
    response_jsonpath: Annotated[
        str | None, _create_option("--output", "PATH", "For a URL: the answer's JSONPath.")
    ] = None,
    timeout_seconds: Annotated[
        float | None,
        _create_option("--timeout", "SECONDS", "For each request; 120 by default.", min=0.001),
    ] = None,
    max_retries: Annotated[
        int | None,
        _create_option("--retries", "N", "After a transient error; 2 by default.", min=0),
    ] = None,
    concurrency: Annotated[
        int | None, _create_option("--concurrency", "N", "Concurrent requests.", min=1, max=100)
    ] = None,
) -> dict[str, Any]:
    """Return the options that are set, as fields of a `Target`."""
    headers = parse_key_values(header_entries, "--header", separator=":")
    fields = {
        "base_url": base_url,
        "key_variable": api_key_variable,
        "headers": {name: value.strip() for name, value in headers.items()} or None,
        "parameters": _parse_parameters(parameter_entries) or None,
        "max_tokens": max_tokens,
        "body": _parse_body_template(body_template),
        "output": response_jsonpath,
        "timeout": timeout_seconds,
        "retries": max_retries,
        "concurrency": concurrency,
    }
    return {name: value for name, value in fields.items() if value is not None}


def add_target_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `_parse_target_options` to `command`, as a decorator.

    `command` receives the parsed options in its `target_fields` parameter.
    """
    command_parameters = inspect.signature(command).parameters
    target_parameters = inspect.signature(_parse_target_options).parameters

    @wraps(command)
    def invoke_command(**arguments: Any) -> None:
        target_arguments = {name: arguments.pop(name) for name in target_parameters}
        command(target_fields=_parse_target_options(**target_arguments), **arguments)

    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in (*command_parameters.values(), *target_parameters.values())
        if parameter.name != "target_fields"
    ]
    invoke_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    invoke_command.__annotations__ = {
        parameter.name: parameter.annotation for parameter in parameters
    }
    return invoke_command


def read_system_prompt(text_or_path: str | None) -> tuple[str | None, list[Path]]:
    """Return the prompt of `--system`, and a list with its file if it has one.

    A value that looks like a file name is always read, so that a typo is an error, not a prompt.
    """
    if text_or_path and (
        os.path.isfile(text_or_path)  # noqa: PTH113
        or re.fullmatch(r"\S+\.(txt|md|prompt)", text_or_path)
    ):
        path = Path(text_or_path)
        return read_text(path).rstrip("\n"), [path]
    return text_or_path, []


def require_system_prompt(target_fields: dict[str, Any], prompt: str | None) -> dict[str, Any]:
    """Return `target_fields`, with the requirement that the target sends `prompt` if it is set.

    A target that ignored `--system` would return the baseline's answers, and pass any gate.
    """
    return target_fields | {"requires_system_prompt": True} if prompt else target_fields


def parse_key_values(entries: list[str] | None, flag: str, separator: str = "=") -> dict[str, str]:
    """Return the NAME=VALUE `entries` of `flag` as a dict, or raise `SemdiffError`."""
    values = {}
    for entry in entries or ():
        name, delimiter, value = entry.partition(separator)
        if not (delimiter and name.strip()):  # the message omits `entry`, which may be an API key
            raise SemdiffError(f"{flag} takes NAME{separator}VALUE.")
        values[name.strip()] = value
    return values


def _parse_parameters(entries: list[str] | None) -> dict[str, Any]:
    """Parse each value of `--param` as JSON, and keep it as a string if it is invalid."""
    parameters: dict[str, Any] = parse_key_values(entries, "--param")
    for name, value in parameters.items():
        with suppress(ValueError):
            parameters[name] = parse_json(value)
    return parameters


def _parse_body_template(text: str | None) -> Any:
    try:
        return None if text is None else parse_json(text)
    except ValueError as error:
        raise SemdiffError(
            f'--body is not JSON: {error}. Put each placeholder in quotes: "{{{{input}}}}".'
        ) from error
