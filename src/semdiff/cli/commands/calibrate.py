"""`semdiff calibrate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from semdiff.cli import output, target_options
from semdiff.comparison.options import resolve_runtime
from semdiff.errors import SemdiffError
from semdiff.settings import load_settings
from semdiff.targets.target import Target


@target_options.add_target_options
def calibrate_thresholds(
    target_fields: dict[str, Any],
    pairs: Annotated[
        list[Path] | None,
        typer.Argument(help="JSONL or CSV with expected, actual and label.", show_default=False),
    ] = None,
    profile_path: Annotated[
        Path | None,
        typer.Option(
            "--out",
            help="The profile file. By default the configured one, or semdiff-profile.json.",
        ),
    ] = None,
    user_pairs_only: Annotated[
        bool, typer.Option("--only", help="Fit the final thresholds to your pairs alone.")
    ] = False,
    check_only: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the profile is stale.")
    ] = False,
    nli_model: Annotated[
        str | None,
        typer.Option("--nli", metavar="ID", help="The NLI model: a hub ID or a directory."),
    ] = None,
    embedder: Annotated[
        str | None, typer.Option(metavar="ID", help="The embedding model: a hub ID or a directory.")
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="TARGET", help="Fit nothing; evaluate this LLM judge on the pairs."),
    ] = None,
    rubric: Annotated[
        str | None, typer.Option(help="The judge's criterion. By default, the same meaning.")
    ] = None,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Derive the thresholds from labelled pairs: the shipped ones, and yours."""
    if judge and (profile_path or user_pairs_only or check_only or nli_model or embedder):
        raise SemdiffError(
            "--judge fits no profile, so it cannot be combined with --out, --only, --check, --nli"
            " or --embedder."
        )
    if not judge and (target_fields or rubric):
        raise SemdiffError("--rubric and the target options require --judge.")
    from semdiff.calibration import inputs

    settings = load_settings(inputs=pairs or ())
    pair_files = inputs.select_pair_files(pairs, settings)
    if judge:
        from semdiff.calibration.judge import get_default_pairs_path, grade_pairs
        from semdiff.reports.builders.judge import build_judge_report

        pair_files = pair_files or [get_default_pairs_path()]
        writer = output.ReportWriter(report_format, use_json, report_paths, pair_files)
        labelled_pairs = inputs.read_redacted_pairs(pair_files, settings)
        grades = grade_pairs(labelled_pairs, Target(judge, **target_fields), rubric)
        report = build_judge_report(labelled_pairs, grades)
        writer.write_report(report)
        raise typer.Exit(report.exit_code)

    from semdiff.calibration.fit import CalibrationRequest
    from semdiff.calibration.store import check_profile, save_profile
    from semdiff.reports.builders.calibration import (
        build_calibration_report,
        render_calibration_json,
    )
    from semdiff.reports.builders.calibration_text import format_check_result, format_save_result

    nli_model, embedder = nli_model or settings.nli, embedder or settings.embedder
    has_custom_inputs = pair_files or nli_model or embedder
    profile_path = inputs.select_profile_path(
        profile_path, settings, may_be_shipped=check_only and not has_custom_inputs
    )
    output.check_output_path(profile_path, pair_files)
    writer = output.ReportWriter(report_format, use_json, report_paths, [*pair_files, profile_path])
    labelled_pairs = inputs.read_redacted_pairs(pair_files, settings)
    request = CalibrationRequest(
        labelled_pairs, user_pairs_only, nli_model, embedder, resolve_runtime(settings)
    )
    results = (
        check_profile(profile_path, request) if check_only else save_profile(profile_path, request)
    )
    report = build_calibration_report(results)
    overrides = {
        output.ReportFormat.terminal: "".join(item.details for item in report.items),
        output.ReportFormat.json: render_calibration_json(results),
    }
    writer.write_report(report, overrides)
    if check_only:
        message = format_check_result(profile_path, pair_files, is_stale=not report.ok)
    else:
        message = format_save_result(
            profile_path,
            inputs.find_missing_settings(profile_path, pair_files, settings),
            inputs.find_omitted_pair_files(pair_files, settings),
        )
    typer.echo(message, err=writer.is_stdout_reserved)
    raise typer.Exit(report.exit_code)
