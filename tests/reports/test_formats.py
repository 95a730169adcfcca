"""The selection of a report's format, and the content and size of each format."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from semdiff import Difference, Verdict
from semdiff.outcome import ReportItem
from semdiff.reports.model import Report
from semdiff.reports.renderers.markdown import render_markdown


def test_file_suffix_selects_format(run_command, transcript_directories):
    flags = [f"--report=r.{suffix}" for suffix in ("json", "md", "xml", "HTML", "txt")]
    result = run_command("diff", *transcript_directories, *flags)
    assert (result.returncode, result.stdout) == (2, Path("r.txt").read_text(encoding="utf-8"))
    assert len(json.loads(Path("r.json").read_bytes())["items"]) == 5
    assert Path("r.HTML").read_bytes().startswith(b"<!DOCTYPE html>")
    suite = ElementTree.parse("r.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["5", "1", "1"]
    assert "less than 14 days" in suite.find("testcase[@name='d-returns.jsonl']/failure").text
    markdown = Path("r.md").read_text(encoding="utf-8")
    assert "| `d-returns.jsonl` | 3 | 1 | 0 | 0 | regressed |" in markdown
    assert "\n+ It can be returned if it is less than 14 days old.\n" in markdown


def test_job_summary_is_appended(run_command, transcript_directories, write_file, monkeypatch):
    summary_path = write_file("step_summary_1", "Earlier.\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary_path))
    run_command("diff", *transcript_directories, "--report", summary_path)
    assert summary_path.read_text(encoding="utf-8").startswith("Earlier.\n\n## semdiff diff")


def test_markdown_fits_job_summary_size_limit():
    difference = Difference(
        path="$", mode="identical", kind="added", reason="", expected="語" * 900, actual=1
    )
    items = [
        ReportItem(str(index) + "x" * 99, "regressed", Verdict((difference,)))
        for index in range(5000)
    ]
    markdown = render_markdown(Report("diff", items))
    assert len(markdown.encode()) < 2**20
    assert "5000 regressed" in markdown
    assert "left out for size" in markdown


@pytest.mark.models
def test_review_and_fetch_support_every_format(project, run_semdiff):
    project.write_tests('def test_fee(semantic_golden): semantic_golden(bot("reply"))')
    for fee, flags in ((5, ["--semdiff-record"]), (6, [])):
        project.write_replies(reply=f"It is ${fee}.")
        project.run_pytest(*flags)
    for command, expected_text in (("review", "$5 became $6"), ("fetch", "MiniLM")):
        report_paths = [Path(f"{command}.{suffix}") for suffix in ("md", "xml", "html")]
        run_semdiff(command, *(f"--report={path}" for path in report_paths))
        for path in report_paths:
            assert expected_text in path.read_text(encoding="utf-8")
