"""`semdiff diff`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from semdiff.cli import comparison_options, output
from semdiff.comparison.options import resolve_options
from semdiff.errors import SemdiffError
from semdiff.inference.cluster import connect_to_cluster
from semdiff.reports.model import Report
from semdiff.transcripts.diff import diff_inputs, parse_diff_scope
from semdiff.transcripts.sources import DiffInput, read_diff_inputs

_TRANSCRIPT_PANEL = "Transcripts"


def diff_arguments(
    expected: Annotated[
        str, typer.Argument(help="A text, JSON or YAML file, a transcript, or a directory of them.")
    ],
    actual: Annotated[str, typer.Argument(help="The file or directory to compare with it.")],
    is_literal_text: Annotated[
        bool, typer.Option("--text", help="The arguments are texts, not paths.")
    ] = False,
    policy_entries: comparison_options.PolicyOption = None,
    context: Annotated[str | None, typer.Option(help="The question that both answer.")] = None,
    layers: Annotated[
        list[str] | None, typer.Option(help="The layers to use, separated by commas.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Overrides the last layer's threshold.")
    ] = None,
    profile: comparison_options.ProfileOption = None,
    scheduler_address: comparison_options.SchedulerOption = None,
    min_severity: Annotated[
        str,
        typer.Option(
            "--fail-on",
            metavar="SEVERITY",
            help="The lowest severity that fails: high, medium or low.",
            rich_help_panel=_TRANSCRIPT_PANEL,
        ),
    ] = "high",
    scope_name: Annotated[
        str | None,
        typer.Option(
            "--only",
            metavar="tools",
            help="Compare only the tool calls, for a simulated user.",
            rich_help_panel=_TRANSCRIPT_PANEL,
        ),
    ] = None,
    ignored_tools: Annotated[
        list[str] | None,
        typer.Option(
            "--ignore-tool",
            metavar="NAME",
            help="Ignore the calls of this tool.",
            rich_help_panel=_TRANSCRIPT_PANEL,
        ),
    ] = None,
    as_data: Annotated[
        bool,
        typer.Option(
            "--as-data", help="Read messages as plain data.", rich_help_panel=_TRANSCRIPT_PANEL
        ),
    ] = False,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Compare two texts, files, transcripts or directories by meaning."""
    scope = parse_diff_scope(
        min_severity, scope_name, comparison_options.split_values(ignored_tools)
    )
    paths = [] if is_literal_text else [_to_existing_path(expected), _to_existing_path(actual)]
    options = resolve_options(
        policy=comparison_options.parse_policy_entries(policy_entries),
        context=context,
        threshold=threshold,
        layers=comparison_options.split_values(layers) or None,
        profile=profile,
        inputs=paths,
    )
    input_paths = comparison_options.iterate_input_files(options, *paths)
    writer = output.ReportWriter(report_format, use_json, report_paths, input_paths)
    inputs = (
        read_diff_inputs(*paths, as_data=as_data)
        if paths
        else [DiffInput("text", expected, actual)]
    )
    with connect_to_cluster(scheduler_address) as executor:
        options = replace(options, executor=executor)
        report = Report("diff", diff_inputs(inputs, options, scope))
    writer.write_report(report)
    raise typer.Exit(report.exit_code)


def _to_existing_path(argument: str) -> Path:
    if not os.path.exists(argument):  # noqa: PTH110 - Path.exists raises for a very long text
        raise SemdiffError(
            f"There is no file {argument!r:.100}. To compare literal texts, add --text."
        )
    return Path(argument)
