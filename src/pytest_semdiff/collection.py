"""Tracks pytest's collection, to distinguish deleted tests from tests that were not collected."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from semdiff.goldens.unused import GoldenOwners

# Repeats the constant in `semdiff.goldens.paths`, which is too slow to import for every suite.
_GOLDENS_DIRECTORY_NAME = "__goldens__"


def get_test_name(item: pytest.Item) -> str:
    """Return the name of `item` within its module, such as `TestRefund::test_late[3]`."""
    # The node ID is unsuitable, because xdist's `loadgroup` mode appends to it.
    names = []
    for node in item.iter_parents():
        if isinstance(node, pytest.File):
            break
        names.append(node.name)
    return "::".join(reversed(names))


class CollectionTracker:
    """Records the collected tests, and the directories that contain `__goldens__`."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._items: list[pytest.Item] = []
        self._module_paths: set[Path] = set()
        self._incomplete_paths: set[Path] = set()
        self._directories_with_goldens: set[Path] = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if collection_path.name != _GOLDENS_DIRECTORY_NAME or not collection_path.is_dir():
            return None
        self._directories_with_goldens.add(collection_path.parent)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.File):
            self._module_paths.add(collector.path)
        if not report.passed:
            self._incomplete_paths.add(collector.path)
        return report

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._items.append(item)  # this hook runs before deselection

    def find_owners(self) -> GoldenOwners:
        """Return the possible owners of each golden whose use this run can determine."""
        if not self._directories_with_goldens:
            return {}
        from semdiff.goldens.paths import get_golden_directory
        from semdiff.goldens.unused import find_golden_owners, find_orphaned_directories

        test_names_by_module: defaultdict[Path, dict[str, str]] = defaultdict(dict)
        for item in self._items:
            test_names_by_module[item.path][item.nodeid] = get_test_name(item)
            if _has_empty_parameter_set(item):  # its data file may be missing on this machine
                self._incomplete_paths.add(item.path)
        modules_by_directory = defaultdict(list)
        for module_path in self._module_paths:
            if (directory := get_golden_directory(module_path)).is_dir():
                modules_by_directory[directory].append(module_path)
        owners: GoldenOwners = {}
        for directory, module_paths in modules_by_directory.items():
            test_names: dict[str, str] = {}
            for module_path in module_paths:
                test_names |= test_names_by_module[module_path]
            is_fully_collected = all(map(self._is_fully_collected, module_paths))
            owners |= find_golden_owners(
                directory, test_names, module_paths, is_fully_collected=is_fully_collected
            )
        for test_directory in filter(self._is_fully_collected, self._directories_with_goldens):
            for directory in find_orphaned_directories(test_directory):
                owners |= find_golden_owners(directory, {}, [], is_fully_collected=True)
        return owners

    def _is_fully_collected(self, path: Path) -> bool:
        """Return whether the arguments select all tests at `path`, and pytest collected them."""
        if path in self._incomplete_paths or self._config.getoption("lf", False):
            return False
        path = path.resolve()
        plain_paths, node_id_paths = self._argument_paths
        return path not in node_id_paths and not plain_paths.isdisjoint((path, *path.parents))

    @cached_property
    def _argument_paths(self) -> tuple[set[Path], set[Path]]:
        """The plain paths among pytest's arguments, and the paths that are part of a node ID."""
        plain_paths, node_id_paths = set(), set()
        for argument in self._config.args:
            relative_path, separator, _ = argument.partition("::")
            path = (self._config.invocation_params.dir / relative_path).resolve()
            if separator:
                node_id_paths.add(path)
            else:
                plain_paths.add(path)
        return plain_paths, node_id_paths


def _has_empty_parameter_set(item: pytest.Item) -> bool:
    reasons = (str(mark.kwargs.get("reason")) for mark in item.iter_markers())
    return any(reason.startswith("got empty parameter set") for reason in reasons)
