"""Locates the entries and comments of a YAML text, so that a rewrite can preserve the comments.

The round-trip mode of ruamel.yaml deletes a comment together with the entry it is attached to.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML, MappingNode, SequenceNode

from semdiff.io.jsonpath import KeyPath
from semdiff.io.keys import normalize_key


class Comment(NamedTuple):
    path: KeyPath | None
    """The entry that the comment is attached to, or None after the last entry."""
    is_inline: bool
    """Whether the comment follows its entry on the same line, instead of preceding it."""
    text: str
    """The comment, including its `#`."""


class YamlLayout:
    """The source positions of the entries (mapping keys and list items) of a valid YAML text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._scalar_spans: set[tuple[int, int]] = set()
        self._visited_nodes: set[Any] = set()
        self.line_indices: dict[KeyPath, int] = {}
        """The 0-based line on which each entry starts, with parents before their children."""
        # The Python scanner rejects a tab between words, which libyaml accepts.
        text_with_spaces = re.sub(r"(?<=\S)[ \t]+", lambda match: " " * len(match[0]), text)
        self._visit_node(YAML(typ="safe", pure=True).compose(text_with_spaces), ())

    def find_line(self, path: KeyPath) -> int:
        """Return the 1-based line number of the deepest entry on `path`, for an error message."""
        line_indices = {
            _normalize_path(entry_path): index for entry_path, index in self.line_indices.items()
        }
        matched_path: tuple[str, ...] = ()
        for key in _normalize_path(path):
            if (*matched_path, key) in line_indices:  # pydantic adds keys that are not in the text
                matched_path += (key,)
        return line_indices.get(matched_path, min(line_indices.values(), default=0)) + 1

    def iterate_comments(self) -> Iterator[Comment]:
        """Yield the comments in source order."""
        paths = sorted(self.line_indices, key=self.line_indices.__getitem__)
        start_lines = [self.line_indices[path] for path in paths]
        lines = zip(self._text.split("\n"), self._mask_scalars().split("\n"), strict=True)
        for line_index, (line, masked_line) in enumerate(lines):
            if (column := masked_line.find("#")) < 0:
                continue
            entry_index = bisect_right(start_lines, line_index)
            is_inline = entry_index > 0 and bool(masked_line[:column].strip(" \t-"))
            if is_inline:  # use the outermost entry of the last line that starts any
                entry_index = bisect_left(start_lines, start_lines[entry_index - 1])
            path = paths[entry_index] if entry_index < len(paths) else None
            yield Comment(path, is_inline, line[column:])

    def _mask_scalars(self) -> str:
        """Return the text with its scalars overwritten, so that any `#` is part of a comment."""
        segments: list[str] = []
        offset = 0
        for start, end in sorted(self._scalar_spans):
            segments += [self._text[offset:start], re.sub(r"\S", "x", self._text[start:end])]
            offset = end
        return "".join([*segments, self._text[offset:]])

    def _visit_node(self, node: Any, path: KeyPath) -> None:
        if node in self._visited_nodes:  # an alias, which may be recursive
            return
        self._visited_nodes.add(node)
        if isinstance(node, MappingNode):
            for key, value in node.value:
                child_path = (*path, str(key.value))
                self.line_indices[child_path] = key.start_mark.line
                self._visit_node(key, path)
                self._visit_node(value, child_path)
        elif isinstance(node, SequenceNode):
            for index, item in enumerate(node.value):
                self.line_indices[(*path, index)] = item.start_mark.line
                self._visit_node(item, (*path, index))
        elif node is not None:
            start, end = node.start_mark.index, node.end_mark.index
            if node.style in ("|", ">"):  # a comment may follow the block scalar's indicator
                start += len(self._text[start:end].partition("\n")[0])
            self._scalar_spans.add((start, end))


def _normalize_path(path: KeyPath) -> tuple[str, ...]:
    return tuple(normalize_key(str(key)) for key in path)


def copy_comments(source: str, target: str) -> str:
    """Return `target`, which is output of `format_yaml`, with every comment of `source` inserted.

    A comment whose entry is not in `target` moves to the nearest ancestor that is.
    """
    if "#" not in source:
        return target
    lines = target.split("\n")
    line_indices = YamlLayout(target).line_indices
    leading_comments: defaultdict[int, list[str]] = defaultdict(list)
    inline_comments: dict[int, str] = {}
    for path, is_inline, comment in YamlLayout(source).iterate_comments():
        if is_inline and path in line_indices and line_indices[path] not in inline_comments:
            inline_comments[line_indices[path]] = f"  {comment}"
            continue
        while path and path not in line_indices:
            path = path[:-1]
        index = len(lines) - 1 if path is None else line_indices.get(path, 0)
        indent = len(lines[index]) - len(lines[index].lstrip(" "))
        leading_comments[index].append(f"{' ' * indent}{comment}\n")
    return "\n".join(
        "".join(leading_comments[index]) + line + inline_comments.get(index, "")
        for index, line in enumerate(lines)
    )
