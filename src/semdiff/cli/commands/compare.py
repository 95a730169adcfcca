"""`semdiff compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from semdiff.cli import comparison_options, output
from semdiff.comparison.options import resolve_options
from semdiff.inference.cluster import connect_to_cluster
from semdiff.outcome import Gate


def compare_run_files(
    baseline: Annotated[Path, typer.Argument(help="A run, or JSONL of id with output or passed.")],
    candidate: Annotated[Path, typer.Argument(help="The run to compare with it.")],
    gate: Annotated[
        Gate | None,
        typer.Option(
            case_sensitive=False,
            help="The failure rule. By default `significant` from 4 attempts per run, else"
            " `regression`.",
        ),
    ] = None,
    policy_entries: comparison_options.PolicyOption = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHANGE", help="Also fail if model, fingerprint or finish-reason changed."
        ),
    ] = None,
    suite_path: Annotated[
        Path | None,
        typer.Option("--suite", metavar="FILE", help="The prompts, for runs that lack them."),
    ] = None,
    profile: comparison_options.ProfileOption = None,
    scheduler_address: comparison_options.SchedulerOption = None,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Compare two runs, and report the regressions that noise does not explain."""
    from semdiff.messages.run_file import read_run
    from semdiff.reports.builders.comparison import build_comparison_report
    from semdiff.suites.comparison import compare_runs, redact_case_ids
    from semdiff.suites.config_changes import parse_gated_fields

    gated_fields = parse_gated_fields(comparison_options.split_values(fail_on))
    options = resolve_options(
        policy=comparison_options.parse_policy_entries(policy_entries),
        profile=profile,
        inputs=[baseline, candidate],
    )
    suite_paths = [suite_path] if suite_path else []
    input_paths = comparison_options.iterate_input_files(options, baseline, candidate, *suite_paths)
    writer = output.ReportWriter(report_format, use_json, report_paths, input_paths)
    baseline_run = redact_case_ids(read_run(baseline), options.redaction)
    candidate_run = redact_case_ids(read_run(candidate), options.redaction)
    if suite_path:
        from semdiff.suites.cases import add_questions

        add_questions(candidate_run, suite_path, options.redaction)
    with connect_to_cluster(scheduler_address) as executor:
        options = replace(options, executor=executor)
        comparison = compare_runs(
            baseline_run, candidate_run, options, gate, use_stored_policies=not policy_entries
        )
    report = build_comparison_report(comparison, gated_fields)
    writer.write_report(report)
    raise typer.Exit(report.exit_code)
