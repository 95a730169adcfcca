"""Separation of a request's new turns from the history that it resends.

Applications trim, summarize and edit their history, so it may differ from the logged turns.
"""

from collections.abc import Hashable
from dataclasses import replace
from itertools import dropwhile

from semdiff.messages.turns import Turn, count_system_turns
from semdiff.transcripts.request_config import RequestConfig


class HistoryTracker:
    """Remembers the logged turns of one conversation."""

    def __init__(self) -> None:
        self._config = RequestConfig()
        self._logged_keys: set[Hashable] = set()
        self._unanswered_keys: list[Hashable] = []
        self._previous_trailing_keys: list[Hashable] = []

    def add_turn(self, turn: Turn) -> None:
        """Mark `turn` as logged. This must be called for every logged turn, in order."""
        is_prompt_turn = self._config.apply_turn(turn)
        if is_prompt_turn or turn.role == "tool":
            return
        key = _compute_turn_key(turn)
        self._logged_keys.add(key)
        if turn.role == "assistant":
            self._unanswered_keys.clear()
        else:
            self._unanswered_keys.append(key)

    def find_new_turns(self, request: list[Turn]) -> list[Turn]:
        """Return the turns of `request` that are not logged yet. Call this once per request.

        The result may include a logged tool result, whose call is then no longer pending.
        """
        prompt_length = count_system_turns(request)
        prompt, messages = request[:prompt_length], request[prompt_length:]
        history_length = max(
            (index + 1 for index, turn in enumerate(messages) if turn.role == "assistant"),
            default=0,
        )
        history, trailing_turns = messages[:history_length], messages[history_length:]
        new_history = [
            replace(turn, is_prefilled=turn.role == "assistant")
            for turn in self._find_new_history(history)
        ]
        keys = list(map(_compute_turn_key, trailing_turns))
        # User turns may be resent without their answers. The last one is new even if it repeats.
        resent_count = (
            0 if history else _count_common_prefix(keys[:-1], self._previous_trailing_keys)
        )
        resent_count += _count_common_prefix(keys[resent_count:], self._unanswered_keys)
        self._previous_trailing_keys = keys
        return [*self._find_new_prompt(prompt), *new_history, *trailing_turns[resent_count:]]

    def _find_new_prompt(self, prompt: list[Turn]) -> list[Turn]:
        if not prompt or prompt == self._config.prompt:
            return []
        has_logged_turns = bool(self._config.prompt or self._logged_keys)
        return [replace(prompt[0], replaces_prompt=has_logged_turns), *prompt[1:]]

    def _find_new_history(self, history: list[Turn]) -> list[Turn]:
        """Return the turns after the last logged exchange, whose answer may have been edited."""
        logged_indices = [
            index
            for index, turn in enumerate(history)
            if _compute_turn_key(turn) in self._logged_keys
        ]
        if not logged_indices:
            return history
        later_turns = history[logged_indices[-1] + 1 :]
        if self._unanswered_keys:
            return later_turns
        return list(dropwhile(lambda turn: turn.role != "user", later_turns))


def _compute_turn_key(turn: Turn) -> Hashable:
    """Return a key that omits the reasoning, since applications resend turns without it."""
    calls = tuple((call.name, repr(call.args)) for call in turn.calls)
    return turn.role, turn.answer.strip(), calls


def _count_common_prefix(keys: list[Hashable], logged_keys: list[Hashable]) -> int:
    for index, (key, logged_key) in enumerate(zip(keys, logged_keys, strict=False)):
        if key != logged_key:
            return index
    return min(len(keys), len(logged_keys))
