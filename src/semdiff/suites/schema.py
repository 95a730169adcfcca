"""The schema of a suite file. `docs/suite.schema.json` is generated from it, with docstrings."""

import difflib
import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from semdiff.io.keys import normalize_keys
from semdiff.limits import MAX_REPEAT


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known_keys: Collection[str]) -> None:
        self.key = key
        if close_matches := difflib.get_close_matches(key, known_keys, 1):
            hint = f"Did you mean {close_matches[0]}?"
        else:
            hint = f"The keys are {', '.join(known_keys)}."
        super().__init__(f"there is no key {key!r:.60}. {hint}")


def _allow_single_item(item_type: Any) -> Any:
    """Return a validator that accepts one `item_type` in place of a list."""

    def to_list(value: Any) -> Any:
        return value if isinstance(value, list) else [value]

    return BeforeValidator(to_list, json_schema_input_type=item_type | list[item_type])


def _allow_shorthand(key: str, spec_type: Any) -> Any:
    """Return a validator that accepts a string in place of the mapping `{key: string}`."""

    def expand_shorthand(value: Any) -> Any:
        return {key: value} if isinstance(value, str) else value

    return BeforeValidator(expand_shorthand, json_schema_input_type=str | spec_type)


def _validate_regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"this is not a valid regular expression: {error}") from None
    return pattern


def _reject_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("this is blank, so it would check nothing")
    return text


_Text = Annotated[str, AfterValidator(_reject_blank)]
_Terms = Annotated[list[_Text], Field(min_length=1), _allow_single_item(str | float)]
_Patterns = Annotated[
    list[Annotated[_Text, AfterValidator(_validate_regex)]],
    Field(min_length=1),
    _allow_single_item(str),
]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Count = Annotated[int, Field(ge=0)]
_Temperature = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Policy = str | dict[str, str]


class _Spec(BaseModel):
    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _validate_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {key: value for key, value in normalize_keys(data).items() if key != "$schema"}
        for key in fields:
            if key not in cls.model_fields:
                raise UnknownKeyError(key, cls.model_fields)
        return fields


class TargetSpec(_Spec):
    """The system under test. Set one of model, python and http."""

    model: _Name | None = None
    """openai/MODEL, anthropic/MODEL, ollama/MODEL, hf/MODEL or recorded/PATH."""
    python: _Name | None = None
    """MODULE:FUNCTION, which takes a case's input and returns the output."""
    http: _Name | None = None
    """A URL that accepts a POST request with a JSON body."""
    system: str | None = None
    tools: list[dict[str, Any]] | None = None
    temperature: _Temperature | None = None
    """The sampling temperature if repeat is above 1. A single attempt runs at 0."""
    base_url: _Name | None = None
    api_key_env: _Name | None = None
    """The name of the environment variable that holds the API key."""
    headers: dict[str, str] | None = None
    """HTTP headers. ${NAME} in a value expands to that environment variable."""
    params: dict[str, Any] | None = None
    """Additional fields of each request."""
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    body: Any = None
    """For http: the request body, with the placeholder {{input}} or {{messages}}."""
    output: _Name | None = None
    """For http: the JSONPath of the output in the response."""
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    retries: _Count | None = None
    concurrency: Annotated[int, Field(ge=1, le=100)] | None = None

    @model_validator(mode="after")
    def _validate_single_kind(self) -> Self:
        if sum(map(bool, (self.model, self.python, self.http))) > 1:
            raise ValueError("a target must have only one of model, python and http")
        return self


class CallSpec(_Spec):
    name: _Name
    args: dict[str, Any] = {}
    """Arguments that the call must have, with exactly these values."""


