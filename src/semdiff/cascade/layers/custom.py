"""Runs a user's layer, so that a bug in it is an error and never a verdict."""

from typing import NamedTuple, cast, get_args

from semdiff.cascade.layer import Layer, LayerResult
from semdiff.cascade.pair import TextPair
from semdiff.decisions import Decision, Difference, Kind
from semdiff.errors import SemdiffError


class CustomLayerGuard(NamedTuple):
    layer: Layer

    @property
    def name(self) -> str:
        return self.layer.name

    def evaluate(self, pair: TextPair) -> LayerResult:
        try:
            result = self.layer.evaluate(pair)
        except Exception as error:  # an AssertionError would pass for a changed answer
            raise SemdiffError(
                f"The layer {self.name!r} raised {type(error).__name__} at {pair.path}: {error}"
            ) from error
        findings = result if isinstance(result, list | tuple) else [result]
        is_decision = type(result) is Decision
        if result is None or is_decision or all(map(_is_valid_difference, findings)):
            return cast(LayerResult, result)
        raise SemdiffError(
            f"The layer {self.name!r} returned an invalid {type(result).__name__}. `evaluate` must"
            " return pair.accept(...), None, or one or a list of pair.reject(...) with a string as"
            f" `reason` and one of {', '.join(get_args(Kind))} as `kind`."
        )


def _is_valid_difference(finding: object) -> bool:
    """Any other `kind` or `reason` would make a pending change that cannot be read again."""
    return (
        isinstance(finding, Difference)
        and finding.kind in get_args(Kind)
        and isinstance(finding.reason, str)
    )
