"""`semdiff fetch`."""

from typing import Annotated

import typer

from semdiff.cli import comparison_options, output
from semdiff.comparison.options import resolve_options
from semdiff.outcome import ReportItem
from semdiff.progress import log_status
from semdiff.reports.model import Report


def fetch_models(
    multilingual: Annotated[
        bool, typer.Option("--multilingual", help="Also fetch the models for other languages.")
    ] = False,
    profile: Annotated[str | None, typer.Option(help="Fetch the models of this profile.")] = None,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Download and export the models ahead of time, for CI caches and offline use."""
    from semdiff.cascade.routing import list_required_models
    from semdiff.inference.compute import warm_up_model

    options = resolve_options(profile=profile)
    input_paths = comparison_options.iterate_input_files(options)
    writer = output.ReportWriter(report_format, use_json, report_paths, input_paths)
    items = []
    for task, model in list_required_models(
        options.profile, options.runtime, multilingual=multilingual
    ):
        log_status(f"trying {model}")
        warm_up_model(task, model, options.runtime)
        items.append(ReportItem(str(model), "ready"))
    text = "".join(f"ready: {item.id}\n" for item in items)
    writer.write_report(Report("fetch", items), {output.ReportFormat.terminal: text})
