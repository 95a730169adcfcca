"""The interface that each kind of target implements."""

from typing import Protocol

from semdiff.messages.turns import Turn
from semdiff.targets.target import TargetRequest


class ProviderClient(Protocol):
    """The adapter for one kind of target. `TargetClient` adds the timeout, retries and masking.

    An implementation is created from a `Target`, and is listed in `semdiff.targets.registry`.
    """

    async def send_request(self, request: TargetRequest) -> Turn:
        """Make one attempt, and return the reply or raise `RequestError`."""

    async def close(self) -> None:
        """Release any connections. The default does nothing."""
        return
