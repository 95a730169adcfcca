"""Applies `redact` to the traceback and the captured output of a failed test."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from semdiff.redaction import Redaction

# The attributes of pytest's traceback records that locate or style an entry.
_STRUCTURAL_FIELDS = ("path", "style")


def load_redaction(directory: Path) -> Redaction:
    """Return the redaction for `directory`, or an empty one if its settings are invalid."""
    from semdiff.errors import SemdiffError
    from semdiff.redaction import Redaction, create_redaction
    from semdiff.settings import load_settings

    try:
        return create_redaction(load_settings(directory))
    except SemdiffError:  # each comparison reports this error
        return Redaction()


class ReportRedactor:
    """Redacts test reports, which show the operands of `assert` and the arguments of frames."""

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.longrepr and not isinstance(report.longrepr, tuple) and "semdiff" in sys.modules:
            redaction = load_redaction(item.path.parent)
            if redaction.paths or redaction.patterns:
                report.longrepr = _redact_strings(report.longrepr, redaction.redact_prose)
                report.sections = _redact_strings(report.sections, redaction.redact_prose)
        return report


def _redact_strings(value: Any, redact_text: Callable[[str], str]) -> Any:
    """Return `value` with all nested strings redacted.

    Dataclasses are modified in place, since reporters need their types, as for the crash line.
    """
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, list | tuple):
        return type(value)(_redact_strings(item, redact_text) for item in value)
    if dataclasses.is_dataclass(value):
        for name, item in vars(value).items():
            if name not in _STRUCTURAL_FIELDS:
                setattr(value, name, _redact_strings(item, redact_text))
    return value
