"""Extracts arithmetic expressions, intervals and tuples. Relations such as "=" separate them."""

import ast
import cmath
import operator
import re
import unicodedata
import zlib
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from semdiff.text.entities.entity import Entity

_FUNCTIONS = "sqrt|sin|cos|tan|log|ln|exp"
_SUPERSCRIPT = "⁻?[⁰¹²³⁴-⁹ⁿ]+"
_NUMBER = r"\d{1,30}(?:\.\d{1,30})?"
# Several letters are a product only next to a coefficient or an exponent, as in "4ac" and "mc²".
_VARIABLES = r"(?:(?<=\d)[a-z]{2,3}|[a-z]{2}(?=[²³^])|[A-Za-zΑ-ω])(?:_\w{1,2}|[₀-₉]{1,2})?"
_OPERAND = (
    rf"(?:(?:{_FUNCTIONS})(?: (?=[\da-zα-ω]\b)|(?=\())|{_NUMBER}(?![.,]?\d)"
    rf"|π(?![α-ω])|{_VARIABLES}(?![A-Za-zÀ-ɏ\d_]|'[a-z]))"
)
# "!" at the end of a sentence is not a factorial.
_SUFFIX = rf"(?:[)\]|]|{_SUPERSCRIPT}|!(?=[.,)/]| [-+*/×=a-z])|(?<=[A-Za-z'])['′])"
_TERM = rf"(?:[-−]?[(\[|√]){{0,4}}[-−]?{_OPERAND}{_SUFFIX}{{0,6}}"
_FORMULA = re.compile(
    rf"(?<![\w$€£.'/\\])(?>{_TERM})"
    rf"(?:(?>(?: ?(?:\*\*|[-−+*/×÷·^]) ?|(?<=\)) (?=\())?{_TERM})){{0,40}}"
)
_BOUND = rf"[-−+]?(?:{_NUMBER}(?:/\d+)?|∞|[a-z])"
_TUPLE = re.compile(rf"(?<![\w\]])[(\[]{_BOUND}(?:,(?: |(?!\d{{3}})){_BOUND}){{1,9}}[)\]]")
_TOKEN = re.compile(rf"{_FUNCTIONS}|{_NUMBER}|\*\*|[^\W\d_](?:_\w+|[₀-₉]+)?|\S")
# Dashes and slashes alone also occur in ranges, dates and abbreviations such as "w/o".
_EVIDENCE = re.compile(
    rf"[+*×÷·^√!|]|{_SUPERSCRIPT}|\A[a-z]['′]|[a-z]['′]?\(.+\)\Z|[-−/].*[a-z\d]\)|\)\s?[-−/]"
    r"|[a-zα-ω] [-−/] \w|\w [-−/] \d*[a-zα-ω]|\d[a-zα-ω][-−/]|\A-?[\dα-ωx-z]+/[\dα-ωx-z]+\Z"
)
_POWER_OF_NUMBER = re.compile(rf"-?{_NUMBER}(?: ?[×*·] ?10)?(?:{_SUPERSCRIPT}|\^-?\d\d?)")
_SIMPLE_FRACTION = re.compile(r"-?(?:[13579]/(?:[248]|16)|[1-9]/[35])")  # a numeral
_PYTHON_TOKENS = {"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "[": "(", "]": ")"}
_PYTHON_TOKENS |= {"!": " .factorial", "'": " .prime", "′": " .prime", "√": "sqrt"}
_OPERATIONS: dict[type, Callable[[complex, complex], complex]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


class _Parse(NamedTuple):
    key: Hashable
    sample_value: complex | None


def extract_formulas(text: str) -> Iterator[Entity]:
    for match in _TUPLE.finditer(text):
        yield _create_formula(match[0], match.start(), _Parse(tuple(_tokenize(match[0])), None))
    for match in _FORMULA.finditer(text):
        start, spelling = _trim_brackets(match.start(), match[0])
        if _EVIDENCE.search(spelling) and not (
            _POWER_OF_NUMBER.fullmatch(spelling) or _SIMPLE_FRACTION.fullmatch(spelling)
        ):
            yield _create_formula(spelling, start, _parse_expression(spelling))


def is_minimal_edit(first: Entity, second: Entity) -> bool:
    """Return whether two formulas share either their operands, or everything but their numbers."""
    tokens = _tokenize(first.text), _tokenize(second.text)
    operands = {tuple(sorted(filter(str.isalnum, side))) for side in tokens}
    shapes = {tuple(re.sub(_NUMBER, "#", token) for token in side) for side in tokens}
    return len(operands) == 1 or len(shapes) == 1


def _create_formula(spelling: str, start: int, parse: _Parse) -> Entity:
    numbers = tuple(map(Fraction, re.findall(_NUMBER, spelling)))
    return Entity("formula", spelling, start, parse.key, numbers, sample_value=parse.sample_value)


def _trim_brackets(start: int, spelling: str) -> tuple[int, str]:
    """Remove the brackets that belong to the surrounding prose."""
    depth = sum(map(spelling.count, "([")) - sum(map(spelling.count, ")]"))
    for _ in range(abs(depth)):
        if depth > 0 and spelling[0] in "([":
            start, spelling = start + 1, spelling[1:]
        elif depth < 0 and spelling[-1] in ")]":
            spelling = spelling[:-1]
    if enclosed := re.fullmatch(r"\(([^()]+)\)", spelling):
        return start + 1, enclosed[1]
    return start, spelling


def _tokenize(spelling: str) -> list[str]:
    text = re.sub(
        _SUPERSCRIPT, lambda match: "^" + unicodedata.normalize("NFKC", match[0]), spelling
    )
    return _TOKEN.findall(text.replace("−", "-"))


def _parse_expression(spelling: str) -> _Parse:
    """Return the syntax tree, which omits spacing and redundant brackets, or else the tokens."""
    tokens = _tokenize(spelling)
    try:
        tree = ast.parse(_translate_to_python(tokens), mode="eval").body
    except SyntaxError:
        return _Parse(tuple(tokens), None)
    try:
        return _Parse(ast.dump(tree), _evaluate_node(tree))
    except ArithmeticError, ValueError, KeyError:
        return _Parse(ast.dump(tree), None)


def _translate_to_python(tokens: list[str]) -> str:
    """Make products explicit. A factorial and a prime become attributes, which bind tightest."""
    parts: list[str] = []
    is_after_operand = is_after_function = False
    open_bar_count = 0
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        part = _PYTHON_TOKENS.get(token, token)
        if token == "|":
            part = ")" if open_bar_count and is_after_operand else "abs("
            open_bar_count += -1 if part == ")" else 1
        is_operand = part[0].isalnum()
        if is_after_operand and (is_operand or part == "(") and not is_after_function:
            parts.append("*")
        is_function = re.fullmatch(_FUNCTIONS, part) or (
            re.fullmatch("[fghA-Z]", part) and following in ("(", "[", "'", "′")
        )
        if is_operand and not (is_function or part == "abs("):
            part = repr(float(part)) if part[0].isdigit() else f"v{zlib.crc32(part.encode())}"
            part = f"({part})" if is_after_function else part
        is_after_function = bool(is_function) or (is_after_function and part == " .prime")
        is_after_operand = part.endswith(")") or part[0] == " " or (is_operand and part != "abs(")
        parts.append(part)
    return "".join(parts)


def _evaluate_node(node: ast.expr) -> complex:
    """Return the value at one fixed point, at which different expressions almost surely differ."""
    match node:
        case ast.Constant(float(number)):
            return complex(number)
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate_node(operand)
        case ast.BinOp(left, operation, right):
            return _OPERATIONS[type(operation)](_evaluate_node(left), _evaluate_node(right))
        case ast.Call(ast.Name("abs"), [argument]):
            return complex(abs(_evaluate_node(argument)))
        case ast.Call(ast.Name("sqrt"), [argument]):
            return cmath.sqrt(_evaluate_node(argument))
        case ast.Call(function, [argument]):
            return _evaluate_node(function) / (_evaluate_node(argument) + 1j)
        case ast.Attribute(operand, name):
            return _sample_name(name) / (_evaluate_node(operand) + 1j)
        case ast.Name(name):
            return _sample_name(name)
    raise ValueError(f"{type(node).__name__} is not an arithmetic operation.")


def _sample_name(name: str) -> complex:
    return cmath.rect(1.1, zlib.crc32(name.encode()))
