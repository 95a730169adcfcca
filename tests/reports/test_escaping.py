"""No report format interprets text from a user or a model as markup."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from semdiff import Difference, Verdict
from semdiff.outcome import ConfigChange, ReportItem
from semdiff.reports.model import Report
from semdiff.reports.renderers.junit import render_junit
from semdiff.reports.renderers.markdown import render_markdown
from semdiff.reports.renderers.terminal import render_terminal
from support.strategies import TEXTS

CONTROL_PATTERN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202e\uffff]")
MARKUP_FRAGMENTS = st.sampled_from(["`", "```", "\\|", "<b>", "~~~\n", "*a*"])
MARKUP_TEXTS = st.lists(TEXTS | MARKUP_FRAGMENTS).map("".join)


def find_active_markup(markdown):
    """Return everything in `markdown` except plain text, code, tables and semdiff's <details>."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    tokens = [token for block in blocks for token in block.children or ()]
    markup = {token.type for token in tokens}
    markup |= {
        block.content
        for block in blocks
        if block.type == "html_block"
        and not re.fullmatch(r"(<details><summary>[\w ]+</summary>|</details>)\n?", block.content)
    }
    markup |= {
        token.content
        for token in tokens
        if token.type == "text" and not re.fullmatch(r"[\w :,→]*", token.content)
    }
    return markup - {"text", "code_inline"}


@pytest.mark.parametrize("report_format", ["terminal", "json", "markdown", "junit", "html"])
def test_report_has_no_control_characters(run_command, injection_arguments, report_format):
    result = run_command("diff", *injection_arguments, "--format", report_format)
    assert result.returncode == 1
    assert "hacked" in result.stdout
    assert not CONTROL_PATTERN.search(result.stdout)
    if report_format == "markdown":
        assert not find_active_markup(result.stdout)
    if report_format == "junit":
        failure = ElementTree.fromstring(result.stdout).find(".//failure")
        assert "</pre></details><script>" in failure.text


@given(MARKUP_TEXTS.filter(str.strip), MARKUP_TEXTS, MARKUP_TEXTS)
def test_arbitrary_text_is_not_rendered_as_markup(item_id, expected, actual):
    difference = Difference(
        path=expected,
        mode="equivalent",
        kind="changed",
        reason=actual,
        expected=expected,
        actual=actual,
        texts=(expected, actual),
        note=actual,
    )
    item = ReportItem(
        item_id,
        "regressed",
        Verdict((difference,)),
        turn_counts=(1, 1),
        config_changes=(ConfigChange("model", expected, actual),),
        details=expected,
    )
    report = Report("diff", [item])
    assert not find_active_markup(render_markdown(report))
    assert MarkdownIt().enable("table").render(render_markdown(report)).count("<td") == 6
    assert len(ElementTree.fromstring(render_junit(report)).findall(".//failure")) == 1
    assert not CONTROL_PATTERN.search(render_terminal(report).replace("\r\n", "\n"))
