"""The report options of every command, and the writer of reports to stdout and files."""

import os
import sys
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from semdiff.errors import SemdiffError
from semdiff.io.files import write_atomically
from semdiff.reports.model import Report
from semdiff.reports.renderers.terminal import render_terminal


class ReportFormat(StrEnum):
    terminal = "terminal"
    json = "json"
    markdown = "markdown"
    junit = "junit"
    html = "html"


_FORMAT_BY_SUFFIX = {
    ".json": ReportFormat.json,
    ".md": ReportFormat.markdown,
    ".markdown": ReportFormat.markdown,
    ".xml": ReportFormat.junit,
    ".html": ReportFormat.html,
    ".htm": ReportFormat.html,
}
_SOURCE_SUFFIXES = (".py", ".toml")

FormatOption = Annotated[
    ReportFormat | None,
    typer.Option("--format", case_sensitive=False, help="The report's format.", show_default=False),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Short for --format json.")]
ReportOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--report",
        metavar="FILE",
        help="Write the report to FILE, in the format of its suffix: .json, .md, .xml or .html."
        " Repeatable.",
    ),
]


class ReportWriter:
    """Writes a report to stdout and to files.

    A command creates it before any expensive work, so that an invalid path fails early.

    Args:
        report_format: The value of `--format`. It applies to the files if there are any, and
            otherwise to stdout.
        use_json: The value of `--json`, which overrides `report_format`.
        report_paths: The values of `--report`.
        protected_paths: The files that the command reads or writes.

    Raises:
        SemdiffError: If a report path is a directory, or would overwrite a protected path.
    """

    def __init__(
        self,
        report_format: ReportFormat | None,
        use_json: bool,
        report_paths: list[Path] | None,
        protected_paths: Iterable[Path],
    ) -> None:
        if use_json:
            report_format = ReportFormat.json
        self._format_by_path = {
            path: report_format or _infer_format(path) for path in report_paths or ()
        }
        self._stdout_format = ReportFormat.terminal
        if report_paths:
            protected_paths = list(protected_paths)
        elif report_format:
            self._stdout_format = report_format
        for path in self._format_by_path:
            if path.is_dir():
                raise SemdiffError(f"--report needs a file, but {path} is a directory.")
            check_output_path(path, protected_paths)

    @property
    def is_stdout_reserved(self) -> bool:
        """Whether stdout has a machine-readable format, so that other output must go to stderr."""
        return self._stdout_format is not ReportFormat.terminal

    def write_report(
        self, report: Report, overrides: Mapping[ReportFormat, str] | None = None
    ) -> None:
        """Write `report` to each file and to stdout.

        Args:
            report: The report to render.
            overrides: The text of each format that the command renders itself.
        """
        overrides = overrides or {}
        texts = dict(overrides)
        for path, report_format in self._format_by_path.items():
            if report_format not in texts:
                texts[report_format] = _render_report(report, report_format)
            _write_report_file(path, texts[report_format])
        if self._stdout_format in overrides:
            text = overrides[self._stdout_format]
        else:
            text = _render_report(report, self._stdout_format, use_color=is_color_enabled())
        # A machine-readable report is UTF-8 in every locale.
        typer.echo(text.encode() if self.is_stdout_reserved else text, nl=False)


def check_output_path(output_path: Path, input_paths: Iterable[Path]) -> None:
    """Raise `SemdiffError` if `output_path` would overwrite a source file or an input."""
    # A target or a check can import any module, so every source or settings file is an input.
    is_source = output_path.is_file() and output_path.resolve().suffix.lower() in _SOURCE_SUFFIXES
    if is_source or any(_is_overwritten_by(path, output_path) for path in input_paths):
        raise SemdiffError(
            f"{output_path} is an input, and would be overwritten. Choose another output file."
        )


def is_color_enabled() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _render_report(report: Report, report_format: ReportFormat, *, use_color: bool = False) -> str:
    """Import only the renderer of `report_format`, to keep startup fast, and call it."""
    match report_format:
        case ReportFormat.terminal:
            return render_terminal(report, use_color=use_color)
        case ReportFormat.json:
            from semdiff.reports.renderers.json import render_json

            return render_json(report)
        case ReportFormat.markdown:
            from semdiff.reports.renderers.markdown import render_markdown

            return render_markdown(report)
        case ReportFormat.junit:
            from semdiff.reports.renderers.junit import render_junit

            return render_junit(report)
        case ReportFormat.html:
            from semdiff.reports.renderers.html import render_html

            return render_html(report)


def _write_report_file(path: Path, text: str) -> None:
    """Replace the file at `path` with `text`, or append `text` to a job summary."""
    existing_text = path.read_text("utf-8") if _is_job_summary(path) and path.exists() else ""
    write_atomically(path, f"{existing_text}\n{text}" if existing_text else text)


def _is_overwritten_by(input_path: Path, output_path: Path) -> bool:
    if not output_path.exists():
        return output_path.resolve() == input_path.resolve()
    if input_path.is_dir():
        return output_path.resolve().is_relative_to(input_path.resolve())
    return input_path.exists() and output_path.samefile(input_path)


def _infer_format(path: Path) -> ReportFormat:
    if _is_job_summary(path):
        return ReportFormat.markdown
    return _FORMAT_BY_SUFFIX.get(path.suffix.lower(), ReportFormat.terminal)


def _is_job_summary(path: Path) -> bool:
    """Return whether `path` is GitHub's job summary, which all commands of a step share."""
    return str(path) == os.environ.get("GITHUB_STEP_SUMMARY")
