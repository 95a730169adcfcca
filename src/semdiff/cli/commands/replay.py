"""`semdiff replay`."""

import shlex
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from semdiff.cli import comparison_options, output, target_options
from semdiff.comparison.options import resolve_options
from semdiff.escaping import escape_line
from semdiff.messages.tool_definitions import read_tool_definitions
from semdiff.reports.model import Report
from semdiff.targets.target import Target


@target_options.add_target_options
def replay_transcripts(
    target_fields: dict[str, Any],
    transcript: Annotated[Path, typer.Argument(help="A transcript, or a directory of them.")],
    model: Annotated[str, target_options.MODEL_OPTION],
    output_path: Annotated[
        Path, typer.Option("--out", help="The new transcript, or the directory for them.")
    ],
    system: target_options.SystemOption = None,
    tools_path: Annotated[
        Path | None,
        typer.Option("--tools", metavar="FILE", help="New tool definitions, as JSON or YAML."),
    ] = None,
    stub_entries: Annotated[
        list[str] | None,
        typer.Option(
            "--stub", metavar="TOOL=RESULT", help="For calls with no recorded result. Repeatable."
        ),
    ] = None,
    policy_entries: comparison_options.PolicyOption = None,
    overwrite: target_options.OverwriteOption = False,
    resume: target_options.ResumeOption = False,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Send a transcript's user turns to a target again. Then compare the two with `diff`.

    No tool is run. Exit 1 if a call has neither a recorded result nor a stub.
    """
    from semdiff.transcripts.replay import ReplayOverrides
    from semdiff.transcripts.replay_batch import ReplayBatch

    prompt, prompt_paths = target_options.read_system_prompt(system)
    stubs = target_options.parse_key_values(stub_entries, "--stub")
    tools = read_tool_definitions(tools_path) if tools_path else None
    options = resolve_options(
        policy=comparison_options.parse_policy_entries(policy_entries),
        inputs=[transcript, output_path],
    )
    batch = ReplayBatch(transcript, output_path, ReplayOverrides(prompt, tools, stubs), options)
    target = Target(model, **target_options.require_system_prompt(target_fields, prompt))
    config_paths = [*prompt_paths, *target.input_paths]
    if tools_path:
        config_paths.append(tools_path)
    replay_paths = list(batch.output_paths.values())
    for replay_path in replay_paths:
        output.check_output_path(replay_path, config_paths)
    protected_paths = chain(
        comparison_options.iterate_input_files(options, transcript), config_paths, replay_paths
    )
    writer = output.ReportWriter(report_format, use_json, report_paths, protected_paths)
    report = Report("replay", batch.run(target, overwrite=overwrite, resume=resume))
    writer.write_report(report)
    if report.exit_code < 2:
        candidate_path = output_path if transcript.is_dir() else replay_paths[0]
        command = shlex.join(["semdiff", "diff", str(transcript), str(candidate_path)])
        print(escape_line(f"The answers are not compared yet. Next: {command}"), file=sys.stderr)
    raise typer.Exit(report.exit_code)
