"""Converts LaTeX formulas to plain notation, so that both are parsed in the same way."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ARGUMENT = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,200}\}){0,200}\}"
_FORMULA = re.compile(
    rf"""`[^`\n]+`
      | \$\$(?P<display>[^$]{{1,2000}})\$\$
      | \\\[(?!\d\d?\\\])(?P<brackets>(?:[^\\]|\\[^][]|(?<=\\)\\\[){{1,2000}})\\\]
      | \\\((?P<parentheses>(?:[^\\\n]|\\[^()\n]){{1,500}})\\\)
      # "$5 and $10" and "$HOME/$USER" have no formula.
      | (?<![A-Za-z\d\\$])\$(?P<inline>(?:\\.|[^$\\\n]){{1,500}})\$(?![A-Za-z\d({{])
      | (?P<bare>\\(?:boxed|[dt]?frac|sqrt|text)(?:{_ARGUMENT}){{1,2}})""",
    re.VERBOSE,
)
_PROSE = re.compile(r"[^\W\d]{3,} [^\W\d]{2,}|\d,? [^\W\d]{2,} ")
_COMMAND = re.compile(r"\\[a-z]{2}")
_OPERAND = re.compile(r"[\d.]+|[^\W\d]|√?\([^()]*\)")
_RELATIONS = "=<>≤≥≠≈≡⇒⇐⇔→∈∉⊂⊃⊆⊇"
_OPERATORS = "+-×÷·*±∓∪∩"
_CHARACTERS = str.maketrans("−∗⋅′\xa0", "-*·' ")


def convert_latex(text: str) -> str:
    """Return `text` with its formulas in plain notation. One that has none stays LaTeX."""
    return _FORMULA.sub(_convert_formula, text) if "$" in text or "\\" in text else text


def _convert_formula(match: re.Match[str]) -> str:
    if match.lastgroup is None:  # a code span
        return match[0]
    source = match[match.lastgroup]
    if not re.search(r"[\\^]", source):
        is_padded = match.lastgroup == "inline" and source != source.strip()
        if _PROSE.search(source) or (is_padded and not re.fullmatch(r" \S.* ", source)):
            return match[0]
    from latex2mathml.converter import convert_to_element

    try:
        # Models write "35%" for "35\%", where LaTeX would start a comment.
        source = re.sub(r"(\\.)|%", lambda token: token[1] or r"\%", source)
        text = _render_element(convert_to_element(source))
    except Exception:  # the library's errors have no common base class
        return (
            f"${' '.join(match[match.lastgroup].split())}$" if _COMMAND.search(source) else match[0]
        )
    text = " ".join(text.split())
    is_in_table = match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    return (text.replace("|", r"\|") if is_in_table.startswith("|") else text) or match[0]


def _render_element(element: Element) -> str:
    """Return the plain notation of a MathML element, or raise `ValueError` if it has none."""
    text = html.unescape(element.text or "").translate(_CHARACTERS)
    if element.tag in ("math", "mrow", "mstyle", "mtd") or element.get("notation") == "box":
        return _render_row(element)
    match element.tag, [_render_element(child).strip() for child in element]:
        case "mn" | "mtext", []:
            return unicodedata.normalize("NFKC", text)  # bold digits and letters
        case "mi" | "mo", [] if not text.startswith("\\"):  # an unknown command keeps its backslash
            return text
        case "mspace", []:
            return "; " if element.get("linebreak") else "" if _is_negative(element) else " "
        case "mfrac", [numerator, denominator] if element.get("linethickness") != "0":
            is_negative = numerator.startswith("-") and _OPERAND.fullmatch(numerator[1:])
            return f"{numerator if is_negative else _group(numerator)}/{_group(denominator)}"
        case "msqrt", [radicand]:
            return f"√{_group(radicand)}"
        case "mroot", [radicand, degree]:
            return f"{_group(radicand)}^(1/{_group(degree)})"
        case "msup", [base, "∘" | "°"]:
            return f"{base}°"
        case "msup", [base, primes] if primes and not primes.strip("'″"):
            return base + primes.replace("″", "''")
        case "msup", [base, exponent]:
            is_integer = re.fullmatch(r"-?\d+", exponent)
            return f"{_group_base(base)}^{exponent if is_integer else _group(exponent)}"
        case "msub", [base, subscript] if base[-2:].istitle() and subscript.isdigit():
            return base + subscript  # as in H2O
        case "msub" | "munder", [base, subscript]:
            return f"{base}_{_group(subscript)}"
        case "mover", [base, accent] if len(accent) == 1:
            return _group(base) + accent
        case "msubsup" | "munderover", [base, subscript, exponent]:
            return f"{base}_{_group(subscript)}^{_group(exponent)} "
        case "mtable", rows:
            return "; ".join(rows)
        case "mtr", cells:
            return re.sub(rf", (?=[{_RELATIONS}])", " ", ", ".join(filter(None, cells)))
    raise ValueError(f"The MathML element {element.tag} has no plain notation.")


def _render_row(elements: Iterable[Element]) -> str:
    parts = [(element, _render_element(element)) for element in elements]
    row = ""
    for (element, text), (_, following) in zip(parts, [*parts[1:], (None, "")], strict=False):
        last_character = row.rstrip()[-1:]
        follows_operand = last_character.isalnum() or last_character in (*")]|!'%°",)
        precedes_operand = following[:1].isalpha() or following[:1] in (*"(√!",)
        if element.tag == "mfrac" and last_character.isdigit() and re.fullmatch(r"\d+/\d+", text):
            text = f" {text}"  # a mixed number
        elif element.tag == "mfrac" and (
            follows_operand or precedes_operand or last_character in (*"/÷",)
        ):
            text = f"({text})"
        elif text in (*_RELATIONS,) or (text in (*_OPERATORS,) and follows_operand):
            text = f" {text} "
        elif text == "," and not re.fullmatch(r"\d{3}(?:\.\d+)?", following) and len(parts) > 1:
            text = ", "
        elif element.tag in ("mi", "mo") and len(text) > 1 and text.isalpha():  # as in "sin x"
            text = " " * follows_operand + text + " " * (following[:1] != "(")
        elif element.tag in ("msup", "msub", "msqrt") and following[:1].isalnum():
            text += " " if re.search(r"[_^√]", text) else ""
        row += text
    return row


def _is_negative(space: Element) -> bool:
    return space.get("width", "").startswith(("-", "negative"))


def _group(text: str) -> str:
    return text if _OPERAND.fullmatch(text) else f"({text})"


def _group_base(base: str) -> str:
    """The base may be only a closing bracket, a function name or a unit."""
    return base if len(base) <= 1 or base.replace("/", "").isalpha() else _group(base)
