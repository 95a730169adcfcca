"""Sends requests to any kind of target, with a timeout, retries and masking of secrets."""

import asyncio
import random
from typing import Self

import tenacity

from semdiff.errors import SemdiffError
from semdiff.messages.turns import UNFINISHED_REASONS, Turn
from semdiff.targets.registry import create_provider_client, resolve_target_kind
from semdiff.targets.secrets import SecretMasker
from semdiff.targets.target import RequestError, Target, TargetRequest

_MAX_RETRY_AFTER_SECONDS = 120
_MAX_MESSAGE_LENGTH = 600
_EXPONENTIAL_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=8)


class TargetClient:
    """The client of one target. As an async context manager, it closes its connections on exit.

    Attributes:
        concurrency: The maximum number of concurrent requests.

    Raises:
        SemdiffError: The target's configuration is invalid, or its code or model cannot be loaded.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        self._kind = resolve_target_kind(target)
        self._masker = SecretMasker(target)
        try:
            self._provider_client = create_provider_client(target)
        except SemdiffError as error:
            raise SemdiffError(self._masker.mask_error(str(error))) from None
        self.concurrency = target.concurrency or self._kind.default_concurrency
        self._semaphore = asyncio.Semaphore(self.concurrency)
        self._fatal_error: RequestError | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._provider_client.close()

    async def request_reply(self, request: TargetRequest) -> Turn:
        """Send `request`, retry on transient errors, and return the reply with secrets masked.

        Raises:
            RequestError: The last attempt failed, or an earlier request had a fatal error.
        """
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(_is_retryable),
            wait=_compute_retry_delay,
            stop=tenacity.stop_after_attempt(self._target.retries + 1),
            reraise=True,
        )
        try:
            reply: Turn = await retrying(self._send_attempt, request)
        except RequestError as error:
            if error is self._fatal_error:
                raise
            message = self._format_error(error, retrying.statistics["attempt_number"])
            if error.is_fatal:
                self._fatal_error = RequestError(message)
            raise RequestError(message) from None
        return self._masker.mask_reply(reply)

    async def _send_attempt(self, request: TargetRequest) -> Turn:
        if self._fatal_error:
            raise self._fatal_error
        try:
            # An HTTP read timeout restarts with every byte, so a slow body would never trigger it.
            async with self._semaphore, asyncio.timeout(self._target.timeout):
                reply = await self._provider_client.send_request(request)
        except TimeoutError:
            message = f"the call timed out after {self._target.timeout:g} s"
            raise RequestError(message, is_retryable=self._kind.uses_http) from None
        if reply.finish_reason in UNFINISHED_REASONS:
            message = f"the target failed partway through its reply: {reply.finish_reason}"
            raise RequestError(message, is_retryable=self._kind.uses_http)
        return reply

    def _format_error(self, error: RequestError, attempt_count: int) -> str:
        message = self._masker.mask_error(str(error))
        if len(message) > _MAX_MESSAGE_LENGTH:
            message = message[:_MAX_MESSAGE_LENGTH] + "…"
        if attempt_count > 1:
            message += f" ({attempt_count} attempts)"
        if _is_retry_after_too_long(error):
            message += f" (the server asks for a wait of {error.retry_after_seconds:.0f} s)"
        return message


def _is_retryable(error: BaseException) -> bool:
    return (
        isinstance(error, RequestError)
        and error.is_retryable
        and not _is_retry_after_too_long(error)
    )


def _is_retry_after_too_long(error: RequestError) -> bool:
    return (error.retry_after_seconds or 0) > _MAX_RETRY_AFTER_SECONDS


def _compute_retry_delay(state: tenacity.RetryCallState) -> float:
    """Return the server's Retry-After, or else exponential backoff with jitter, in seconds."""
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, RequestError) and error.retry_after_seconds is not None:
        return error.retry_after_seconds
    return _EXPONENTIAL_BACKOFF(state) * random.uniform(0.75, 1)
