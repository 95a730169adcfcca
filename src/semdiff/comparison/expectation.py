"""An expected value that carries its own options. `semdiff.Means` adds `==` to it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from semdiff.cascade.layer import Layer
from semdiff.comparison.options import Options, resolve_options


class Expectation:
    def __init__(
        self,
        expected: Any,
        *,
        policy: str | Mapping[str, str] | None = None,
        context: str | None = None,
        threshold: float | None = None,
        layers: Sequence[str | Layer] | None = None,
        profile: str | os.PathLike[str] | None = None,
    ) -> None:
        self.expected = expected
        self._arguments: dict[str, Any] = {
            "policy": {} if policy is None else policy,  # the settings' paths have another root
            "context": context,
            "threshold": threshold,
            "layers": layers,
            "profile": profile,
        }

    def merge_options(self, outer: Options) -> Options:
        """Return its own options, with defaults from the enclosing comparison's `outer`."""
        arguments: dict[str, Any] = {"context": outer.context, "profile": outer.profile}
        if self._arguments["layers"] is None:
            arguments |= {"layers": outer.layers, "threshold": outer.threshold}
        arguments |= {name: value for name, value in self._arguments.items() if value is not None}
        options = resolve_options(**arguments)
        return replace(options, redaction=outer.redaction, executor=outer.executor)
