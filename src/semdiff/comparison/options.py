"""Validates the options of a comparison, with defaults from the settings."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from semdiff.cascade.layer import LAYER_NAMES, SCORED_LAYER_NAMES, Layer
from semdiff.comparison.layers import get_layer_name, parse_layers
from semdiff.comparison.policy import PolicyRule, parse_policy
from semdiff.errors import SemdiffError
from semdiff.inference.runtime import RuntimeName, check_runtime_installed
from semdiff.limits import check_text_length
from semdiff.redaction import Redaction, create_redaction
from semdiff.settings import SHIPPED_PROFILE_NAMES, Settings, load_settings

if TYPE_CHECKING:
    from concurrent.futures import Executor


@dataclass(frozen=True)
class Options:
    rules: tuple[PolicyRule, ...] = ()
    context: str | None = None
    threshold: float | None = None
    layers: tuple[str | Layer, ...] = LAYER_NAMES
    profile: str | None = None
    runtime: RuntimeName = "auto"
    redaction: Redaction = field(default_factory=Redaction)
    expects_bare_json: bool = False
    """The expected data came from a string of JSON, so a reply in a code fence fails."""
    fail_fast: bool = False
    """Whether a text field stops at its first failing claim."""
    executor: Executor | None = None


def resolve_options(
    *,
    policy: Any = None,
    context: Any = None,
    threshold: Any = None,
    layers: Any = None,
    profile: Any = None,
    settings: Settings | None = None,
    inputs: Iterable[Path] = (),
) -> Options:
    """Return the options for the arguments of `semdiff.compare`.

    Args:
        settings: The defaults. By default they are loaded for the caller.
        inputs: The files to read or write. The `redact` entries of their projects also apply.

    Raises:
        SemdiffError: If an argument, a setting or the profile is invalid.
    """
    settings = settings or load_settings(inputs=inputs)
    _check_settings(settings)
    redaction = create_redaction(settings)
    if layers is None:
        # The `threshold` setting belongs to the final layer of the `layers` setting.
        layers = settings.layers
        threshold = settings.threshold if threshold is None else threshold
    options = Options(
        rules=parse_policy(settings.policy if policy is None else policy),
        context=prepare_context(context, redaction),
        threshold=_parse_threshold(threshold),
        layers=parse_layers(layers),
        profile=_parse_profile_option(settings.profile if profile is None else profile),
        runtime=resolve_runtime(settings),
        redaction=redaction,
    )
    final_layer = get_layer_name(options.layers[-1])
    if options.threshold is not None and final_layer not in SCORED_LAYER_NAMES:
        raise SemdiffError(
            f"threshold={threshold} has no effect: it applies to {', '.join(SCORED_LAYER_NAMES)},"
            f" and the final layer is {final_layer}."
        )
    if options.profile or settings.nli or settings.embedder:
        from semdiff.cascade.routing import check_profile_models  # imports pydantic, which is slow

        check_profile_models(options.profile, nli=settings.nli, embedder=settings.embedder)
    return options


def resolve_runtime(settings: Settings) -> RuntimeName:
    """Return the runtime that SEMDIFF_RUNTIME or `settings` names, if it is installed."""
    name = os.environ.get("SEMDIFF_RUNTIME") or settings.runtime or "auto"
    if name not in get_args(RuntimeName):
        raise SemdiffError(f"The runtime {name!r} is not one of auto, onnx, torch.")
    runtime = cast(RuntimeName, name)
    check_runtime_installed(runtime)
    return runtime


def prepare_context(context: Any, redaction: Redaction) -> str | None:
    """Validate and redact the `context` option. A blank one becomes None."""
    if context is None:
        return None
    if not isinstance(context, str):
        raise SemdiffError(
            f"context must be the question as a string, not a {type(context).__name__}."
        )
    check_text_length(context, "The context")
    return redaction.redact_text(context).strip() or None


def _check_settings(settings: Settings) -> None:
    """Validate the settings apart from the arguments, so that an error names pyproject.toml."""
    try:
        parse_policy(settings.policy)
        _parse_threshold(settings.threshold)
        parse_layers(settings.layers)
    except SemdiffError as error:
        raise SemdiffError(f"[tool.semdiff] in pyproject.toml: {error}") from error


def _parse_threshold(threshold: Any) -> float | None:
    if threshold is None:
        return None
    if isinstance(threshold, bool) or not isinstance(threshold, int | float):
        raise SemdiffError(f"threshold={threshold!r} must be a number from 0 to 1.")
    if not 0 <= threshold <= 1:
        message = f"threshold={threshold} is outside 0 to 1."
        if 1 < threshold <= 100:
            message += f" For {threshold}%, pass threshold={threshold / 100}."
        raise SemdiffError(message)
    return float(threshold)


def _parse_profile_option(profile: Any) -> str | None:
    if profile is None or profile in SHIPPED_PROFILE_NAMES:
        return cast("str | None", profile)
    if not isinstance(profile, str | os.PathLike):
        raise SemdiffError(f"profile={profile!r} must be a path, 'english' or 'multilingual'.")
    return str(Path(profile).absolute())
