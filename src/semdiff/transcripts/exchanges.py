"""Grouping of a conversation's turns into exchanges."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from semdiff.messages.turns import Turn


class ExchangeProgress(IntEnum):
    """The state in which an exchange ends, from least to most complete."""

    ASKED = 0
    AWAITING_RESULTS = 1
    HAS_RESULTS = 2
    ANSWERED = 3


@dataclass(slots=True)
class Exchange:
    """A user turn and the assistant turns that follow it."""

    user: Turn | None
    """None in the first exchange, which contains the turns before the first user turn."""
    steps: list[Turn]
    """The assistant turns. Tool results are attached to their calls."""
    system: list[Turn] = field(default_factory=list)
    """Only the system turns that have `extra` keys."""

    @property
    def turns(self) -> list[Turn]:
        user_turns = [self.user] if self.user else []
        return [*user_turns, *self.system, *self.steps]

    @property
    def question(self) -> str | None:
        return self.user.text if self.user else None

    @property
    def progress(self) -> ExchangeProgress:
        if not self.steps:
            return ExchangeProgress.ASKED
        calls = self.steps[-1].calls
        if any(call.awaits_result for call in calls):
            return ExchangeProgress.AWAITING_RESULTS
        if any(call.result for call in calls):
            return ExchangeProgress.HAS_RESULTS
        return ExchangeProgress.ANSWERED


def split_exchanges(turns: Iterable[Turn]) -> list[Exchange]:
    """Return one exchange per user turn, preceded by one that has no user turn."""
    exchanges = [Exchange(None, [])]
    for turn in turns:
        if turn.role == "user":
            exchanges.append(Exchange(turn, []))
        elif turn.role == "assistant":
            exchanges[-1].steps.append(turn)
        elif turn.extra:
            exchanges[-1].system.append(turn)
    return exchanges
