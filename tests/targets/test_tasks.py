"""The order, the concurrency limit and the exceptions of `map_concurrently`."""

import asyncio

import pytest

from semdiff import SemdiffError
from semdiff.targets.tasks import map_concurrently, run_coroutine


def test_results_keep_order_and_concurrency_is_limited():
    running, running_counts = set(), []

    async def double_number(number):
        running.add(number)
        running_counts.append(len(running))
        for _ in range(10 - number):  # later items finish sooner
            await asyncio.sleep(0)
        running.remove(number)
        return 2 * number

    results = run_coroutine(map_concurrently(double_number, range(10), 3, "numbers"))
    assert results == list(range(0, 20, 2))
    assert max(running_counts) == 3


@pytest.mark.parametrize(
    ("error", "expected_type", "message"),
    [
        (SemdiffError("disk full"), SemdiffError, "^disk full$"),
        (OSError("disk full"), OSError, "^disk full$"),
        (KeyboardInterrupt(), SemdiffError, r"^Interrupted\. Resume\.$"),
    ],
)
def test_first_exception_cancels_other_calls_and_is_not_grouped(error, expected_type, message):
    started = []

    async def fail_or_hang(number):
        started.append(number)
        if number == 1:
            raise error
        await asyncio.Event().wait()

    with pytest.raises(expected_type, match=message):
        run_coroutine(map_concurrently(fail_or_hang, range(5), 2, "numbers"), "Resume.")
    assert started == [0, 1]


def test_cancelled_error_from_function_is_propagated():
    async def raise_cancelled_error(_):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        run_coroutine(map_concurrently(raise_cancelled_error, range(3), 2, "numbers"))
