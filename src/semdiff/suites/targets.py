"""Merges the target that a suite defines with the overrides from the command line."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.io.values import to_builtin_types
from semdiff.suites.schema import TargetSpec
from semdiff.targets.credentials import get_origin
from semdiff.targets.secrets import SecretMasker
from semdiff.targets.target import Target

# For python and http targets. Unlike the steps of a replay, cases share no state.
_DEFAULT_CONCURRENCY = 4


def resolve_target(
    spec: TargetSpec | None, model: str | None, flags: dict[str, Any], directory: Path
) -> Target | None:
    """Return the target of `spec` with the overrides applied, or None if none is named.

    Args:
        spec: The suite's definition of the target.
        model: The target name from the command line, which overrides that of `spec`.
        flags: `Target` fields from the command line. Headers and parameters are merged with
            those of `spec`, and other fields replace them.
        directory: The suite's directory, in which a Python function is also looked up.
    """
    spec = spec or TargetSpec()
    function_name = spec.python and f"python/{resolve_function_name(spec.python, directory)}"
    if not (name := spec.model or function_name or spec.http or model):
        return None
    suite_target = Target(name, spec.base_url)
    target = Target(model or name, spec.base_url)
    target = replace(target, base_url=flags.get("base_url", spec.base_url))
    is_same_kind = target.kind == suite_target.kind
    default_concurrency = _DEFAULT_CONCURRENCY if target.kind in ("python", "http") else None
    fields: dict[str, Any] = {
        "timeout": spec.timeout,
        "retries": spec.retries,
        "concurrency": spec.concurrency or default_concurrency,
    }
    if is_same_kind or target.kind in ("openai", "anthropic", "ollama", "hf"):
        fields["max_tokens"] = spec.max_tokens
    if is_same_kind:
        fields["base_url"] = spec.base_url
        fields["parameters"] = to_builtin_types(spec.params)
        fields["body"] = to_builtin_types(spec.body)
        fields["output"] = spec.output
        # The suite's credentials are sent only to the origin that the suite names.
        if _get_target_origin(target) == _get_target_origin(suite_target):
            fields["key_variable"] = spec.api_key_env
            fields["headers"] = {
                header: _expand_variables(value) for header, value in (spec.headers or {}).items()
            }
    for key, value in flags.items():
        fields[key] = (fields.get(key) or {}) | value if key in ("headers", "parameters") else value
    fields = {key: value for key, value in fields.items() if value is not None}
    return Target(target.model, **fields)


def get_display_name(target: Target) -> str:
    """Return a name without secrets. For a URL this is the origin: other parts may hold keys."""
    if target.kind == "http":
        return get_origin(target.model)
    return SecretMasker(target).describe_model()


def resolve_function_name(name: str, directory: Path) -> str:
    """Make `MODULE:FUNCTION` or `FILE.py:FUNCTION` importable from the suite's `directory`.

    This appends `directory` to `sys.path`. The working directory takes precedence over it.
    """
    if str(directory.absolute()) not in sys.path:
        sys.path.append(str(directory.absolute()))
    module = name.rpartition(":")[0]
    if module.endswith(".py") and not Path(module).is_file() and (directory / module).is_file():
        return str(directory / name)
    return name


def _get_target_origin(target: Target) -> str | None:
    url = target.model if target.kind == "http" else target.base_url
    return url and get_origin(url)


def _expand_variables(header_value: str) -> str:
    """Replace each `${NAME}` with the value of that environment variable."""

    def get_variable(match: re.Match[str]) -> str:
        if not (value := os.environ.get(match[1])):
            raise SemdiffError(
                f"A header of the suite needs the environment variable {match[1]}, which is not"
                " set."
            )
        return value.strip()

    return re.sub(r"\$\{(\w+)\}", get_variable, header_value)
