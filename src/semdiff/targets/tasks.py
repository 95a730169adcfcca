"""Runs requests concurrently, and shows their progress on stderr."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import redirect_stdout
from typing import Any

from semdiff.errors import SemdiffError
from semdiff.progress import Progress


def run_coroutine[R](coroutine: Coroutine[Any, Any, R], resume_hint: str = "") -> R:
    """Run `coroutine` in a new event loop, with stdout redirected to stderr.

    Raises:
        SemdiffError: The user pressed Ctrl-C. The message ends with `resume_hint`.
    """
    try:
        with redirect_stdout(sys.stderr):  # or a target's `print` would corrupt the report
            return asyncio.run(coroutine)
    except KeyboardInterrupt:
        raise SemdiffError(f"Interrupted. {resume_hint}".strip()) from None


async def map_concurrently[T, R](
    function: Callable[[T], Awaitable[R]], items: Sequence[T], concurrency: int, unit: str
) -> list[R]:
    """Return the result of `function` for each of `items`, in order.

    The first exception cancels the other calls, and is raised as is, not in an `ExceptionGroup`.

    Args:
        concurrency: The maximum number of concurrent calls.
        unit: The plural noun for `items` in the progress line.
    """
    pending_items = enumerate(items)
    results: dict[int, R] = {}

    async def process_items(progress: Progress) -> None:
        for index, item in pending_items:
            results[index] = await function(item)
            progress.show_count(len(results), len(items), unit)

    with Progress() as progress:
        try:
            async with asyncio.TaskGroup() as group:
                workers = [group.create_task(process_items(progress)) for _ in range(concurrency)]
        except BaseExceptionGroup as errors:
            first_error = errors.exceptions[0]
            raise first_error from first_error.__cause__
    for worker in workers:
        worker.result()  # raises a CancelledError from the user's code, which TaskGroup ignores
    return [results[index] for index in range(len(items))]
