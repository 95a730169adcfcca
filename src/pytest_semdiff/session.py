"""Aggregates the golden results of a pytest session, prunes goldens and prints the summary."""

from __future__ import annotations

import os
import shlex
from collections.abc import Generator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_semdiff.collection import CollectionTracker
from pytest_semdiff.redaction import load_redaction

if TYPE_CHECKING:
    from semdiff.goldens.unused import GoldenOwners
    from semdiff.reports.builders.goldens import GoldenResult

GOLDEN_RESULTS_KEY: pytest.StashKey[dict[str, GoldenResult]] = pytest.StashKey()
"""In a test item's stash: the result for each golden path that the test has used."""

_COMPLETED_EXIT_CODES = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)


def get_project_root(config: pytest.Config, path: Path) -> Path:
    """Return the parent of `.semdiff/` for `path`, a test module or a `__goldens__` directory."""
    return config.rootpath if path.is_relative_to(config.rootpath) else path.parent


class GoldenSession:
    """The golden state of one pytest process. Under xdist, the controller merges the workers'."""

    def __init__(self, config: pytest.Config, collection: CollectionTracker) -> None:
        self._config = config
        self._collection = collection
        self._results: dict[str, GoldenResult] = {}
        self._passed_node_ids: set[str] = set()
        self._failed_or_skipped_node_ids: set[str] = set()
        self._owners: GoldenOwners = {}
        self._unused_paths: list[Path] = []
        self._deleted_paths: set[Path] = set()
        self._error_messages: list[str] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # A report is sent to the xdist controller at once, so it survives a later worker crash.
        if results := item.stash.get(GOLDEN_RESULTS_KEY, None):
            vars(report)["semdiff"] = results
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._results.update(vars(report).get("semdiff", ()))
        if not report.passed:
            self._failed_or_skipped_node_ids.add(report.nodeid)
        elif report.when == "call":
            self._passed_node_ids.add(report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._owners |= getattr(node, "workeroutput", {}).get("semdiff", {})

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._owners |= self._collection.find_owners()
        should_prune = self._config.option.semdiff_prune or self._config.option.semdiff_prune_all
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["semdiff"] = self._owners
        elif exitstatus not in _COMPLETED_EXIT_CODES or self._config.option.collectonly:
            if should_prune:
                self._error_messages.append("Nothing was pruned, since the run was not complete.")
        elif self._owners:
            from semdiff.goldens.unused import find_unused_goldens

            passed_node_ids = self._passed_node_ids - self._failed_or_skipped_node_ids
            self._unused_paths = find_unused_goldens(self._owners, self._results, passed_node_ids)
            if should_prune:
                self._prune_goldens(session)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not (self._results or self._unused_paths or self._error_messages):
            return
        from semdiff.reports.builders.goldens import UnusedGolden, format_golden_summary

        unused_goldens = []
        for directory, paths in groupby(self._unused_paths, lambda path: path.parent):
            redaction = load_redaction(directory)
            for path in paths:
                display_path = self._format_path(directory / redaction.redact_text(path.name))
                is_deleted = path in self._deleted_paths
                unused_goldens.append(
                    UnusedGolden(display_path, self._has_test_function(path), is_deleted)
                )
        lines = format_golden_summary(
            self._results.values(),
            unused_goldens,
            review_command=self._format_review_command(),
            list_all_files=self._config.option.semdiff_prune or self._config.get_verbosity() > 0,
        )
        terminalreporter.section("semdiff")
        for line in (*lines, *self._error_messages):
            terminalreporter.line(line)

    def _prune_goldens(self, session: pytest.Session) -> None:
        from semdiff.errors import SemdiffError
        from semdiff.goldens.unused import delete_golden

        try:
            for path in self._unused_paths:
                # If the function exists, another environment may use this parameter or name.
                if self._config.option.semdiff_prune_all or not self._has_test_function(path):
                    delete_golden(path, get_project_root(self._config, path.parents[1]))
                    self._deleted_paths.add(path)
        except SemdiffError as error:
            self._error_messages.append(str(error))
            session.exitstatus = pytest.ExitCode.INTERRUPTED

    def _has_test_function(self, golden_path: Path) -> bool:
        return self._owners[str(golden_path)] is not None

    def _format_review_command(self) -> str:
        """Add a `cd` if needed, since `semdiff review` searches up from the working directory."""
        pending_roots = (
            get_project_root(self._config, Path(path).parents[1])
            for path, result in self._results.items()
            if result["status"] == "pending"
        )
        root = next(pending_roots, self._config.rootpath)
        if self._config.invocation_params.dir.is_relative_to(root):
            return "semdiff review"
        return f"cd {shlex.quote(self._format_path(root))} && semdiff review"

    def _format_path(self, path: Path) -> str:
        """Return `path` relative to the working directory if it is inside it, or else unchanged."""
        working_directory = self._config.invocation_params.dir
        if path.is_relative_to(working_directory):
            path = path.relative_to(working_directory)
        return os.fspath(path)
