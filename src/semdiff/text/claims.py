"""A claim: a sentence, linked to the context that is needed to interpret it."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from semdiff.text.entities.entity import Entity
from semdiff.text.markdown import Block

_MAX_LABEL_WORDS = 3
_WORD = re.compile(r"\w+")
# Not the dot of "git add ." or "cd ..", nor a possible factorial.
_FINAL_STOP = re.compile(r"(?:(?<![ .])\.|(?<![\d)!])(?<!\b[a-z]) ?!{1,3}|[。！])\Z")


@dataclass(eq=False)
class Claim:
    """The unit of comparison: a sentence, a chunk of a long sentence, or a code block."""

    text: str
    entities: tuple[Entity, ...]
    block: Block
    index: int
    """The position among the claims of the text."""
    parent: Claim | None = None
    """The enclosing heading, list introduction or list item."""
    antecedent: Claim | None = None
    """The preceding claim, if this claim cannot be interpreted without it."""
    is_parent: bool = False
    """True for a heading or introduction with child claims, which include it in their context."""
    sources: tuple[str, ...] = ()
    """The names of the sources that the claim cites."""

    @property
    def is_code(self) -> bool:
        return self.block.role == "code"

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def ancestors(self) -> list[Claim]:
        """The chain of parents, outermost first."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @property
    def text_with_context(self) -> str:
        """The text, prefixed with the ancestors and the antecedent."""
        context = [ancestor.text.rstrip(":：") + ":" for ancestor in self.ancestors]
        if self.antecedent:
            context.append(self.antecedent.text)
        return " ".join([*context, self.text])

    @cached_property
    def template(self) -> tuple[str, ...]:
        """The text around the explicit entities, without initial capitals or the final stop."""
        return tuple(_WORD.sub(_lowercase_initial, segment) for segment in self.segments)

    @cached_property
    def capitalized_indices(self) -> tuple[int, ...]:
        """The indices of the words whose capital does not start a sentence or a title."""
        text = " # ".join(self.segments)
        if self.block.role == "heading" or text.endswith(":"):
            return ()
        label, separator, value = text.partition(": ")
        if separator and len(label.split()) <= _MAX_LABEL_WORDS:
            text = f"# {value}"
        words = _WORD.findall(text if text[:1].isalnum() else f"_ {text}")
        return tuple(index for index, word in enumerate(words) if index and word[0].isupper())

    @cached_property
    def segments(self) -> list[str]:
        """The text around the explicit entities, without the final stop."""
        segments = []
        offset = 0
        for entity in self.explicit_entities:
            segments.append(self.text[offset : entity.start].strip())
            offset = entity.end
        stop = _FINAL_STOP.search(self.text, max(0, len(self.text) - 4))
        return [*segments, self.text[offset : stop.start() if stop else None].strip()]

    @cached_property
    def explicit_entities(self) -> tuple[Entity, ...]:
        return tuple(entity for entity in self.entities if entity.is_explicit)

    def get_wording_key(self, *, by_value: bool = True) -> Hashable:
        """Return a key that is equal for claims that differ only in formatting.

        Args:
            by_value: Compare entities by value, so that "two weeks" equals "14 days".
        """
        return self.template, tuple(
            entity.key if by_value else entity.text for entity in self.explicit_entities
        )


def _lowercase_initial(match: re.Match[str]) -> str:
    word = match[0]
    return word.lower() if len(word) == 1 or word[1:].islower() else word
