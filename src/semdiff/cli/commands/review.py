"""`semdiff review`."""

from pathlib import Path
from typing import Annotated

import typer

from semdiff.cli import output
from semdiff.errors import SemdiffError


def review_changes(
    tests: Annotated[
        list[str] | None,
        typer.Argument(help="Only these tests, files or directories.", show_default=False),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Replace the golden's answers with the new one.")
    ] = False,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Add the new answer to the golden.")
    ] = False,
    label_same: Annotated[
        bool, typer.Option("--same", help="Keep both, and label the texts as meaning the same.")
    ] = False,
    reject: Annotated[
        bool, typer.Option("--reject", help="Keep the golden, and label the texts as different.")
    ] = False,
    source_directory: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="A .semdiff directory from CI.")
    ] = None,
    pairs_path: Annotated[
        Path | None,
        typer.Option("--pairs", help="The file for the labels. By default semdiff-pairs.jsonl."),
    ] = None,
    report_format: output.FormatOption = None,
    use_json: output.JsonOption = False,
    report_paths: output.ReportOption = None,
) -> None:
    """Show the answers that failed their goldens, and accept or reject each.

    Without a terminal or a flag that decides, it only shows them. Exit 1 if any stays pending.
    """
    from semdiff.cli.review_dialog import ReviewDialog
    from semdiff.goldens.review import ReviewChoice, open_review
    from semdiff.reports.builders.review import format_review_summary

    flag_by_choice = {
        ReviewChoice.accept: accept,
        ReviewChoice.keep_both: keep_both,
        ReviewChoice.same: label_same,
        ReviewChoice.reject: reject,
    }
    choices = [choice for choice, is_set in flag_by_choice.items() if is_set]
    if len(choices) > 1:
        raise SemdiffError("Pass only one of --accept, --keep-both, --same and --reject.")
    review = open_review(source_directory, tests or [], pairs_path)
    protected_paths = [review.root / change.golden for change in review.changes]
    protected_paths.append(review.pairs_file.path)
    writer = output.ReportWriter(report_format, use_json, report_paths, protected_paths)
    preset_choice = choices[0] if choices else None
    dialog = ReviewDialog(review, preset_choice, use_stderr=writer.is_stdout_reserved)
    report = dialog.process_changes()
    summary = format_review_summary(report, review, is_read_only=dialog.is_read_only)
    writer.write_report(report, {output.ReportFormat.terminal: summary})
    raise typer.Exit(report.exit_code)
