"""Adds the full failure message to a failed `assert` that compares with `Means`."""

import sys
from collections.abc import Generator, Sequence
from typing import Any

import pytest


class AssertionExplainer:
    """Attaches the message as an exception note, since pytest truncates explanations to 8 lines."""

    def __init__(self) -> None:
        self._messages_by_summary: dict[str, str] = {}

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> list[str] | None:
        if "semdiff" not in sys.modules:
            return None
        if op == "==":
            operands: Sequence[Any] = [right]
        elif op == "in" and isinstance(right, list | tuple):
            operands = right
        else:
            return None
        from semdiff.comparison.equality import explain_inequality

        results = [explain_inequality(left, operand) for operand in operands]
        verdicts = [verdict for verdict in results if verdict is not None]
        if not verdicts:
            return None
        # The summary replaces the operands, which pytest would print without redaction.
        summary = f"same meaning at {verdicts[0].differences[0].path!a:.100}"
        self._messages_by_summary[summary] = "\n\n".join(map(str, verdicts))
        return [summary]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        while self._messages_by_summary:
            summary, message = self._messages_by_summary.popitem()
            if call.excinfo and summary in str(call.excinfo.value):
                call.excinfo.value.add_note(message)
        return (yield)
