"""`python/MODULE:FUNCTION`: a sync or async function of a case's input or of the messages."""

import inspect
import sys
from collections.abc import AsyncIterator, Generator
from copy import deepcopy
from typing import Any

from semdiff.messages.turns import Turn
from semdiff.targets.chat_messages import build_chat_messages
from semdiff.targets.outputs import parse_output
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import RequestError, Target, TargetRequest
from semdiff.targets.thread_pool import DaemonThreadPool
from semdiff.targets.user_function import UserFunction


class FunctionClient(ProviderClient):
    def __init__(self, target: Target) -> None:
        self._target = target
        self._thread_pool = DaemonThreadPool(target.concurrency or 1)
        self._function = self._thread_pool.submit(lambda: UserFunction(target.name)).result()
        self._has_warned = False

    async def send_request(self, request: TargetRequest) -> Turn:
        keywords: dict[str, Any] = {
            "tools": request.tools,
            "temperature": request.temperature,
            "seed": request.seed,
        }
        if request.input is None:
            argument = build_chat_messages(request.turns, with_cache_control=True)
        else:
            argument = deepcopy(request.input)  # the function may mutate it between attempts
            if request.system_prompt:
                self._check_system_parameter()
                keywords["system"] = request.system_prompt

        def call_function() -> Any:
            with self._function.convert_errors():
                output = self._function(argument, **keywords)
                return "".join(output) if isinstance(output, Generator) else output

        output = await self._thread_pool.run(call_function, may_hang=True)
        with self._function.convert_errors():
            if inspect.isawaitable(output):
                output = await output
            if isinstance(output, AsyncIterator):
                output = "".join([chunk async for chunk in output])
        return parse_output(output, request)

    def _check_system_parameter(self) -> None:
        """If the function has no parameter `system`, raise if it is required, or else warn once."""
        if "system" in self._function.keyword_names:
            return
        problem = f"{self._target.name} has no parameter `system`"
        if self._target.requires_system_prompt:
            raise RequestError(f"--system has no effect: {problem}", is_fatal=True)
        if not self._has_warned:
            self._has_warned = True
            print(f"semdiff: {problem}, so it gets no system prompt", file=sys.stderr)
