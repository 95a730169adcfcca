"""`semdiff probe`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from semdiff.cli import comparison_options, output, target_options
from semdiff.comparison.options import resolve_options
from semdiff.errors import SemdiffError

_MAX_FILE_NAME_LENGTH = 255


@target_options.add_target_options
def probe_models(
    target_fields: dict[str, Any],
    models: Annotated[
        list[str],
        typer.Argument(help=f"The baseline, then the candidates: {target_options.TARGET_SYNTAX}"),
    ],
    pack_paths: Annotated[
        list[Path] | None, typer.Option("--pack", metavar="FILE", help="A custom pack. Repeatable.")
    ] = None,
    pack_names: Annotated[
        list[str] | None, typer.Option("--only", metavar="PACK", help="Run only these packs.")
    ] = None,
    max_drop_entries: Annotated[
        list[str] | None,
        typer.Option(
            "--max-drop",
            metavar="[PACK=]N%",
            help="Fail on a larger drop, even if it may be noise.",
        ),
    ] = None,
    show_responses: Annotated[
        bool, typer.Option("--show-responses", help="Print the responses.")
    ] = False,
    repeat_count: target_options.RepeatOption = None,
    system: target_options.SystemOption = None,
    judge: target_options.JudgeOption = None,
    output_directory: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Save each model's run in DIR.")
    ] = None,
    overwrite: target_options.OverwriteOption = False,
    resume: target_options.ResumeOption = False,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Run the behaviour packs on two or more models, and print the changes from the first."""
    from tempfile import TemporaryDirectory

    from semdiff.reports.builders.probe import build_probe_report
    from semdiff.suites.probe_scores import compute_pack_scores, parse_drop_limits
    from semdiff.suites.probes import build_probe_suites, load_packs
    from semdiff.suites.runner import run_suites

    if resume and not output_directory:
        raise SemdiffError("--resume needs the --out directory of the interrupted probe.")
    pack_paths = pack_paths or []
    options = resolve_options(
        inputs=[*pack_paths, output_directory] if output_directory else pack_paths
    )
    packs = load_packs(pack_paths, comparison_options.split_values(pack_names), options.redaction)
    drop_limits = parse_drop_limits(comparison_options.split_values(max_drop_entries), packs)
    prompt, prompt_paths = target_options.read_system_prompt(system)
    target_fields = target_options.require_system_prompt(target_fields, prompt)
    suites = build_probe_suites(
        models, packs, target_fields, judge=judge, system=prompt, repeat=repeat_count or 1
    )
    input_paths = [*comparison_options.iterate_input_files(options), *pack_paths, *prompt_paths]
    input_paths += [path for suite in suites for path in suite.input_paths]
    input_paths += [Path(model) for model in models if len(model) < _MAX_FILE_NAME_LENGTH]
    with nullcontext(output_directory) if output_directory else TemporaryDirectory() as directory:
        suite_by_run_path = {
            Path(directory, f"{number}.jsonl"): suite for number, suite in enumerate(suites, 1)
        }
        protected_paths = [*input_paths, *suite_by_run_path]
        writer = output.ReportWriter(report_format, use_json, report_paths, protected_paths)
        for run_path in suite_by_run_path:
            output.check_output_path(run_path, input_paths)
        interrupt_hint = (
            "Add --resume to continue." if output_directory else "--out keeps the attempts."
        )
        runs = run_suites(
            suite_by_run_path, options, interrupt_hint, overwrite=overwrite, resume=resume
        )
    scores = compute_pack_scores(packs, runs, drop_limits)
    report = build_probe_report(
        scores, runs, include_responses=show_responses, has_drop_limits=bool(drop_limits)
    )
    writer.write_report(report)
    raise typer.Exit(report.exit_code)
