"""Finds and deletes unused goldens. A golden whose use is unknown counts as used."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from semdiff.errors import SemdiffError
from semdiff.goldens.paths import (
    GOLDENS_DIRECTORY_NAME,
    extract_function_names,
    extract_test_keys,
    get_function_name,
    get_test_keys,
)
from semdiff.goldens.pending import delete_pending_change

GoldenOwners = dict[str, list[str] | None]
"""Maps a golden's path to the node IDs of the collected tests that it may belong to.

None means that its test function or module no longer exists. An empty list means that the function
exists, but that this run did not collect it with these parameters.
"""


def find_golden_owners(
    directory: Path,
    test_names: Mapping[str, str],
    module_paths: Iterable[Path],
    *,
    is_fully_collected: bool,
) -> GoldenOwners:
    """Match the goldens in `directory` to the collected tests.

    Args:
        directory: The golden directory of `module_paths`.
        test_names: Maps the node ID of each collected test to its name within its module.
        module_paths: The test modules.
        is_fully_collected: Whether `test_names` has all tests of the modules. If not, the result
            omits the goldens that match no test.
    """
    # Tests in another directory may use the same files through the symbolic link.
    if directory.is_symlink() or directory.parent.is_symlink():
        return {}
    node_ids_by_key = defaultdict(list)
    for node_id, test_name in test_names.items():
        for key in get_test_keys(test_name):
            node_ids_by_key[key.lower()].append(node_id)
    owners: GoldenOwners = {}
    unmatched_paths = []
    for path in directory.glob("*.yaml"):
        node_ids = [node_id for key in extract_test_keys(path) for node_id in node_ids_by_key[key]]
        if node_ids:
            owners[str(path)] = node_ids
        else:
            unmatched_paths.append(path)
    if is_fully_collected and unmatched_paths:
        function_names = _find_function_names(test_names.values(), module_paths)
        for path in unmatched_paths:
            has_function = not function_names.isdisjoint(extract_function_names(path))
            owners[str(path)] = [] if has_function else None
    return owners


def find_orphaned_directories(test_directory: Path) -> Iterator[Path]:
    """Yield the golden directories in `test_directory` whose test module no longer exists."""
    module_names = {path.stem.lower() for path in test_directory.iterdir() if not path.is_dir()}
    paths = (test_directory / GOLDENS_DIRECTORY_NAME).iterdir()
    return (path for path in paths if path.is_dir() and path.name.lower() not in module_names)


def find_unused_goldens(
    owners: GoldenOwners, used_paths: Iterable[str], passed_node_ids: set[str]
) -> list[Path]:
    """Return the sorted paths of the goldens that no test used, although all their owners passed.

    A test that failed or was skipped may have stopped before it reached a golden.
    """
    # The file systems of Windows and macOS are case-insensitive.
    lowercase_used_paths = {path.lower() for path in used_paths}
    unused_paths = (
        Path(path)
        for path, node_ids in owners.items()
        if path.lower() not in lowercase_used_paths and passed_node_ids.issuperset(node_ids or ())
    )
    return sorted(filter(_is_semdiff_file, unused_paths))


def delete_golden(path: Path, root: Path) -> None:
    """Delete a golden, its pending change under the project `root`, and its emptied directories.

    Raises:
        SemdiffError: If the golden cannot be deleted.
    """
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise SemdiffError(f"Cannot delete {path}: {error.strerror}.") from error
    delete_pending_change(root, path.relative_to(root).as_posix())
    with suppress(OSError):  # raised for a directory that is not empty
        path.parent.rmdir()
        path.parent.parent.rmdir()


def _find_function_names(test_names: Iterable[str], module_paths: Iterable[Path]) -> set[str]:
    """Return the names of the collected functions, and of those that are defined conditionally."""
    names = set(test_names)
    class_names = {name.partition("[")[0].rpartition("::")[0] for name in names}
    for path in module_paths:
        with suppress(OSError, SyntaxError, ValueError):  # a plugin may collect other file types
            names.update(_iterate_definitions(ast.parse(path.read_bytes()), "", class_names))
    return set(map(get_function_name, names))


def _iterate_definitions(node: ast.AST, prefix: str, collected_classes: set[str]) -> Iterator[str]:
    """Yield the qualified names that `node` binds. Only `collected_classes` yield their members."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.ClassDef(name=name) if any(
                f"{class_name}::".startswith(f"{prefix}{name}::")
                for class_name in collected_classes
            ):
                yield from _iterate_definitions(child, f"{prefix}{name}::", collected_classes)
            case (
                ast.ClassDef(name=name)
                | ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
            ):
                yield prefix + name
            case ast.Name(id=name, ctx=ast.Store()):
                yield prefix + name
            case ast.alias(name=name, asname=alias):
                yield prefix + (alias or name)
            case _:
                yield from _iterate_definitions(child, prefix, collected_classes)


def _is_semdiff_file(path: Path) -> bool:
    """Check the content, because another tool may also use a `__goldens__` directory."""
    try:
        return b"semdiff" in path.read_bytes()
    except OSError:
        return False
