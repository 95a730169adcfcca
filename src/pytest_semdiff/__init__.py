"""The pytest plugin. It is a separate package, so that only suites that use `semdiff` import it.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from pytest_semdiff.collection import CollectionTracker
from pytest_semdiff.explanations import AssertionExplainer
from pytest_semdiff.redaction import ReportRedactor
from pytest_semdiff.session import GoldenSession
from pytest_semdiff.status import StatusLogHandler

if TYPE_CHECKING:
    from pytest_semdiff.fixture import SemanticGolden


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("semdiff", "golden files compared by meaning")
    for flag, help_text in (
        ("--semdiff-record", "Write the goldens that are missing."),
        ("--semdiff-update", "Rewrite the goldens that fail, and redact those with a secret."),
        ("--semdiff-prune", "Delete the goldens whose test function or module no longer exists."),
        ("--semdiff-prune-all", "Also delete those whose parameter or name is unused in this run."),
    ):
        group.addoption(flag, action="store_true", help=help_text)


def pytest_configure(config: pytest.Config) -> None:
    collection = CollectionTracker(config)
    for plugin in (
        GoldenSession(config, collection),
        collection,
        AssertionExplainer(),
        ReportRedactor(),
        StatusLogHandler(config),
    ):
        config.pluginmanager.register(plugin)


@pytest.fixture
def semantic_golden(request: pytest.FixtureRequest) -> SemanticGolden:
    """Compare a reply, by meaning, with this test's golden file in `__goldens__`.

    Call it as `semantic_golden(actual, name=None, **options)`, with the options of
    `semdiff.compare`. It returns the passing `Verdict`, and raises `SemanticMismatch` if the
    meaning changed, or `SemdiffError` if the golden is missing or no verdict can be reached.
    `help(semantic_golden)` describes each argument.
    """
    from pytest_semdiff.fixture import SemanticGolden

    return SemanticGolden(request.node)
