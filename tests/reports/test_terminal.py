"""The colors of the terminal report."""

import re
import sys
from pathlib import Path

import pytest

from semdiff import Difference, Verdict
from semdiff.calibration.pairs import LabelledPair
from semdiff.outcome import ConfigChange, ReportItem
from semdiff.reports.builders.judge import build_judge_report
from semdiff.reports.model import Report
from semdiff.reports.renderers.terminal import render_terminal
from semdiff.targets.judge import Grade

ANSI_PATTERN = re.compile(r"\x1b\[[\d;]+m")


def list_colored_lines(report):
    lines = render_terminal(report, use_color=True).split("\n")
    return [line for line in lines if "\x1b" in line]


@pytest.fixture
def report():
    """A report with user text that resembles a title, a heading and the lines of a diff."""
    text = "Prices:\n$5\n  - tea\n  + milk\n== total\ncheck in\nhigh · low"
    difference = Difference(
        path="$",
        mode="equivalent",
        kind="changed",
        reason="a fact changed",
        expected="$5",
        actual="$6",
        texts=(text, text.replace("$5", "$6")),
    )
    item = ReportItem(
        "$item",
        "regressed",
        Verdict((difference,)),
        config_changes=(ConfigChange("model", "small", "large"),),
        details=text,
    )
    return Report("diff", [item, ReportItem("check out", "unchanged")])


def test_line_color_depends_on_role_not_on_text(report):
    assert list_colored_lines(report) == [
        "\x1b[31m  - small\x1b[0m",
        "\x1b[32m  + large\x1b[0m",
        "\x1b[1;4m== $item\x1b[0m",
        "\x1b[1m$ (equivalent): a fact changed\x1b[0m",
        "\x1b[31m  - $5\x1b[0m",
        "\x1b[32m  + $6\x1b[0m",
    ]


def test_plain_output_equals_colored_output_without_ansi_codes(report):
    assert render_terminal(report) == ANSI_PATTERN.sub("", render_terminal(report, use_color=True))


def test_judge_report_colors_both_texts_of_misjudged_pair():
    pair = LabelledPair(expected="Yes.", actual="No.", label="different", location="pairs.csv:2")
    assert list_colored_lines(build_judge_report([pair], [Grade(True, "They agree.")])) == [
        "\x1b[1;4m== pairs.csv:2: miss\x1b[0m",
        "\x1b[31m  - Yes.\x1b[0m",
        "\x1b[32m  + No.\x1b[0m",
    ]


@pytest.mark.parametrize(("no_color", "has_color"), [("", True), ("1", False)])
def test_color_applies_only_to_tty_stdout_without_no_color(
    run_command, monkeypatch, no_color, has_color
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", no_color)
    result = run_command("diff", "--text", "It is $1.", "It is $2.", "--report", "r.txt")
    assert ("\x1b[31m  - It is $1.\x1b[0m" in result.stdout) == has_color
    assert Path("r.txt").read_text(encoding="utf-8") == ANSI_PATTERN.sub("", result.stdout)
