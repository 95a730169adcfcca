"""`semdiff run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from semdiff.cli import comparison_options, output, target_options
from semdiff.comparison.options import resolve_options

_INTERRUPT_HINT = "The attempts so far are saved. To continue, add --resume and omit --overwrite."


@target_options.add_target_options
def run_suite(
    target_fields: dict[str, Any],
    suite: Annotated[Path, typer.Argument(help="A YAML or JSON suite, or a JSONL of prompts.")],
    run_path: Annotated[Path, typer.Option("--out", metavar="FILE", help="The run, as JSONL.")],
    model: Annotated[str | None, target_options.MODEL_OPTION] = None,
    repeat_count: target_options.RepeatOption = None,
    label: Annotated[str | None, typer.Option(help="The name of this run in reports.")] = None,
    compact: Annotated[
        bool | None, typer.Option("--compact/--no-compact", help="Store no text.")
    ] = None,
    system: target_options.SystemOption = None,
    judge: target_options.JudgeOption = None,
    overwrite: target_options.OverwriteOption = False,
    resume: target_options.ResumeOption = False,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Call a target for each case of a suite, and store the attempts for `compare`.

    A failed check does not fail this command. A request error does: exit 2.
    """
    from semdiff.reports.builders.runs import build_run_report
    from semdiff.suites.runner import run_suites
    from semdiff.suites.suite import load_suite

    options = resolve_options(inputs=[suite, run_path])
    prompt, prompt_paths = target_options.read_system_prompt(system)
    loaded_suite = load_suite(
        suite,
        target_options.require_system_prompt(target_fields, prompt),
        options.redaction,
        model=model,
        judge=judge,
        system=prompt,
        repeat=repeat_count,
        label=label,
        compact=compact,
    )
    input_paths = list(
        comparison_options.iterate_input_files(
            options, suite, *prompt_paths, *loaded_suite.input_paths
        )
    )
    output.check_output_path(run_path, input_paths)
    writer = output.ReportWriter(report_format, use_json, report_paths, [*input_paths, run_path])
    [run] = run_suites(
        {run_path: loaded_suite}, options, _INTERRUPT_HINT, overwrite=overwrite, resume=resume
    )
    report = build_run_report(run)
    writer.write_report(report)
    raise typer.Exit(report.exit_code)
