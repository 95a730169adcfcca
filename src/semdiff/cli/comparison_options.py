"""The options of the commands that compare outputs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from semdiff.comparison.options import Options
from semdiff.io.directories import list_files
from semdiff.settings import SHIPPED_PROFILE_NAMES

PolicyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--policy",
        metavar="[PATH=]MODE",
        help="The mode for all fields, or for a JSONPath. Repeatable.",
    ),
]
ProfileOption = Annotated[
    str | None, typer.Option("--profile", help="A profile from `semdiff calibrate`.")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="A Dask cluster to run the models on."),
]


def parse_policy_entries(entries: list[str] | None) -> dict[str, str] | None:
    """Return the mode for each JSONPath in the values of `--policy`, or None if there are none."""
    policy: dict[str, str] = {}
    for entry in entries or ():
        path, _, mode = entry.rpartition("=")  # the last "=", since a filter can contain "=="
        path = path.strip() or "$"
        policy.pop(path, None)  # a repeated path moves to the end, where it takes precedence
        policy[path] = mode.strip()
    return policy or None


def split_values(entries: list[str] | None) -> list[str]:
    """Return the values of a flag that can be repeated, or have comma-separated values."""
    return [value.strip() for entry in entries or () for value in entry.split(",")]


def iterate_input_files(options: Options, *paths: Path) -> Iterator[Path]:
    """Yield the profile file and the files in `paths`, which no output may overwrite."""
    if options.profile and options.profile not in SHIPPED_PROFILE_NAMES:
        yield Path(options.profile)
    for path in paths:
        yield from list_files(path).values() if path.is_dir() else [path]
