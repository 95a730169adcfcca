"""Selects the pair files and the profile of `semdiff calibrate`, from flags and settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from semdiff.calibration.pairs import LabelledPair, read_pairs
from semdiff.calibration.reviewed_pairs import REVIEWED_FILE, add_reviewed_file
from semdiff.cascade.profile import SHIPPED_PROFILE_PATH
from semdiff.errors import SemdiffError
from semdiff.redaction import create_redaction
from semdiff.settings import SHIPPED_PROFILE_NAMES, Settings

_DEFAULT_PROFILE_PATH = Path("semdiff-profile.json")


def select_pair_files(arguments: list[Path] | None, settings: Settings) -> list[Path]:
    """Return `arguments`, or else the configured files and the file of reviewed pairs."""
    return arguments or add_reviewed_file(settings.pairs)


def read_redacted_pairs(files: Sequence[Path], settings: Settings) -> list[LabelledPair]:
    redaction = create_redaction(settings)
    return [pair.map_texts(redaction.redact_value) for pair in read_pairs(files)]


def select_profile_path(argument: Path | None, settings: Settings, *, may_be_shipped: bool) -> Path:
    """Return `argument`, the configured profile, or the default. Raise for a directory."""
    default_path = SHIPPED_PROFILE_PATH if may_be_shipped else _DEFAULT_PROFILE_PATH
    path = argument or _get_configured_profile(settings) or default_path
    if path.is_dir():
        raise SemdiffError(f"--out needs a file, but {path} is a directory.")
    return path


def find_missing_settings(
    profile: Path, files: Sequence[Path], settings: Settings
) -> dict[str, Any]:
    """Return the settings to add so that tests use `profile`, and `--check` reads `files`."""
    missing: dict[str, Any] = {}
    if profile.resolve() != (_get_configured_profile(settings) or SHIPPED_PROFILE_PATH).resolve():
        missing["profile"] = profile
    if not {path.resolve() for path in files} <= set(select_pair_files(None, settings)):
        missing["pairs"] = [path for path in files if path.name != REVIEWED_FILE] or files
    return missing


def find_omitted_pair_files(files: Sequence[Path], settings: Settings) -> list[Path]:
    """Return the default pair files that `files` does not include."""
    included = {path.resolve() for path in files}
    return [
        path
        for path in select_pair_files(None, settings)
        if included.isdisjoint((path, path.parent))
    ]


def _get_configured_profile(settings: Settings) -> Path | None:
    name = settings.profile
    return Path(name) if name and name not in SHIPPED_PROFILE_NAMES else None
