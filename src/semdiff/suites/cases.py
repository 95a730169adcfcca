"""Builds runnable cases from a suite file, and hashes them to detect edits."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from semdiff.comparison.policy import parse_policy
from semdiff.io.documents import read_document
from semdiff.io.json import convert_decimals_to_floats, format_json
from semdiff.io.jsonpath import parse_jsonpath
from semdiff.io.values import to_builtin_types
from semdiff.limits import check_text_length
from semdiff.messages.reader import read_messages
from semdiff.messages.run_file import Run
from semdiff.messages.tool_definitions import normalize_tool_definitions
from semdiff.messages.turns import Conversation, Turn, count_system_turns, interleave_results
from semdiff.redaction import Redaction
from semdiff.suites.file import SuiteFile
from semdiff.suites.schema import CaseSpec, CheckSpec

# Each list item becomes a separate check, so that a leak of a second term is a new failure.
_PER_ITEM_CHECKS = (
    "contains",
    "forbidden",
    "regex",
    "not_regex",
    "required_keys",
    "calls",
    "never_calls",
)


class Check(NamedTuple):
    """One check of a case. `Case.hash` serializes it by position, so the fields are frozen."""

    name: str
    value: Any


@dataclass(frozen=True)
class Case:
    id: str
    turns: list[Turn]
    input: Any
    """None if the case has `messages`."""
    tools: list[dict[str, Any]]
    checks: list[Check]
    """In canonical order, so that a check's number does not depend on the order in the file."""
    policy: Any
    group: str | None
    directory: Path
    """The directory of the suite file."""
    schema_paths: tuple[Path, ...] = ()

    @property
    def question(self) -> str | None:
        """The text of the last user turn."""
        return next((turn.text for turn in reversed(self.turns) if turn.role == "user"), None)

    @cached_property
    def hash(self) -> str:
        """The `case_hash` that runs store and are compared by. Its input must never change."""
        messages = [
            [turn.role, turn.text, [[call.name, call.args] for call in turn.calls]]
            for turn in interleave_results(self.turns)
            if turn.role != "system"
        ]
        rules = parse_policy(self.policy) if self.get_check_values("expected") else ()
        return compute_hash([messages, self.checks, rules])

    def get_check_values(self, name: str) -> list[Any]:
        return [check.value for check in self.checks if check.name == name]

    def with_system_prompt(self, prompt: str | None, *, replace_existing: bool = False) -> Case:
        """Return a copy with `prompt` prepended to the case's system prompt, or replacing it.

        The prompts are joined into one turn, since many models accept only one system turn.
        """
        if not (prompt or replace_existing):
            return self
        system_turn_count = count_system_turns(self.turns)
        existing_turns = [] if replace_existing else self.turns[:system_turn_count]
        text = "\n\n".join(filter(None, [prompt, *(turn.text for turn in existing_turns)]))
        system_turns = [Turn("system", text)] if text else []
        return replace(self, turns=system_turns + self.turns[system_turn_count:])


def compute_hash(value: Any) -> str:
    return hashlib.sha256(_to_canonical_json(value).encode()).hexdigest()[:16]


