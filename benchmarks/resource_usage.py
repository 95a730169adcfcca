"""Measures the time and the peak memory of a new process."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

OUTPUT_TAIL_BYTES = 1000


class ResourceUsage(NamedTuple):
    seconds: float
    peak_megabytes: float
    exit_code: int
    output_tail: str


def measure_resource_usage(prepare, size, *, timeout_seconds=3600, max_bytes=None):
    """Run one workload in a temporary directory, with an empty score cache.

    Args:
        prepare: Called with `size`. It writes the inputs to the working directory, and returns the
            arguments for the Python interpreter. It is not timed.
        size: The size of the workload.
        timeout_seconds: The time after which the process is killed.
        max_bytes: The memory limit of the process, or None.
    """

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, max_bytes))

    with tempfile.TemporaryDirectory() as directory:
        os.environ |= {"SEMDIFF_CACHE_DIR": directory, "PYTEST_ADDOPTS": ""}
        # In a separate process, because on Linux a child inherits the peak RSS of its parent.
        with ProcessPoolExecutor(1, initializer=os.chdir, initargs=[directory]) as executor:
            arguments = executor.submit(prepare, size).result()
        log_path = Path(directory, "output.log")
        start_time = time.perf_counter()
        with log_path.open("w") as log_file:
            process = subprocess.Popen(
                [sys.executable, *arguments],
                cwd=directory,
                preexec_fn=limit_memory if max_bytes else None,
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
            )
        kill_timer = threading.Timer(timeout_seconds, process.kill)
        kill_timer.start()
        _, wait_status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start_time
        kill_timer.cancel()
        peak_bytes = usage.ru_maxrss if sys.platform == "darwin" else usage.ru_maxrss * 1024
        with log_path.open("rb") as log_file:
            log_file.seek(max(log_path.stat().st_size - OUTPUT_TAIL_BYTES, 0))
            output_tail = log_file.read().decode(errors="replace")
    exit_code = os.waitstatus_to_exitcode(wait_status)
    return ResourceUsage(seconds, peak_bytes / 1e6, exit_code, output_tail)
