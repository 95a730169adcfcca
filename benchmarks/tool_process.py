"""Starts tool_worker.py for one tool, in that tool's virtual environment."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

BENCHMARKS_DIRECTORY = Path(__file__).resolve().parent
PEER_REQUIREMENTS = {
    "pytest-semantic-assert": "pytest-semantic-assert==0.1.5",
    "llm-behave": "llm-behave[semantic]==0.2.1",
}


@cache
def prepare_interpreter(tool):
    """Return the interpreter for `tool`.

    A packaged peer pins its dependencies, so it gets a virtual environment with our torch version.
    """
    if tool not in PEER_REQUIREMENTS:
        return sys.executable
    venv_directory = BENCHMARKS_DIRECTORY.parent / ".nox" / "peers" / tool
    interpreter = venv_directory / "bin" / "python"
    if not interpreter.exists():
        subprocess.run([sys.executable, "-m", "venv", venv_directory], check=True)
    requirements = "torch==" + version("torch").partition("+")[0], PEER_REQUIREMENTS[tool]
    subprocess.run([interpreter, "-m", "pip", "install", "-q", *requirements], check=True)
    return interpreter


@contextmanager
def start_tool(tool, cache_directory, interpreter=None):
    """Yield a function from `[expected, actual, context]` to the result of `tool`."""
    cache_directory.mkdir(exist_ok=True)
    log_path = cache_directory / "stderr.txt"
    with (
        log_path.open("w") as log_file,
        subprocess.Popen(
            [
                interpreter or prepare_interpreter(tool),
                BENCHMARKS_DIRECTORY / "tool_worker.py",
                tool,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log_file,
            text=True,
            cwd=cache_directory,
            env=os.environ | {"SEMDIFF_CACHE_DIR": str(cache_directory)},
        ) as process,
    ):

        def compare_pair(texts):
            print(json.dumps(texts), file=process.stdin, flush=True)
            line = process.stdout.readline()
            if not line:
                sys.exit(f"The process of {tool} exited:\n{log_path.read_text()}")
            return json.loads(line)

        yield compare_pair