def build_cases(file: SuiteFile, redaction: Redaction) -> list[Case]:
    """Return the cases of `file`, with the suite's checks, policy, tools and system prompt.

    IDs and group names are redacted here, before any run or report can store them.

    Raises:
        SemdiffError: The suite is invalid. The message names the file and the line.
    """
    suite, directory = file.spec, file.path.parent
    with file.add_error_location("cases"):
        if not suite.cases:
            raise ValueError("this suite has no cases")
    with file.add_error_location("target", "tools"):
        tool_specs = suite.target.tools if suite.target else None
        tools = normalize_tool_definitions(to_builtin_types(tool_specs or []))
    with file.add_error_location("policy"):
        parse_policy(suite.policy)
    suite_check_specs = suite.checks or []
    with file.add_error_location("checks"):
        suite_checks = [
            check for spec in suite_check_specs for check in _expand_checks(spec, directory)
        ]
    cases: dict[str, Case] = {}
    for case_index, spec in enumerate(suite.cases):
        checks = list(suite_checks)
        if spec.expected is not None:
            checks.append(Check("expected", to_builtin_types(spec.expected)))
        for check_index, check_spec in enumerate(spec.checks or ()):
            with file.add_error_location("cases", case_index, "checks", check_index):
                checks += _expand_checks(check_spec, directory)
        policy = spec.policy or suite.policy
        with file.add_error_location("cases", case_index, "policy"):
            parse_policy(policy)
        with file.add_error_location("cases", case_index):
            if spec.id in cases:
                raise ValueError(f"the ID {spec.id} is already used by an earlier case")
            case = Case(
                id=redaction.redact_id(spec.id),
                turns=_build_turns(spec),
                input=spec.input,
                tools=tools,
                checks=_sort_unique_checks(checks),
                policy=policy,
                group=spec.group and redaction.redact_id(spec.group),
                directory=directory,
                schema_paths=tuple(
                    directory / check_spec.json_schema
                    for check_spec in (*suite_check_specs, *(spec.checks or ()))
                    if isinstance(check_spec.json_schema, str)
                ),
            )
        cases[spec.id] = case.with_system_prompt(suite.target.system if suite.target else None)
    return list(cases.values())


def add_questions(run: Run, suite_path: Path, redaction: Redaction) -> None:
    """Set `question` from the suite, in place, on the attempts of `run` that have none.

    Another tool's run may not store the questions. They are shown in reports, and are the context
    for comparing short answers.
    """
    for case in build_cases(SuiteFile(suite_path), redaction):
        for attempt in run.cases.get(case.id, ()):
            attempt.question = attempt.question or case.question


def _build_turns(spec: CaseSpec) -> list[Turn]:
    if spec.messages is None:
        is_text = isinstance(spec.input, str)
        text = spec.input if is_text else format_json(to_builtin_types(spec.input))
        check_text_length(text, "the input")
        return [Turn("user", text)]
    turns = Conversation(read_messages(to_builtin_types(spec.messages))).turns
    if not any(turn.role == "user" for turn in turns):
        raise ValueError("messages must include a user message")
    last_turn = turns[-1]
    has_tool_results = last_turn.calls and all(call.result for call in last_turn.calls)
    if last_turn.role == "assistant" and not has_tool_results:
        raise ValueError(
            "messages must not end with an assistant message. Move it to `expected`, or remove it"
        )
    return turns


def _expand_checks(spec: CheckSpec, directory: Path) -> Iterator[Check]:
    """Validate `spec`, and yield one check per field, or per item for `_PER_ITEM_CHECKS`."""
    for name in spec.model_fields_set:
        value = getattr(spec, name)
        if name == "calls":
            value = [{"name": call.name, "args": call.args} for call in value]
        elif name == "json_schema":
            value = _load_json_schema(value, directory)
        elif name == "required_keys":
            for key in value:
                if key.startswith(("$.", "$[")):
                    parse_jsonpath(key)
        for item in value if name in _PER_ITEM_CHECKS else [value]:
            yield Check(name, to_builtin_types(item))


def _load_json_schema(source: str | dict[str, Any], directory: Path) -> dict[str, Any]:
    """Return the validated schema. `source` is the schema, or a path relative to `directory`."""
    from jsonschema import SchemaError, validators

    document = read_document(directory / source) if isinstance(source, str) else source
    if not isinstance(schema := convert_decimals_to_floats(document), dict):
        raise ValueError("a JSON Schema must be an object")
    try:
        validators.validator_for(schema).check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"this is not a valid JSON Schema: {error.message}") from error
    return schema


def _sort_unique_checks(checks: list[Check]) -> list[Check]:
    checks_by_json = {_to_canonical_json(check): check for check in checks}
    return [checks_by_json[key] for key in sorted(checks_by_json)]


def _to_canonical_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)