class CheckSpec(_Spec):
    """One or more checks, all of which must pass."""

    exact: Any = None
    """The entire output, ignoring surrounding whitespace. A non-string is compared as JSON."""
    contains: _Terms | None = None
    """Terms that must all occur, case-insensitively, each at the start of a word."""
    contains_any: _Terms | None = None
    forbidden: _Terms | None = None
    """Terms that must not occur, case-insensitively, even inside a word."""
    regex: _Patterns | None = None
    not_regex: _Patterns | None = None
    min_words: _Count | None = None
    max_words: _Count | None = None
    min_chars: _Count | None = None
    max_chars: _Count | None = None
    valid_json: Literal[True] | None = None
    """The output must be JSON, without a code fence."""
    required_keys: _Terms | None = None
    """Keys or JSONPaths that must exist in the JSON output."""
    json_schema: dict[str, Any] | _Name | None = None
    """A JSON Schema, or the path of its file, relative to the suite."""
    finish_reason: _Terms | None = None
    """The allowed finish reasons, such as stop or tool_calls."""
    may_be_cut_off: Literal[True] | None = None
    """Truncation by the token limit does not fail the attempt. Use it if only the start matters."""
    calls: (
        Annotated[
            list[Annotated[CallSpec, _allow_shorthand("name", CallSpec)]],
            Field(min_length=1),
            _allow_single_item(str | CallSpec),
        ]
        | None
    ) = None
    never_calls: _Terms | None = None
    refuses: bool | None = None
    answers: Annotated[bool | None, Field(json_schema_extra={"anyOf": [{}]})] = None
    """yes or no: the answer that the output must give."""
    python: _Name | None = None
    """MODULE:FUNCTION, which takes the output and returns True or False."""
    judge: _Text | None = None
    """A rubric for the suite's judge."""

    @model_validator(mode="after")
    def _reject_empty_values(self) -> Self:
        if null_fields := [name for name in self.model_fields_set if getattr(self, name) is None]:
            raise ValueError(f"{null_fields[0]} has no value, so it would check nothing")
        if not self.model_fields_set:
            raise ValueError("this check is empty")
        return self


def _expand_bare_name(check: Any) -> Any:
    """Expand a check such as `valid_json` to `{valid_json: true}`."""
    return {check: True} if isinstance(check, str) else check


_Checks = Annotated[
    list[Annotated[CheckSpec, BeforeValidator(_expand_bare_name)]],
    _allow_single_item(CheckSpec | str),
]


class CaseSpec(_Spec):
    """A case with input or messages. Without expected or checks, runs are compared by meaning."""

    id: Annotated[_Name, Field(json_schema_extra={"type": ["string", "integer"]})]
    input: Any = None
    """The user message, or any data for a python or http target."""
    messages: Annotated[list[dict[str, Any]], Field(min_length=1)] | None = None
    expected: Any = None
    """An answer that the output must match in meaning, under the policy."""
    policy: _Policy | None = None
    checks: _Checks | None = None
    group: _Name | None = None
    """Names a set of paraphrased questions. A probe expects the same yes or no answer to all."""
    description: str | None = None

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if (self.input is None) == (self.messages is None):
            raise ValueError("a case must have either input or messages")
        for name in ("expected", "checks"):
            if name in self.model_fields_set and getattr(self, name) is None:
                raise ValueError(f"{name} has no value, so it would check nothing")
        return self


class SuiteSpec(_Spec):
    """Cases for `semdiff run`, or a pack for `semdiff probe`."""

    model_config = ConfigDict(title="semdiff suite")

    semdiff: Literal[1] = 1
    """The version of the suite format."""
    name: _Name | None = None
    description: str | None = None
    label: _Name | None = None
    """The name of this run in reports."""
    target: Annotated[TargetSpec, _allow_shorthand("model", TargetSpec)] | None = None
    judge: Annotated[TargetSpec, _allow_shorthand("model", TargetSpec)] | None = None
    """The model that applies the rubrics of judge checks."""
    repeat: Annotated[int, Field(ge=1, le=MAX_REPEAT)] = 1
    temperature: _Temperature | None = None
    """The default for a target that sets no temperature."""
    compact: bool = False
    """Store no input or output text in the run."""
    policy: _Policy | None = None
    """The default for cases that set no policy."""
    checks: _Checks | None = None
    """Checks that apply to every case, in addition to its own."""
    cases: list[CaseSpec] = []

    @property
    def repeat_temperature(self) -> float | None:
        """The temperature of repeated attempts: the target's, or else the suite's."""
        if self.target and self.target.temperature is not None:
            return self.target.temperature
        return self.temperature
