"""Tracking of the system prompt, tool definitions and response format through a conversation."""

import hashlib
import json
from dataclasses import replace
from typing import Any

from semdiff.messages.turns import Turn


class RequestConfig:
    """The request settings in effect after the turns applied so far."""

    def __init__(self) -> None:
        self.prompt: list[Turn] = []
        self.tools: list[dict[str, Any]] = []
        self.response_format: dict[str, Any] = {}
        self._is_in_prompt = True

    def apply_turn(self, turn: Turn) -> bool:
        """Update the settings from `turn`, and return whether it is part of the system prompt.

        A system turn after another role is an ordinary message, unless it has `replaces_prompt`.
        """
        if turn.replaces_prompt:
            self.prompt = []
            self._is_in_prompt = True
        if turn.role != "system":
            self._is_in_prompt = False
        if self._is_in_prompt:
            self.prompt.append(turn)
        if turn.tools is not None:
            self.tools = turn.tools
        if turn.response_format is not None:
            self.response_format = turn.response_format
        return self._is_in_prompt

    def prepare_stored_turn(self, turn: Turn) -> Turn:
        """Apply `turn`, and return it as a transcript stores it.

        A generated turn has a `prompt_hash`, and has `tools` and `response_format` only if they
        changed.
        """
        tools = None if turn.tools == self.tools else turn.tools
        response_format = (
            None if turn.response_format == self.response_format else turn.response_format
        )
        self.apply_turn(turn)
        if turn.role != "assistant" or turn.is_prefilled:
            return turn
        prompt_hash = turn.prompt_hash or self._compute_prompt_hash()
        return replace(turn, tools=tools, response_format=response_format, prompt_hash=prompt_hash)

    def _compute_prompt_hash(self) -> str | None:
        if not (self.prompt or self.tools):
            return None
        texts = [turn.text for turn in self.prompt]
        serialized = json.dumps([texts, self.tools], sort_keys=True, default=str)
        return hashlib.sha256(serialized.encode()).hexdigest()[:12]
