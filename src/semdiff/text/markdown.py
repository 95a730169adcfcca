"""Splits Markdown into blocks, each linked to its enclosing heading, introduction or list item."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from semdiff.text.latex import convert_latex
from semdiff.text.markers import WORD_JOINER, normalize_markers


@dataclass(eq=False)
class Block:
    """A heading, a code block, a table row, or a logical line of a paragraph."""

    text: str
    role: Literal["prose", "heading", "code"] = "prose"
    parent: Block | None = None
    """The nearest enclosing heading, introduction or list item."""
    step: tuple[int, int] | None = None
    """The (sequence ID, step index) of a numbered step.

    The index counts all steps of the text. The ID of a list is the index of its first step, and
    the ID of numbered headings is their negated level.
    """
    is_item: bool = False
    """True in a list item or a table row."""
    is_quote: bool = False
    number: int | None = None
    """The number of a heading, or of a list item that starts with this block."""
    bullet: str = ""
    """The marker of an unnumbered list item that starts with this block."""


_HEADING_NUMBER = re.compile(r"([*_]*)(?:Step )?(\d\d?)[.:)] +")
_CODE_BLOCK = re.compile(r"((?:```|^~~~).*?(?:```|^~~~|\Z))", re.DOTALL | re.MULTILINE)
_ORDERED_INTRODUCTION = re.compile(
    r"\bin (?:this|that|the following|\w+ing|\w+ical|reverse|priority) (?:order|sequence)\b"
    r"|\bin (?:order|sequence)(?: of| from|[:.,]|\Z)|\b(?:rank|ranked|ranking|sorted by)\b"
    r"|\bthis sequence:|\bfirst match"
    r"|\bfrom (?:\w+est|worst|first|most|least)\b[\w ]{0,20} to\b|\b(?:\w+est|worst) first\b",
    re.IGNORECASE,
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_\n]{1,80}?(?<![.!?])\1:?")
_LABELLED_LINE = re.compile(r"[*_]*\w[\w '/-]{0,30}[*_]*[:：][*_]*\s*\S")
_CODE_LINE = re.compile(
    r"\w\(.*\)|\s[-+*/=!<>]?=\s|[{};]\s*$"
    r"|^\s*(?:return|pass|break|continue)\b|^\s*(?:if|elif|else|for|while|try|except|with)\b.*:\s*$"
)
# After a fence, a single or lowercase word is a language. "SELECT a" and '{"a": 1' are code.
_FENCE_LANGUAGE = re.compile(r"\A(?:[A-Za-z][\w+#.-]*\Z|[a-z][\w+#.-]* )")
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_BOLD_HEADING_LEVEL = 7  # below h6
_MIN_WRAPPED_LINE_LENGTH = 50
_MAX_FRAGMENT_WORDS = 3


def parse_blocks(text: str, *, has_ordered_lists: bool = False) -> list[Block]:
    """Return the blocks of `text` in document order. There is always at least one.

    With `has_ordered_lists`, the outermost bullets and the table rows are steps.
    """
    source = re.sub(r"\r\n?", "\n", text)
    if _is_unfenced_code(source):
        return [Block(source.strip("\n"), "code")]
    parts = _CODE_BLOCK.split(source)
    parts[::2] = [normalize_markers(convert_latex(part)) for part in parts[::2]]
    source = "".join(parts)
    tokens = _create_parser().parse(source)
    parsed_text = "".join(token.content + token.info for token in tokens)
    if len(_NON_ALPHANUMERIC.sub("", parsed_text)) < len(_NON_ALPHANUMERIC.sub("", source)):
        # The parser drops excess table cells and very deep nesting, but all text must be compared.
        tokens = _create_parser("table", "list", "blockquote").parse(source)
    reader = _BlockReader(has_ordered_lists)
    blocks = [block for block in reader.read_blocks(tokens) if block.text.strip()]
    return blocks or [Block(source)]  # "-" and "#" are valid answers


def states_order(text: str) -> bool:
    """Return whether the end of `text` announces or requests a list whose order matters."""
    return bool(_ORDERED_INTRODUCTION.search(text[-200:]))


@cache
def _create_parser(*extra_disabled_rules: str) -> MarkdownIt:
    # Indented text is more often a triple-quoted string than code. The other rules hide text.
    disabled_rules = ["code", "html_block", "reference", "inline", *extra_disabled_rules]
    return MarkdownIt("commonmark").enable("table").disable(disabled_rules)


def _is_unfenced_code(source: str) -> bool:
    """Return whether `source` is a program without a fence, where spacing and symbols matter."""
    lines = [line for line in source.split("\n") if line.strip()]
    if len(lines) < 2 or re.search(r"`|~~~|^ *(?:\$\$|\\\[)", source, re.MULTILINE):
        return False
    indent_widths = {len(line) - len(line.lstrip()) for line in lines}
    if len(indent_widths) == 1:
        return False
    statements = [line for line in lines if not re.match(r"\s*(?:[-*•]|\d+[.)])\s", line)]
    code_line_count = sum(1 for line in statements if _CODE_LINE.search(line[:500]))
    return 2 * code_line_count >= len(lines)


@dataclass
class _ListState:
    """The state of an open list. The fields from `number` on describe its current item."""

    parent: Block | None
    step: tuple[int, int] | None
    """The step that contains the list."""
    is_ordered: bool
    """True for bullets whose introduction states an order."""
    item_count: int = 0
    number: int | None = None
    bullet: str = ""
    first_block: Block | None = None
    is_out_of_sequence: bool = False


class _BlockReader:
    """Converts the tokens of one document to blocks."""

    def __init__(self, has_ordered_lists: bool) -> None:
        self._has_ordered_lists = has_ordered_lists
        self._headings: list[tuple[int, Block]] = []  # stack of (level, heading)
        self._lists: list[_ListState] = []
        self._introduction: Block | None = None
        self._previous_line: Block | None = None  # the parent of a list, even without a colon
        self._step: tuple[int, int] | None = None
        self._step_count = self._quote_depth = 0
        self._last_item: Block | None = None  # of the list that closed last
        self._heading_numbers: dict[int, int] = {}  # the last number, by level
        self._sequences_by_depth: dict[int, tuple[int, int]] = {}  # (sequence ID, last number)

    def read_blocks(self, tokens: list[Token]) -> Iterator[Block]:
        table: list[list[str]] | None = None
        for previous, token in zip([None, *tokens], tokens, strict=False):
            match token.type:
                case "table_open":
                    table = []
                case "tr_open" if table is not None:
                    table.append([])
                case "inline" if table is not None:
                    table[-1].append(token.content)
                case "table_close" if table is not None:
                    yield from self._read_table(table)
                    table = None
                case "inline" if previous is not None and previous.type == "heading_open":
                    yield from self._read_heading(token.content, int(previous.tag[1]))
                case "inline":
                    yield from self._read_paragraph(token.content.replace(WORD_JOINER, ""))
                case "blockquote_open" | "blockquote_close":
                    self._quote_depth += token.nesting
                case "fence":
                    yield Block(_extract_code(token), "code", self._get_parent(), self._step)
                    self._introduction = self._previous_line = None
                case "bullet_list_open" | "ordered_list_open":
                    # Models often do not indent the bullets that belong to a numbered item.
                    follows_item = previous is not None and previous.type == "ordered_list_close"
                    self._open_list(is_nested=follows_item and token.type == "bullet_list_open")
                case "bullet_list_close" | "ordered_list_close":
                    self._last_item = self._lists.pop().first_block
                    self._introduction = self._previous_line = None
                    if not self._lists:
                        self._step = None
                case "list_item_open":
                    yield from self._open_item(token)
                case "list_item_close":
                    if self._lists[-1].first_block is None and self._lists[-1].number == 1:
                        yield Block("1")  # "1." is a valid answer

    def _open_list(self, *, is_nested: bool) -> None:
        parent = self._previous_line or self._get_parent()
        if is_nested and self._last_item:
            parent, self._step = self._last_item, self._last_item.step
        self._lists.append(_ListState(parent, self._step, self._is_ordered(parent)))
        self._introduction = None

    def _open_item(self, token: Token) -> Iterator[Block]:
        current_list = self._lists[-1]
        current_list.first_block = self._introduction = self._previous_line = None
        current_list.item_count += 1
        if not (token.info or current_list.is_ordered):  # a bullet has no number
            current_list.bullet, self._step = token.markup, current_list.step
            return
        depth, number = len(self._lists), int(token.info or current_list.item_count)
        if number == 1 and current_list.number == current_list.item_count - 1:
            number = current_list.item_count  # "1. 1. 1."
        sequence_id, last_number = self._sequences_by_depth.get(depth, (0, -2))
        # A sequence continues across paragraphs and code between items.
        is_continued = number == last_number + 1
        if not is_continued:
            sequence_id = self._step_count
        # The number is content if it is out of sequence: a skipped step, or as in "88. Thanks!".
        current_list.is_out_of_sequence = not is_continued and number != 1
        if current_list.is_out_of_sequence:
            yield Block(token.info)
        current_list.number = number
        self._sequences_by_depth[depth] = (sequence_id, number)
        self._step = (sequence_id, self._step_count)
        self._step_count += 1

    def _get_parent(self) -> Block | None:
        if self._introduction:
            return self._introduction
        if self._lists:
            return self._lists[-1].first_block or self._lists[-1].parent
        return self._headings[-1][1] if self._headings else None

    def _read_heading(self, text: str, level: int) -> Iterator[Block]:
        while self._headings and self._headings[-1][0] >= level:
            self._headings.pop()
        heading = Block(text, "heading", self._headings[-1][1] if self._headings else None)
        if match := _HEADING_NUMBER.match(text):
            heading.number = int(match[2])
            if heading.number not in (1, self._heading_numbers.get(level, 0) + 1):
                yield Block(match[2])  # a number that is out of sequence is content
            self._heading_numbers[level] = heading.number
            heading.text = match[1] + text[match.end() :]
            heading.step = (-level, self._step_count)
            self._step_count += 1
        self._headings.append((level, heading))
        self._introduction = self._previous_line = None
        yield heading

    def _read_paragraph(self, content: str) -> Iterator[Block]:
        title = None  # in "Order A\nStatus: sent", the first line is the parent of the others
        for index, line in enumerate(_unwrap_lines(content)):
            if _BOLD_LINE.fullmatch(line) and not self._lists:
                yield from self._read_heading(line, _BOLD_HEADING_LEVEL)
                continue
            if _is_introduction(line):
                self._introduction = title = None
            is_item = bool(self._lists) and not self._lists[-1].is_out_of_sequence
            block = Block(line, "prose", title or self._get_parent(), self._step, is_item)
            block.is_quote = self._quote_depth > 0
            if index == 0 and line.rstrip("*_ ")[-1:].isalnum():
                title = block
            if not self._lists:
                self._previous_line = block
            elif self._lists[-1].first_block is None:
                self._lists[-1].first_block = block
                block.number, block.bullet = self._lists[-1].number, self._lists[-1].bullet
            if _is_introduction(line):
                self._introduction = block
            yield block
        # In "Safe:\n\nRice\n\nBeans", the introduction applies to each following fragment.
        is_fragment = content[-1:].isalnum() and len(content.split()) <= _MAX_FRAGMENT_WORDS
        if self._introduction and not (_is_introduction(content) or is_fragment):
            self._introduction = None

    def _read_table(self, table: list[list[str]]) -> Iterator[Block]:
        """Yield one block per row, with each cell prefixed by its column name."""
        columns, *rows = table
        parent = self._get_parent()
        self._introduction = self._previous_line = None
        empty_columns = [name for name, *cells in zip(*table, strict=True) if not any(cells)]
        if any(empty_columns):
            yield Block(", ".join(filter(None, empty_columns)), parent=parent)
        sequence_id = self._step_count if self._is_ordered(parent) else None
        labelled_row = None  # a row with an empty first cell continues this one
        for row in rows:
            cells = [
                f"{name}: {cell}" if name else cell
                for name, cell in zip(columns, row, strict=True)
                if cell
            ]
            block = Block(", ".join(cells), parent=parent, is_item=True)
            if sequence_id is not None:
                block.step = (sequence_id, self._step_count)
                self._step_count += 1
            if row[0]:
                labelled_row = block
            else:
                block.parent = labelled_row or parent
            yield block

    def _is_ordered(self, introduction: Block | None) -> bool:
        is_outermost = not (self._lists or self._step)
        return (self._has_ordered_lists and is_outermost) or (
            introduction is not None and states_order(introduction.text)
        )


def _extract_code(fence: Token) -> str:
    code = _FENCE_LANGUAGE.sub("", fence.info.strip()) + "\n" + fence.content
    return code.strip("\n") or fence.info


def _is_introduction(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _unwrap_lines(paragraph: str) -> list[str]:
    """Return the lines of `paragraph`, joined where a line break only wraps a sentence."""
    line_groups: list[list[str]] = []
    previous = ""
    for line in map(str.strip, paragraph.split("\n")):
        is_wrapped = (
            len(previous) >= _MIN_WRAPPED_LINE_LENGTH
            or line[:1].islower()
            or previous.endswith(",")
        )
        if (
            not line_groups
            or not is_wrapped
            or _is_introduction(previous)
            or _BOLD_LINE.fullmatch(previous)
            or _LABELLED_LINE.match(line)
        ):
            line_groups.append([])
        line_groups[-1].append(line)
        previous = line
    return [" ".join(lines) for lines in line_groups]
