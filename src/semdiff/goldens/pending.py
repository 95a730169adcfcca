"""Stores the changes that await review in `.semdiff/`, one file per failed golden."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from semdiff.decisions import ABSENT, Difference
from semdiff.errors import SemdiffError
from semdiff.goldens.file import FORMAT_VERSION, parse_versioned_yaml
from semdiff.goldens.paths import GOLDENS_DIRECTORY_NAME
from semdiff.io.files import read_text, write_atomically
from semdiff.io.values import to_builtin_types
from semdiff.io.yaml.writer import format_yaml
from semdiff.settings import load_project_redact

PENDING_DIRECTORY_NAME = ".semdiff"
_FILE_SUFFIX = ".pending.yaml"
_MAX_STORED_DIFFERENCES = 200
# In these fields None is JSON's null, so an omitted field stands for `ABSENT`.
_VALUE_FIELD_DEFAULTS = {"expected": ABSENT, "actual": ABSENT}


@dataclass(frozen=True, kw_only=True)
class PendingChange:
    """A reply that failed against its golden. The field names are the keys of the stored file."""

    test: str
    """The redacted test ID."""
    golden: str
    """The golden's path relative to the project, with forward slashes to make it portable."""
    golden_sha256: str
    """`Golden.digest` at the time of the failure."""
    redact_sha256: str
    """The result of `compute_redact_digest` at the time of the failure."""
    policy: Any = None
    context: str | None = None
    bare_json: bool = False
    actual: Any
    """The reply, in the form that a golden stores."""
    differences: tuple[Difference, ...]


def compute_redact_digest(golden_path: Path) -> str:
    """Hash the `redact` setting of a golden. The patterns themselves may contain a secret."""
    entries = load_project_redact(golden_path.parent)
    return hashlib.sha256(json.dumps(entries).encode()).hexdigest()


def save_pending_change(root: Path, change: PendingChange) -> None:
    """Write `change` under the project `root`, replacing any earlier change of its golden."""
    gitignore_path = root / PENDING_DIRECTORY_NAME / ".gitignore"
    if not gitignore_path.exists():
        write_atomically(gitignore_path, "*\n")
    differences = [
        _serialize_fields(difference.to_dict())
        for difference in change.differences[:_MAX_STORED_DIFFERENCES]
    ]
    if omitted_count := len(change.differences) - len(differences):
        differences[-1]["note"] = f"{omitted_count:,} more differences are in the test's output"
    document = {
        "semdiff": FORMAT_VERSION,
        **_serialize_fields(vars(change)),
        "differences": differences,
    }
    write_atomically(_get_pending_path(root, change.golden), format_yaml(document))


def delete_pending_change(
    root: Path, relative_golden_path: str, *, if_equal_to: PendingChange | None = None
) -> None:
    """Delete a golden's pending change, if any. `if_equal_to` preserves a more recent one."""
    path = _get_pending_path(root, relative_golden_path)
    with suppress(OSError, SemdiffError):  # the file is usually absent, or may be read-only
        if if_equal_to is None or repr(_read_pending_change(path)) == repr(if_equal_to):
            path.unlink()


def read_pending_changes(directory: Path) -> list[PendingChange]:
    """Read all pending changes in a directory, sorted by golden path and test ID.

    The search is recursive, because CI artifacts may be extracted into subdirectories.

    Raises:
        SemdiffError: If a file is unreadable or invalid.
    """
    paths = directory.rglob(
        f"[!.]*{_FILE_SUFFIX}"
    )  # skips the hidden `._*` metadata files of macOS
    return sorted(map(_read_pending_change, paths), key=lambda change: (change.golden, change.test))


def _serialize_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Convert `fields` to built-in types, omitting `differences` and the unset fields."""
    return {
        name: to_builtin_types(value)
        for name, value in fields.items()
        if name != "differences" and value is not _VALUE_FIELD_DEFAULTS.get(name)
    }


def _get_pending_path(root: Path, relative_golden_path: str) -> Path:
    digest = hashlib.sha256(relative_golden_path.encode(errors="surrogatepass")).hexdigest()
    return root / PENDING_DIRECTORY_NAME / f"{digest[:16]}{_FILE_SUFFIX}"


def _read_pending_change(path: Path) -> PendingChange:
    from pydantic import ValidationError

    document = parse_versioned_yaml(read_text(path), path, "pending change")
    with suppress(TypeError):  # the validation below reports a malformed list
        document["differences"] = [
            _VALUE_FIELD_DEFAULTS | difference for difference in document.get("differences", ())
        ]
    try:
        change: PendingChange = _get_validator().validate_python(to_builtin_types(document))
    except SemdiffError as error:
        raise SemdiffError(f"{path}: {error}") from error
    except ValidationError as error:
        first_error = error.errors()[0]
        key_path = ".".join(map(str, first_error["loc"]))
        raise SemdiffError(
            f"{path}: {key_path}: {first_error['msg']}. Delete this pending change, and run its"
            " test again."
        ) from error
    golden_path = PureWindowsPath(change.golden)  # treats both slashes as separators
    if (
        golden_path.anchor
        or ".." in golden_path.parts
        or golden_path.parent.parent.name != GOLDENS_DIRECTORY_NAME
    ):
        raise SemdiffError(
            f"{path} refers to {change.golden}, which is not a golden of this project."
        )
    return change


@cache
def _get_validator() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(PendingChange)
