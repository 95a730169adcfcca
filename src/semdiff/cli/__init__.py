"""The `semdiff` command. This package handles only arguments, output and exit codes."""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from semdiff.cli.commands.calibrate import calibrate_thresholds
from semdiff.cli.commands.compare import compare_run_files
from semdiff.cli.commands.diff import diff_arguments
from semdiff.cli.commands.fetch import fetch_models
from semdiff.cli.commands.probe import probe_models
from semdiff.cli.commands.replay import replay_transcripts
from semdiff.cli.commands.review import review_changes
from semdiff.cli.commands.run import run_suite
from semdiff.errors import SemdiffError
from semdiff.escaping import escape_unprintable
from semdiff.redaction import redact_error_message

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("diff")(diff_arguments)
app.command("replay")(replay_transcripts)
app.command("run")(run_suite)
app.command("compare")(compare_run_files)
app.command("probe")(probe_models)
app.command("review")(review_changes)
app.command("calibrate")(calibrate_thresholds)
app.command("fetch")(fetch_models)


@app.callback(invoke_without_command=True)
def _handle_global_options(
    show_version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Tell whether the meaning of an LLM's output changed.

    Exit 0: no regression. 1: regression. 2: no verdict could be reached.
    """
    if show_version:
        from importlib.metadata import version

        print(f"semdiff {version('pytest-semdiff')}")
        raise typer.Exit


def main() -> None:
    """Run the command in `sys.argv`, and exit with its exit code."""
    gc.set_threshold(20_000)  # large inputs allocate millions of objects, with few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="semdiff")
    except (SemdiffError, OSError) as error:
        message = redact_error_message(error, map(Path, filter(os.path.exists, sys.argv[1:])))
        print(escape_unprintable(f"semdiff: error: {message}"), file=sys.stderr)
        sys.exit(2)
    except Exception:  # an internal error. Python's exit code 1 would indicate a regression
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
