"""The configuration of a system under test, a request to it, and the error of a failed request."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.messages.turns import Turn, count_system_turns

DEFAULT_SEED = 42


@dataclass(frozen=True)
class Target:
    """The configuration of a system under test.

    Attributes:
        model: `KIND/NAME`, or a URL.
        base_url: The server's URL, if it is not the provider's default.
        key_variable: The name of the environment variable that holds the API key.
        headers: Extra HTTP headers of each request.
        parameters: Extra fields of each request.
        max_tokens: The maximum length of a reply.
        body: For a URL, the template of the request body.
        output: For a URL, the JSONPath of the output in the response body.
        timeout: The timeout of one attempt, in seconds.
        retries: The maximum number of retries of one request.
        concurrency: The maximum number of concurrent requests. The default depends on `kind`.
        requires_system_prompt: Whether it is an error if the target cannot accept a system prompt.
    """

    model: str
    base_url: str | None = None
    key_variable: str | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    parameters: dict[str, Any] = field(default_factory=dict)
    max_tokens: int | None = None
    body: Any = None
    output: str | None = None
    timeout: float = 120
    retries: int = 2
    concurrency: int | None = None
    requires_system_prompt: bool = False

    @property
    def kind(self) -> str:
        """The `KIND` of `model` in lower case, or "http" for a URL."""
        prefix = self.model.partition("/")[0].lower()
        return "http" if prefix in ("http:", "https:") else prefix

    @property
    def name(self) -> str:
        """The `NAME` of `model`."""
        return self.model.partition("/")[2]

    @property
    def input_paths(self) -> list[Path]:
        """The paths that the target reads, which no output file may overwrite."""
        return [Path(self.name)] if self.kind == "recorded" else []


@dataclass(frozen=True)
class TargetRequest:
    """A provider-independent request for the next assistant turn.

    Attributes:
        scenario: The name of the transcript, or the ID of the case.
        turns: The conversation history, including any system prompt.
        attempt: For a suite's case, the 1-based attempt number.
        input: For a suite's case without `messages`, its `input`.
    """

    scenario: str
    turns: list[Turn]
    tools: list[dict[str, Any]] = field(default_factory=list)
    response_format: dict[str, Any] = field(default_factory=dict)
    temperature: float | None = None
    seed: int | None = None
    attempt: int | None = None
    input: Any = None

    @property
    def system_prompt(self) -> str:
        """The text of the leading system turns."""
        return "\n\n".join(turn.text for turn in self.turns[: count_system_turns(self.turns)])

    @property
    def last_user_text(self) -> str:
        return next((turn.text for turn in reversed(self.turns) if turn.role == "user"), "")

    @property
    def response_schema(self) -> Any:
        """The JSON Schema that the reply must match, or None."""
        return self.response_format.get("json_schema", {}).get("schema")


class RequestError(SemdiffError):
    """A request produced no reply. This is reported as an error, and never as a difference.

    Attributes:
        is_retryable: Whether a retry may succeed.
        retry_after_seconds: The delay before a retry, if the server specified one.
        is_fatal: Whether every other request to the target would fail in the same way.
    """

    def __init__(
        self,
        message: str,
        *,
        is_retryable: bool = False,
        retry_after_seconds: float | None = None,
        is_fatal: bool = False,
    ) -> None:
        super().__init__(message)
        self.is_retryable = is_retryable
        self.retry_after_seconds = retry_after_seconds
        self.is_fatal = is_fatal
