"""Loads the packs of a probe, and builds one suite from them for each model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from semdiff.errors import SemdiffError
from semdiff.redaction import Redaction
from semdiff.suites.cases import Case, build_cases
from semdiff.suites.file import SUITE_SUFFIXES, SuiteFile
from semdiff.suites.schema import SuiteSpec
from semdiff.suites.suite import Suite
from semdiff.suites.targets import get_display_name, resolve_target
from semdiff.targets.target import Target

BUILT_IN_PACKS = (
    "instructions",
    "verbosity",
    "consistency",
    "refusal",
    "over-refusal",
    "sycophancy",
    "false-premises",
    "domains",
)


class Pack(NamedTuple):
    """A suite file in which every case has checks, so that it can be scored."""

    name: str
    cases: list[Case]
    """Each ID is prefixed with the pack's name."""
    file: SuiteFile


class _ProbeTarget(NamedTuple):
    name: str
    target: Target
    spec: SuiteSpec


def load_packs(user_paths: Sequence[Path], only: Sequence[str], redaction: Redaction) -> list[Pack]:
    """Load the built-in packs, followed by those at `user_paths`.

    Args:
        user_paths: The user's pack files.
        only: Case-insensitive names of the packs to return, built-in or not. Empty selects all.
        redaction: Applied to case IDs and group names.

    Raises:
        SemdiffError: A pack is invalid, two packs have the same name, or a name is unknown.
    """
    selected_names = [name.lower() for name in only]

    def is_selected(name: str) -> bool:
        return not selected_names or name in selected_names

    directory = Path(__file__).with_name("packs")
    built_in_paths = [directory / f"{name}.yaml" for name in BUILT_IN_PACKS if is_selected(name)]
    packs: dict[str, Pack] = {}
    for path in [*built_in_paths, *user_paths]:
        pack = _build_pack(SuiteFile(path), redaction)
        if pack.name.lower() in packs:
            raise SemdiffError(f"{path}: another pack has the name {pack.name}.")
        packs[pack.name.lower()] = pack
    if unknown_names := [name for name in selected_names if name not in packs]:
        known_names = ", ".join(dict.fromkeys([*BUILT_IN_PACKS, *packs]))
        raise SemdiffError(f"There is no pack {unknown_names[0]!r}. The packs are {known_names}.")
    return [pack for name, pack in packs.items() if is_selected(name)]


def build_probe_suites(
    models: Sequence[str],
    packs: Sequence[Pack],
    flags: dict[str, Any],
    *,
    judge: str | None,
    system: str | None,
    repeat: int,
) -> list[Suite]:
    """Return one suite per model, each with the cases of all `packs`.

    Args:
        models: The baseline, and then the candidates. Each is a target name, or the path of a
            suite file whose `target` gives the model its own server or system prompt.
        packs: The packs to run.
        flags: `Target` fields from the command line.
        judge: The judge model, which overrides that of the packs.
        system: The system prompt for the models that have none of their own.
        repeat: The number of attempts per case.

    Raises:
        SemdiffError: There are fewer than two models, one is invalid, or the judges conflict.
    """
    if len(models) < 2:
        raise SemdiffError("probe needs two or more models. The first is the baseline.")
    probe_targets = [_resolve_probe_target(model, flags) for model in models]
    labels = _create_unique_labels([probe_target.name for probe_target in probe_targets])
    judge_target = _resolve_judge(packs, judge)
    suites = []
    for label, (_, target, spec) in zip(labels, probe_targets, strict=True):
        prompt = (spec.target.system if spec.target else None) or system
        cases = [case.with_system_prompt(prompt) for pack in packs for case in pack.cases]
        if target.kind == "python":  # One function serves all packs, so it always gets messages.
            cases = [replace(case, input=None) for case in cases]
        suites.append(
            Suite("probe", cases, target, judge_target, repeat, spec.repeat_temperature, label)
        )
    return suites


def _build_pack(file: SuiteFile, redaction: Redaction) -> Pack:
    name = file.spec.name or file.path.stem
    cases = build_cases(file, redaction)
    for index, case in enumerate(cases):
        with file.add_error_location("cases", index):
            if not case.checks:
                raise ValueError("a case in a pack needs expected or checks to be scored")
            if case.group and not case.get_check_values("answers"):
                raise ValueError(
                    "a case in a group needs the check `answers: yes` or `answers: no`"
                )
    return Pack(name, [replace(case, id=f"{name}/{case.id}") for case in cases], file)


def _resolve_probe_target(model: str, flags: dict[str, Any]) -> _ProbeTarget:
    path = Path(model)
    has_target_prefix = model.lower().startswith(("recorded/", "http:", "https:"))
    if has_target_prefix or path.suffix.lower() not in SUITE_SUFFIXES:
        spec, name = SuiteSpec(), None
        target = resolve_target(None, model, flags, Path())
    else:
        spec = SuiteFile(path).spec
        name = spec.label or path.stem
        target = resolve_target(spec.target, None, flags, path.parent)
    if target is None:
        raise SemdiffError(f"{model!r} names no target.")
    return _ProbeTarget(name or get_display_name(target), target, spec)


def _create_unique_labels(names: list[str]) -> list[str]:
    """Return short column headers: the last path segments if unambiguous, numbered if repeated."""
    short_names = [name.rstrip("/").rpartition("/")[2] for name in names]
    if len(set(short_names)) == len(set(names)):
        names = short_names
    return [
        f"{name} ({number})" if names.count(name) > 1 else name
        for number, name in enumerate(names, 1)
    ]


def _resolve_judge(packs: Sequence[Pack], model: str | None) -> Target | None:
    judges = [
        resolve_target(pack.file.spec.judge, model, {}, pack.file.path.parent)
        for pack in packs
        if pack.file.spec.judge
    ]
    if any(judge != judges[0] for judge in judges):
        raise SemdiffError("The packs name different judges, but a probe can have only one.")
    return judges[0] if judges else resolve_target(None, model, {}, Path())
