"""Runs blocking functions in daemon threads."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class DaemonThreadPool:
    """A thread pool in which a hung call cannot block the exit, unlike in `ThreadPoolExecutor`.

    With a `thread_count` of 1, every call runs in the same thread, as SQLite connections require.
    """

    def __init__(self, thread_count: int) -> None:
        self._queue: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        for _ in range(thread_count):
            self._start_thread()

    def submit[T](self, function: Callable[[], T]) -> Future[T]:
        """Schedule a call of `function`, and return its future."""
        future: Future[T] = Future()
        self._queue.put((function, future))
        return future

    async def run[T](self, function: Callable[[], T], *, may_hang: bool = False) -> T:
        """Call `function` in the pool, and return its result.

        Args:
            may_hang: On cancellation, start a new thread to replace the one that is still blocked.
        """
        try:
            return await asyncio.wrap_future(self.submit(function))
        except asyncio.CancelledError:
            if may_hang:
                self._start_thread()
            raise

    def _start_thread(self) -> None:
        threading.Thread(target=self._process_queue, daemon=True).start()

    def _process_queue(self) -> None:
        while True:
            function, future = self._queue.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except BaseException as error:
                    future.set_exception(error)
