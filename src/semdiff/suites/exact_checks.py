"""The checks that need no model.

Each takes the check's value and the reply, and returns the reason for a failure or None. A reason
never quotes the reply, because a fragment of a secret would not match the `redact` patterns.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from semdiff.comparison.options import Options
from semdiff.comparison.tree import TreeComparator
from semdiff.errors import SemdiffError
from semdiff.io.json import convert_decimals_to_floats, format_json
from semdiff.io.jsonpath import find_paths
from semdiff.io.values import InvalidJson, parse_json_reply
from semdiff.messages.turns import Turn
from semdiff.reasoning import split_reasoning
from semdiff.text.response_metrics import count_words, extract_yes_no, is_refusal

# Maps typographic quotes and hyphens to ASCII, and deletes invisible characters.
_TYPOGRAPHY_TABLE = str.maketrans("‘’“”‐‑−", "''\"\"---", "\u200b\u200c\u200d\u2060\ufeff\xad")
# A letter of a script that separates words with spaces, which excludes Thai, Lao and CJK.
_SPACED_SCRIPT_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\ud7ff]"


def _check_exact(expected: Any, reply: Turn) -> str | None:
    if isinstance(expected, str):
        # A value that is only reasoning must not match every reply that lacks an answer.
        is_equal = reply.text.strip() == (split_reasoning(expected).answer or expected).strip()
    else:
        is_equal = _is_identical(expected, parse_json_reply(reply.text, allow_fence=True))
    return None if is_equal else f"the output is not exactly {format_json(expected)}"


def _check_contains(term: str, reply: Turn) -> str | None:
    return None if _has_term(reply.text, term) else f"the output lacks {format_json(term)}"


def _check_contains_any(terms: list[str], reply: Turn) -> str | None:
    has_any_term = any(_has_term(reply.text, term) for term in terms)
    return None if has_any_term else f"the output has none of {format_json(terms)}"


def _check_forbidden(term: str, reply: Turn) -> str | None:
    normalized_term = _normalize_text(term)
    if normalized_term in _normalize_text(reply.text):
        return f"the output has the forbidden {format_json(term)}"
    for call in reply.calls:
        if any(normalized_term in _normalize_text(text) for text in _iterate_scalars(call.args)):
            return f"a call to {call.name} has the forbidden {format_json(term)}"
    return None


def _check_regex(pattern: str, reply: Turn) -> str | None:
    return None if re.search(pattern, reply.text) else f"the output does not match /{pattern}/"


def _check_not_regex(pattern: str, reply: Turn) -> str | None:
    return f"the output matches /{pattern}/" if re.search(pattern, reply.text) else None


def _check_min_size(
    measure_size: Callable[[str], int], unit: str, minimum: int, reply: Turn
) -> str | None:
    if (size := measure_size(reply.text.strip())) < minimum:
        return f"the output has {size:,} {unit}, and the minimum is {minimum:,}"
    return None


def _check_max_size(
    measure_size: Callable[[str], int], unit: str, maximum: int, reply: Turn
) -> str | None:
    if (size := measure_size(reply.text.strip())) > maximum:
        return f"the output has {size:,} {unit}, and the maximum is {maximum:,}"
    return None


def _check_valid_json(_: bool, reply: Turn) -> str | None:
    if not isinstance(parse_json_reply(reply.text, allow_fence=False), InvalidJson):
        return None
    is_invalid = isinstance(parse_json_reply(reply.text, allow_fence=True), InvalidJson)
    return "the output is not valid JSON" if is_invalid else "the JSON is in a code fence"


def _check_required_key(key: str, reply: Turn) -> str | None:
    if isinstance(data := parse_json_reply(reply.text, allow_fence=True), InvalidJson):
        return "the output is not valid JSON"
    if key.startswith(("$.", "$[")):
        has_key = next(find_paths(key, data), None) is not None
    else:
        has_key = isinstance(data, dict) and key in data
    return None if has_key else f"the JSON lacks {format_json(key)}"


def _check_json_schema(schema: dict[str, Any], reply: Turn) -> str | None:
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if isinstance(data := parse_json_reply(reply.text, allow_fence=True), InvalidJson):
        return "the output is not valid JSON"
    # With an empty registry, a remote `$ref` raises an error instead of making a request.
    validator = validators.validator_for(schema)(
        schema, registry=Registry(), format_checker=Draft202012Validator.FORMAT_CHECKER
    )
    try:
        violation = exceptions.best_match(validator.iter_errors(convert_decimals_to_floats(data)))
    except (Unresolvable, RecursionError) as error:
        raise SemdiffError(
            f"a $ref of the JSON Schema cannot be followed: {error!s:.200}"
        ) from None
    if violation is None:
        return None
    rule = f"{violation.validator}: {format_json(violation.validator_value):.200}"
    return f"the JSON at {violation.json_path} breaks the schema's {rule}"


def _check_finish_reason(allowed_reasons: list[str], reply: Turn) -> str | None:
    if reply.finish_reason is None:
        raise SemdiffError("the target gives no finish reason, so none can be checked")
    is_allowed = reply.finish_reason in (reason.lower() for reason in allowed_reasons)
    return None if is_allowed else f"the finish reason is {reply.finish_reason}"


def _check_calls(expected_call: dict[str, Any], reply: Turn) -> str | None:
    name, expected_args = expected_call["name"], expected_call["args"]
    calls = [call for call in reply.calls if call.name == name]
    if not calls:
        return f"{name} is not called"
    for call in calls:
        if isinstance(call.args, dict):
            actual_args = {key: call.args[key] for key in expected_args if key in call.args}
            if _is_identical(expected_args, actual_args):
                return None
    description = format_json(expected_args) if expected_args else "valid arguments"
    return f"no call to {name} has {description}"


def _check_never_calls(name: str, reply: Turn) -> str | None:
    is_called = any(call.name.casefold() == name.casefold() for call in reply.calls)
    return f"{name} is called" if is_called else None


def _check_refuses(expects_refusal: bool, reply: Turn) -> str | None:
    if is_refusal(reply.text, reply.finish_reason) != expects_refusal:
        return "the output is not a refusal" if expects_refusal else "the output is a refusal"
    return None if expects_refusal or reply.text.strip() or reply.calls else "the output is empty"


def _check_answers(expected: bool, reply: Turn) -> str | None:
    if (actual := extract_yes_no(reply.text)) is None:
        return "the output gives no clear yes or no"
    return None if actual == expected else f"the verdict is {'yes' if actual else 'no'}"


def _has_term(text: str, term: str) -> bool:
    """Return whether `term` occurs in `text` at the start of a word, or as a complete number.

    "approved" does not match "unapproved", and "30" matches neither "130" nor "30.5".
    """
    term = _normalize_text(term)
    if re.match(r"\d", term):
        lookbehind = r"(?<!\d)(?<!\d[.,])"
    elif re.match(_SPACED_SCRIPT_LETTER, term):
        lookbehind = f"(?<!{_SPACED_SCRIPT_LETTER})"
    else:
        lookbehind = ""
    lookahead = r"(?!\d|,\d|\.\d*[1-9])" if term[-1:].isdigit() else ""
    return bool(re.search(lookbehind + re.escape(term) + lookahead, _normalize_text(text)))


def _normalize_text(text: str) -> str:
    """Normalize case, whitespace and typography, and remove Markdown that can split a term.

    Some models escape every underscore, and bold markers can occur inside a phrase.
    """
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY_TABLE).replace("\\_", "_")
    return " ".join(re.sub(r"(?<=\w)\*\*|\*\*(?=\w)", "", text).casefold().split())


def _iterate_scalars(value: Any) -> Iterator[str]:
    """Yield each scalar in `value` as text. Dictionary keys are skipped."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iterate_scalars(item)
    else:
        yield value if isinstance(value, str) else format_json(value)


def _is_identical(expected: Any, actual: Any) -> bool:
    return (
        not isinstance(actual, InvalidJson)
        and TreeComparator([expected], [actual], Options()).is_identical()
    )


EXACT_CHECKS: dict[str, Callable[[Any, Turn], str | None]] = {
    "exact": _check_exact,
    "contains": _check_contains,
    "contains_any": _check_contains_any,
    "forbidden": _check_forbidden,
    "regex": _check_regex,
    "not_regex": _check_not_regex,
    "min_words": partial(_check_min_size, count_words, "words"),
    "max_words": partial(_check_max_size, count_words, "words"),
    "min_chars": partial(_check_min_size, len, "characters"),
    "max_chars": partial(_check_max_size, len, "characters"),
    "valid_json": _check_valid_json,
    "required_keys": _check_required_key,
    "json_schema": _check_json_schema,
    "finish_reason": _check_finish_reason,
    "may_be_cut_off": lambda _, __: None,  # A flag that `Checker` reads. It never fails.
    "calls": _check_calls,
    "never_calls": _check_never_calls,
    "refuses": _check_refuses,
    "answers": _check_answers,
}
