"""The input of every layer: two texts split into claims. It is immutable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from semdiff.decisions import ABSENT, Decision, Difference, IgnoredSpan, Kind
from semdiff.errors import SemdiffError

if TYPE_CHECKING:
    from semdiff.inference.runtime import RuntimeName
    from semdiff.text.claims import Claim

MAX_DIFFERENCES = 3
"""The maximum number of differences that are reported for one field."""


class CascadeOptions(NamedTuple):
    """The options of a comparison that the layers read."""

    layer_names: tuple[str, ...]
    threshold: float | None = None
    """Replaces the fitted threshold of the final layer."""
    runtime: RuntimeName = "auto"
    fail_fast: bool = False
    """Whether to stop at the first failing claim."""


class Side(NamedTuple):
    """One text of a pair."""

    text: str
    claims: Sequence[Claim]
    changed_claims: Sequence[Claim]
    """The claims that have not been matched in the other text."""
    sources: Sequence[str] = ()
    """The names of the sources that the text cites."""


class Direction(NamedTuple):
    """The search for the claims of `source` in `target`."""

    source: Side
    target: Side
    unmatched_kind: Literal["dropped", "added"]
    """The kind of difference for a claim that `target` lacks."""

    @property
    def is_forward(self) -> bool:
        return self.unmatched_kind == "dropped"


@dataclass(frozen=True, eq=False, kw_only=True)
class TextPair:
    """The two texts of one field, as a layer receives them.

    Attributes:
        expected: The reference. `expected.text` is the string.
        actual: The output under test. `actual.text` is the string.
        path: The field's JSONPath, which is "$" for a plain text.
        mode: "equivalent", "covers" or "consistent".
        context: The question that both texts answer, or None.
        language: The ISO 639 code of the detected language.
        ignored: The spans of both texts that make no claim, such as citation markers.
    """

    expected: Side
    actual: Side
    path: str
    mode: str
    context: str | None
    language: str
    options: CascadeOptions
    ignored: tuple[IgnoredSpan, ...] = ()

    def accept(
        self,
        layer: str,
        *,
        score: float | None = None,
        threshold: float | None = None,
        scorer: str | Sequence[str] | None = None,
    ) -> Decision:
        """Return the decision that passes this field.

        Args:
            layer: The name of the deciding layer.
            score: The similarity that the layer measured, if it is a scored layer.
            threshold: The value that `score` was compared with.
            scorer: The model or models that gave `score`. The default is `layer`.

        Raises:
            SemdiffError: If `threshold` or `scorer` lacks `score`, or `score` lacks `threshold`.
        """
        return Decision(
            path=self.path,
            mode=self.mode,
            expected=self.expected.text,
            actual=self.actual.text,
            ignored=self.ignored,
            **_build_evidence(layer, score, threshold, scorer),
        )

    def reject(
        self,
        layer: str,
        reason: str,
        *,
        kind: Kind = "changed",
        excerpts: tuple[str | None, str | None] | None = None,
        score: float | None = None,
        threshold: float | None = None,
        scorer: str | Sequence[str] | None = None,
    ) -> Difference:
        """Return a difference that fails this field.

        Args:
            layer: The name of the deciding layer.
            reason: One line for the failure message, such as "a claim was dropped".
            kind: "changed", "contradicted", "dropped", "added" or "reordered".
            excerpts: The parts of the expected and the actual text that differ, with None for a
                side that has no such part. The default is both texts.
            score: The similarity that the layer measured, if it is a scored layer.
            threshold: The value that `score` was compared with.
            scorer: The model or models that gave `score`. The default is `layer`.

        Raises:
            SemdiffError: If `threshold` or `scorer` lacks `score`, or `score` lacks `threshold`.
        """
        texts = self.expected.text, self.actual.text
        expected, actual = (ABSENT if text is None else text for text in excerpts or texts)
        return Difference(
            path=self.path,
            mode=self.mode,
            kind=kind,
            reason=reason,
            expected=expected,
            actual=actual,
            texts=texts,
            ignored=self.ignored,
            **_build_evidence(layer, score, threshold, scorer),
        )

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.expected, self.actual

    @property
    def forward(self) -> Direction:
        return Direction(self.expected, self.actual, "dropped")

    @property
    def backward(self) -> Direction:
        return Direction(self.actual, self.expected, "added")

    @property
    def required_directions(self) -> list[Direction]:
        """The directions in which `mode` requires every claim to be entailed."""
        return [
            direction for direction in (self.forward, self.backward) if self.requires(direction)
        ]

    @property
    def changed_directions(self) -> list[Direction]:
        """The directions that have a changed claim which `mode` does not ignore.

        Every mode checks the actual claims, at least for contradictions.
        """
        directions = [self.backward] if self.mode == "consistent" else [self.forward, self.backward]
        return [direction for direction in directions if direction.source.changed_claims]

    def requires(self, direction: Direction) -> bool:
        """Return whether `mode` requires every claim to be entailed in `direction`."""
        return self.mode == "equivalent" or (self.mode == "covers" and direction.is_forward)

    def with_changed_claims(self, expected: Sequence[Claim], actual: Sequence[Claim]) -> Self:
        return replace(
            self,
            expected=self.expected._replace(changed_claims=expected),
            actual=self.actual._replace(changed_claims=actual),
        )

    def match_changed_claims(
        self, get_key: Callable[[Claim], Hashable | None]
    ) -> list[tuple[Claim, Claim]]:
        """Return each expected and actual changed claim that have the same key.

        A key that is None, or that occurs twice in a text, matches nothing.
        """

        def index_claims(side: Side) -> dict[Hashable, Claim]:
            keys = {claim: get_key(claim) for claim in side.changed_claims}
            counts = Counter(keys.values())
            return {
                key: claim for claim, key in keys.items() if key is not None and counts[key] == 1
            }

        expected, actual = map(index_claims, self.sides)
        return [(claim, actual[key]) for key, claim in expected.items() if key in actual]


def order_excerpts(
    direction: Direction, source_text: str | None, target_text: str | None = None
) -> tuple[str | None, str | None]:
    """Return the two excerpts in the order (expected, actual)."""
    return (source_text, target_text) if direction.is_forward else (target_text, source_text)


def _build_evidence(
    layer: str, score: float | None, threshold: float | None, scorer: str | Sequence[str] | None
) -> dict[str, Any]:
    if score is None and threshold is None and scorer is None:
        return {"layer": layer}
    if score is None or threshold is None:
        raise SemdiffError(f"score={score} and threshold={threshold} must both be numbers.")
    scorers = (scorer,) if isinstance(scorer, str) else tuple(scorer or [layer])
    return {
        "layer": layer,
        "score": float(score),
        "threshold": float(threshold),
        "scorer": " and ".join(scorers),
        "scorers": scorers,
    }
