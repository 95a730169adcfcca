"""Connects a comparison to a Dask cluster."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from semdiff.errors import SemdiffError
from semdiff.progress import log_status

if TYPE_CHECKING:
    from concurrent.futures import Executor

_CONNECT_TIMEOUT_SECONDS = 10


@contextmanager
def connect_to_cluster(address: str | None) -> Iterator[Executor | None]:
    """Yield an executor for the scheduler at `address`, or None if `address` is None.

    Raises:
        SemdiffError: `address` is blank or unreachable, or Dask is not installed.
    """
    if address is None:
        yield None
        return
    if not address.strip():  # Dask would start a local cluster
        raise SemdiffError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    try:
        from distributed import Client
    except ImportError as error:
        raise SemdiffError("--scheduler needs the `dask` extra: pip install distributed") from error
    import logging

    # A lost connection is reported as one SemdiffError, without these loggers' tracebacks.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SemdiffError(f"No Dask scheduler is reachable at {address}: {error}") from error
    with client:
        if not client.nthreads():  # an adaptive cluster starts workers on demand
            log_status(f"{address} has no workers yet, and any work will wait for them")
        yield client.get_executor(pure=False)
