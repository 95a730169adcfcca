"""Builds the Python interpreter's arguments for the library, the command and the plugin."""

import subprocess
import sys

from inputs import write_file


def build_library_command(code, **variables):
    """Return the arguments that run `code`, with `semdiff` imported and `variables` defined."""
    write_file("variables.json", variables)
    prelude = "import json, semdiff; globals().update(json.load(open('variables.json')))"
    return ["-c", f"{prelude}\n{code}"]


def build_cli_command(*arguments):
    return ["-m", "semdiff", *map(str, arguments)]


def build_pytest_command(*arguments):
    return ["-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]


def run_setup_command(arguments):
    """Run a command that a workload depends on. Exit code 1, a failing verdict, is accepted."""
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert result.returncode < 2, result.stdout + result.stderr
