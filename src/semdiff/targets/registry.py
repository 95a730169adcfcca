"""The kinds of target: the options that each supports, and its provider client."""

from collections.abc import Callable
from typing import NamedTuple

from semdiff.errors import SemdiffError
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.secrets import SecretMasker
from semdiff.targets.target import Target

# The attributes of `Target` that only some kinds support, with their flags.
_OPTION_FLAGS = {
    "base_url": "--base-url",
    "key_variable": "--api-key-env",
    "headers": "--header",
    "parameters": "--param",
    "max_tokens": "--max-tokens",
    "body": "--body",
    "output": "--output",
}
_MODEL_OPTIONS = ("parameters", "max_tokens")
_API_OPTIONS = ("base_url", "key_variable", "headers", *_MODEL_OPTIONS)


class TargetKind(NamedTuple):
    default_concurrency: int = 1
    supported_options: tuple[str, ...] = ()
    sdk_package: str | None = None
    """The optional dependency that the provider client imports."""

    @property
    def uses_http(self) -> bool:
        return "headers" in self.supported_options


_TARGET_KINDS = {
    "openai": TargetKind(4, _API_OPTIONS, sdk_package="openai"),
    "anthropic": TargetKind(4, _API_OPTIONS, sdk_package="anthropic"),
    "ollama": TargetKind(1, _API_OPTIONS),
    "hf": TargetKind(1, _MODEL_OPTIONS),
    "python": TargetKind(),
    "recorded": TargetKind(),
    "http": TargetKind(1, ("key_variable", "headers", "body", "output")),
}


def resolve_target_kind(target: Target) -> TargetKind:
    """Return the kind of `target`.

    Raises:
        SemdiffError: `target.model` is invalid, or an option is set that the kind does not support.
    """
    if not target.name or target.kind not in _TARGET_KINDS:
        raise SemdiffError(
            f"The model {SecretMasker(target).describe_model()!r} is not a valid target."
            " Write openai/MODEL, anthropic/MODEL, ollama/MODEL, hf/MODEL,"
            " python/MODULE:FUNCTION, recorded/PATH or a URL."
        )
    kind = _TARGET_KINDS[target.kind]
    for option, flag in _OPTION_FLAGS.items():
        if getattr(target, option) and option not in kind.supported_options:
            raise SemdiffError(f"{flag} has no effect on a target of the kind {target.kind}.")
    return kind


def create_provider_client(target: Target) -> ProviderClient:
    """Return the provider client for `target`, which must have a valid kind.

    Raises:
        SemdiffError: The provider's SDK is not installed, or the client rejects `target`.
    """
    try:
        create_client = _import_client_factory(target.kind)
    except ImportError as error:
        if (package := _TARGET_KINDS[target.kind].sdk_package) is None:
            raise
        raise SemdiffError(
            f"{target.model} needs the {package} package: pip install -U {package}"
        ) from error
    return create_client(target)


def _import_client_factory(kind_name: str) -> Callable[[Target], ProviderClient]:
    """Import only one provider, since the SDKs are optional and they and torch load slowly."""
    match kind_name:
        case "openai":
            from semdiff.targets.providers.openai_chat import OpenAiClient

            return OpenAiClient
        case "anthropic":
            from semdiff.targets.providers.anthropic_messages import AnthropicClient

            return AnthropicClient
        case "ollama":
            from semdiff.targets.providers.ollama import OllamaClient

            return OllamaClient
        case "hf":
            from semdiff.targets.providers.hugging_face import HuggingFaceClient

            return HuggingFaceClient
        case "python":
            from semdiff.targets.providers.function import FunctionClient

            return FunctionClient
        case "recorded":
            from semdiff.targets.providers.recorded import create_recorded_client

            return create_recorded_client
        case "http":
            from semdiff.targets.providers.web_service import WebServiceClient

            return WebServiceClient
    raise KeyError(kind_name)
