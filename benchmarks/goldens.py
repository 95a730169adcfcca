"""Measures the plugin's overhead, by alternating a suite with the same suite without the plugin."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import build_pytest_command

ROUND_COUNT = 9
DISABLE_PLUGIN_FLAGS = "-p", "no:semdiff"
# Each reply is a Python expression, in which `index` is the test's parameter.
TEXT_REPLY = (
    """f"Order {index} left our warehouse on Monday, and should arrive within three days." """
)
DATA_REPLY = """{
    "id": f"r-{index}", "decision": "approved", "amount": 120.5, "tags": ["refund", "priority"],
    "customer": {"name": "A. Buyer", "email": f"buyer{index}@example.com"}, "greeting": "Hello!",
    "why": f"The receipt for order {index} is valid.\\nThe item came back within 30 days.",
}"""
LARGE_REPLY = """{"rows": [{"id": row, "name": f"item {row}"} for row in range(10_000)]}"""
DATA_POLICY = {"$.why": "equivalent", "$.id": "present", "$.greeting": "free"}
SUITE_TEMPLATE = """
import pytest

@pytest.mark.parametrize("index", range({test_count}))
def test_reply({parameters}):
    reply = {reply}
    {assertion}
"""


def write_suite(directory, test_count, reply, *, policy, redact, has_goldens):
    source = SUITE_TEMPLATE.format(
        test_count=test_count,
        parameters="index, semantic_golden" if has_goldens else "index",
        reply=reply,
        assertion=f"semantic_golden(reply, policy={policy})" if has_goldens else "assert reply",
    )
    directory.mkdir()
    (directory / "test_suite.py").write_text(source)
    (directory / "pyproject.toml").write_text(f"tool.semdiff.redact = {json.dumps(redact)}")


def measure_pytest_ms(directory, *flags):
    command = [sys.executable, *build_pytest_command(*flags)]
    environment = os.environ | {"PYTEST_ADDOPTS": ""}
    start_time = time.perf_counter()
    subprocess.run(command, cwd=directory, env=environment, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - start_time)


def print_row(
    description,
    test_count,
    reply,
    *,
    policy=None,
    redact=(),
    has_goldens=True,
    round_count=ROUND_COUNT,
):
    with tempfile.TemporaryDirectory() as root:
        plugin_directory, baseline_directory = Path(root, "plugin"), Path(root, "baseline")
        options = {"policy": policy, "redact": redact}
        write_suite(plugin_directory, test_count, reply, has_goldens=has_goldens, **options)
        write_suite(baseline_directory, test_count, reply, has_goldens=False, **options)
        measure_pytest_ms(baseline_directory, *DISABLE_PLUGIN_FLAGS)  # warm-up
        recording_ms = measure_pytest_ms(plugin_directory, "--semdiff-record")
        baseline_samples_ms, overhead_samples_ms = [], []
        for _ in range(round_count):
            baseline_ms = measure_pytest_ms(baseline_directory, *DISABLE_PLUGIN_FLAGS)
            baseline_samples_ms.append(baseline_ms)
            overhead_samples_ms.append(measure_pytest_ms(plugin_directory) - baseline_ms)
    baseline_ms = statistics.median(baseline_samples_ms)
    cells = [
        description,
        f"{baseline_ms:,.0f}",
        f"{statistics.median(overhead_samples_ms) / test_count:,.2f}",
        f"{(recording_ms - baseline_ms) / test_count:,.2f}" if has_goldens else "",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    print("| Suite | Without the plugin, ms | Added per test, ms | When recording, ms |")
    print("|---|---|---|---|")
    print_row("1 test, no goldens", 1, TEXT_REPLY, has_goldens=False, round_count=5 * ROUND_COUNT)
    print_row("1,000 tests, no goldens", 1000, TEXT_REPLY, has_goldens=False)
    print_row("1 golden, a sentence", 1, TEXT_REPLY)
    print_row("1,000 goldens, a sentence", 1000, TEXT_REPLY)
    print_row("1,000 goldens, 9 fields and a policy", 1000, DATA_REPLY, policy=DATA_POLICY)
    redact = ("$.customer.email", r"sk-\w+")
    print_row("The same, with `redact`", 1000, DATA_REPLY, policy=DATA_POLICY, redact=redact)
    print_row("10,000 goldens, a sentence", 10_000, TEXT_REPLY, round_count=3)
    print_row("1 golden of 20,000 fields", 1, LARGE_REPLY, round_count=3)


if __name__ == "__main__":
    main()
