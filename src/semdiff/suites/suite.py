"""A loaded suite: the cases, targets and settings that define one run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from semdiff.comparison.policy import parse_policy
from semdiff.errors import SemdiffError
from semdiff.limits import MAX_ATTEMPTS
from semdiff.messages.run_file import RunHeader
from semdiff.messages.turns import interleave_results
from semdiff.redaction import Redaction
from semdiff.suites.cases import Case, build_cases, compute_hash
from semdiff.suites.file import SuiteFile
from semdiff.suites.targets import get_display_name, resolve_target
from semdiff.targets.target import DEFAULT_SEED, Target, TargetRequest


@dataclass(frozen=True)
class Suite:
    name: str
    cases: list[Case]
    target: Target
    judge: Target | None = None
    repeat: int = 1
    """The number of attempts per case."""
    temperature: float | None = None
    """Used only if `repeat` is above 1. A single attempt runs at 0."""
    label: str | None = None
    compact: bool = False

    def __post_init__(self) -> None:
        if len(self.cases) * self.repeat > MAX_ATTEMPTS:
            raise SemdiffError(f"This run would exceed the limit of {MAX_ATTEMPTS:,} attempts.")
        judged_case = next((case for case in self.cases if case.get_check_values("judge")), None)
        if judged_case and not self.judge:
            raise SemdiffError(
                f"The case {judged_case.id} has a judge check, but no judge is named. Add"
                " `judge: MODEL` to the suite, or pass --judge MODEL."
            )

    @property
    def input_paths(self) -> list[Path]:
        """The files that the run reads besides the suite file. No output may overwrite them."""
        targets = filter(None, (self.target, self.judge))
        schema_paths = dict.fromkeys(path for case in self.cases for path in case.schema_paths)
        return [*(path for target in targets for path in target.input_paths), *schema_paths]

    def build_request(self, case: Case, attempt_number: int) -> TargetRequest:
        if self.repeat == 1:
            temperature: float | None = 0.0
            seed = DEFAULT_SEED
        else:
            temperature = self.temperature
            seed = _compute_seed(case, attempt_number)
        return TargetRequest(
            case.id, case.turns, case.tools, {}, temperature, seed, attempt_number, case.input
        )

    def build_header(self) -> RunHeader:
        requests = [self.build_request(case, 1) for case in self.cases]
        prompts = {request.system_prompt for request in requests}
        return RunHeader(
            suite=self.name,
            label=self.label,
            suite_hash=self._compute_suite_hash(),
            target=get_display_name(self.target),
            judge=get_display_name(self.judge) if self.judge else None,
            system=min(prompts) if len(prompts) == 1 and not self.compact else None,
            prompt_hash=compute_hash([sorted(prompts), requests[0].tools]),
            temperature=requests[0].temperature,
            repeat=self.repeat,
            compact=self.compact,
        )

    def _compute_suite_hash(self) -> str:
        """Hash everything that affects a reply, and must therefore be equal for `--resume`.

        Credentials, timeouts and retries are excluded, so they may change before a run is resumed.
        """
        targets = [
            [
                target.model,
                target.base_url,
                target.parameters,
                target.max_tokens,
                target.body,
                target.output,
            ]
            for target in filter(None, (self.target, self.judge))
        ]
        cases = [
            [
                case.id,
                case.hash,
                [turn.text for turn in interleave_results(case.turns)],
                case.tools,
                parse_policy(case.policy),
            ]
            for case in self.cases
        ]
        return compute_hash([targets, cases, self.repeat, self.temperature, self.compact])


def load_suite(
    path: Path,
    flags: dict[str, Any],
    redaction: Redaction,
    *,
    model: str | None = None,
    judge: str | None = None,
    system: str | None = None,
    **overrides: Any,
) -> Suite:
    """Load a suite file and apply the overrides from the command line.

    Args:
        path: A YAML, JSON or JSONL file.
        flags: `Target` fields that override those of the suite's target.
        redaction: Applied to case IDs and group names.
        model: Overrides the name of the target.
        judge: Overrides the name of the judge.
        system: Replaces the system prompt of every case. The empty string removes it.
        **overrides: `Suite` fields. None keeps the value from the file.

    Raises:
        SemdiffError: The file is invalid, or neither it nor `model` names a target.
    """
    file = SuiteFile(path)
    spec = file.spec
    cases = build_cases(file, redaction)
    if (target := resolve_target(spec.target, model, flags, path.parent)) is None:
        raise SemdiffError(f"{path} names no target. Add --model, such as --model ollama/llama3.2.")
    if system is not None:
        cases = [case.with_system_prompt(system, replace_existing=True) for case in cases]
    suite = Suite(
        name=spec.name or path.stem,
        cases=cases,
        target=target,
        judge=resolve_target(spec.judge, judge, {}, path.parent),
        repeat=spec.repeat,
        temperature=spec.repeat_temperature,
        label=spec.label,
        compact=spec.compact,
    )
    return replace(suite, **{key: value for key, value in overrides.items() if value is not None})


def _compute_seed(case: Case, attempt_number: int) -> int:
    """Return a seed per case: a shared one would correlate cases, which must be independent."""
    return int(compute_hash(case.id)[:7], 16) + attempt_number
