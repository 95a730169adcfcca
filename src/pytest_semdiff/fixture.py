"""The callable that the `semantic_golden` fixture returns."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pytest
from _pytest.skipping import evaluate_xfail_marks

from pytest_semdiff.collection import get_test_name
from pytest_semdiff.session import GOLDEN_RESULTS_KEY, get_project_root
from semdiff.cascade.layer import Layer
from semdiff.errors import SemdiffError
from semdiff.goldens.comparison import GoldenComparison
from semdiff.goldens.paths import build_golden_path, find_less_redacted_path
from semdiff.redaction import create_redaction
from semdiff.reports.builders.goldens import create_golden_result
from semdiff.settings import load_settings
from semdiff.verdict import Verdict


class SemanticGolden:
    """Compares the replies of one test with its golden files."""

    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._results = item.stash[GOLDEN_RESULTS_KEY] = {}

    def __repr__(self) -> str:
        return "semantic_golden"

    def __call__(
        self,
        actual: Any,
        *,
        name: str | None = None,
        policy: str | Mapping[str, str] | None = None,
        context: str | None = None,
        threshold: float | None = None,
        layers: Sequence[str | Layer] | None = None,
        profile: str | os.PathLike[str] | None = None,
    ) -> Verdict:
        """Assert that `actual` has the same meaning as an answer in the test's golden file.

        The file is `__goldens__/MODULE/TEST[.NAME].yaml`, next to the test module.
        `--semdiff-record` writes it if it is missing, and `--semdiff-update` rewrites it on a
        mismatch. Otherwise a mismatch saves a pending change for `semdiff review`. The reply of
        an xfail test is never stored. An option that is None defaults to its `[tool.semdiff]`
        setting, if there is one.

        Args:
            actual: The output under test: text, JSON-like data, a dataclass or a pydantic model.
                A string that contains a JSON object or array is stored as data.
            name: Distinguishes several goldens of one test, and becomes part of the file name.
            policy: A mode for the entire value, or a mapping from JSONPath to mode. It is stored
                with the golden, and overrides the stored policy, which overrides the setting.
            context: The question that both texts answer.
            threshold: Overrides the threshold of the final layer, from 0 to 1. Higher is stricter.
            layers: The layers to run: built-in layer names and custom `semdiff.Layer` objects.
            profile: The path of a profile from `semdiff calibrate`, "english" or "multilingual".

        Returns:
            The passing verdict. If the golden was just recorded or replaced, it is the verdict of
            `actual` against its own stored form.

        Raises:
            SemanticMismatch: If `actual` matches no answer in the golden, or would fail against
                its own stored form. It is an `AssertionError`, and its `verdict` has the
                differences.
            SemdiffError: If the golden is missing, invalid, unwritable or contains a value that
                matches `redact`; if `name` is invalid or the test has already used it; if `actual`
                has no JSON representation; or if no verdict can be reached.
        """
        __tracebackhide__ = True
        module_path = self._item.path
        pytest_options = self._item.config.option
        test_name = get_test_name(self._item)
        root = get_project_root(self._item.config, module_path)
        settings = load_settings(module_path.parent)
        path = build_golden_path(module_path, test_name, name, create_redaction(settings))
        if str(path) in self._results:
            raise SemdiffError(
                f"This test has already used {path.name}. Pass a distinct name= to each call."
            )
        outcome = GoldenComparison(
            path=path,
            less_redacted_path=find_less_redacted_path(module_path, test_name, name, path),
            root=root,
            test_id=f"{module_path.relative_to(root).as_posix()}::{test_name}",
            settings=settings,
            policy=policy,
            option_overrides={
                "context": context,
                "threshold": threshold,
                "layers": layers,
                "profile": profile,
            },
            allow_record=pytest_options.semdiff_record,
            allow_update=pytest_options.semdiff_update,
            is_xfail=_is_xfail(self._item),
        ).run(actual)
        self._results[str(path)] = create_golden_result(outcome.status, outcome.verdict)
        if outcome.error:
            raise outcome.error
        return outcome.verdict


def _is_xfail(item: pytest.Item) -> bool:
    if getattr(item.config.option, "runxfail", False):
        return False
    # pytest has no public function that evaluates a string condition.
    return evaluate_xfail_marks(item) is not None
