"""Fixtures that run `GoldenComparison` in the working directory, without a pytest subprocess."""

from pathlib import Path

import pytest
import yaml

from semdiff.goldens.comparison import GoldenComparison
from semdiff.settings import load_settings


@pytest.fixture
def golden_path():
    return Path("__goldens__/test_bot/test_reply.yaml")


@pytest.fixture
def compare_reply(golden_path):
    def compare_reply(reply, **arguments):
        root = Path.cwd()
        comparison = GoldenComparison(
            path=root / golden_path, root=root, test_id="t", settings=load_settings(), **arguments
        )
        return comparison.run(reply)

    return compare_reply


@pytest.fixture
def record_reply(golden_path, compare_reply):
    def record_reply(reply, **arguments):
        """Record `reply` as a new golden, and return the parsed file."""
        golden_path.unlink(missing_ok=True)
        outcome = compare_reply(reply, allow_record=True, **arguments)
        assert outcome.status == "written", outcome.error
        return yaml.safe_load(golden_path.read_bytes())

    return record_reply
