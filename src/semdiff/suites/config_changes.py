"""Finds changes of model, fingerprint, finish reason, prompt and settings between two runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from semdiff.errors import SemdiffError
from semdiff.messages.run_file import Run, RunHeader
from semdiff.outcome import ConfigChange
from semdiff.suites.evidence import CaseResult

_GATED_FIELDS = ("model", "fingerprint", "finish reason")


def parse_gated_fields(names: Iterable[str]) -> list[str]:
    """Normalize the values of `--fail-on` to the names that `ConfigChange` uses.

    Raises:
        SemdiffError: A name is not model, fingerprint or finish-reason.
    """
    fields = []
    for name in names:
        field = name.lower().replace("-", " ").replace("_", " ")
        field = field.removesuffix("s").removeprefix("system ")
        if field not in _GATED_FIELDS:
            raise SemdiffError(
                f"--fail-on takes model, fingerprint and finish-reason, not {name!r}."
            )
        fields.append(field)
    return fields


def collect_field_values(run: Run, name: str) -> list[str]:
    """Return the sorted, distinct values of the gated field `name` in the replies of `run`."""
    attribute = name.replace(" ", "_")
    values = {
        getattr(attempt.reply, attribute) for attempts in run.cases.values() for attempt in attempts
    }
    return sorted(filter(None, values))


def find_config_changes(
    baseline: Run, candidate: Run, cases: Sequence[CaseResult]
) -> Iterator[ConfigChange]:
    """Yield the changes, unredacted. A value that only one run stores is not a change."""
    for name in ("model", "fingerprint"):
        baseline_values = collect_field_values(baseline, name)
        candidate_values = collect_field_values(candidate, name)
        if baseline_values and candidate_values and baseline_values != candidate_values:
            yield ConfigChange(name, ", ".join(baseline_values), ", ".join(candidate_values))
    if any(map(_has_new_finish_reason, cases)):
        yield ConfigChange(
            "finish reason", _format_finish_reasons(baseline), _format_finish_reasons(candidate)
        )
    if baseline.header.suite_hash and candidate.header.suite_hash:
        yield from _find_header_changes(baseline.header, candidate.header)


def _find_header_changes(baseline: RunHeader, candidate: RunHeader) -> Iterator[ConfigChange]:
    if baseline.prompt_hash != candidate.prompt_hash:
        if baseline.system != candidate.system and not (baseline.compact or candidate.compact):
            yield ConfigChange("system prompt", baseline.system or "", candidate.system or "")
        else:
            yield ConfigChange(
                "hash of prompts and tools", str(baseline.prompt_hash), str(candidate.prompt_hash)
            )
    for name, default in (("judge", "none"), ("temperature", "the provider's")):
        values = getattr(baseline, name), getattr(candidate, name)
        if values[0] != values[1]:
            texts = (default if value is None else str(value) for value in values)
            yield ConfigChange(name, *texts)


def _has_new_finish_reason(case: CaseResult) -> bool:
    if case.status == "modified":
        return False
    baseline_reasons, candidate_reasons = (
        {attempt.reply.finish_reason for attempt in attempts} - {None}
        for attempts in (case.baseline, case.candidate)
    )
    return bool(baseline_reasons and candidate_reasons - baseline_reasons)


def _format_finish_reasons(run: Run) -> str:
    counts = Counter(
        attempt.reply.finish_reason for attempts in run.cases.values() for attempt in attempts
    )
    return ", ".join(f"{reason} {count}" for reason, count in counts.most_common() if reason)
