"""Runs the examples of the manual."""

import doctest
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from support.message_builders import build_text_step

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
PAGES = [REPOSITORY_ROOT / "README.md", *sorted(REPOSITORY_ROOT.glob("docs/**/*.md"))]
EXAMPLE = REPOSITORY_ROOT / "docs/example"


def get_page_name(page):
    return str(page.relative_to(REPOSITORY_ROOT))


def extract_code_blocks(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


@pytest.fixture
def run_shell(monkeypatch, server):
    """Runs a line as a reader would type it, with a fake server in the place of OpenAI."""
    server.set_responses(build_text_step("We open at nine."))
    for name in ("OPENAI_BASE_URL", "SERVICE"):
        monkeypatch.setenv(name, server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return lambda line: subprocess.run(line, shell=True, capture_output=True, encoding="utf-8")


@pytest.mark.models
@pytest.mark.parametrize("page", list(filter(extract_code_blocks, PAGES)), ids=get_page_name)
def test_examples_print_documented_output(page, write_file, tmp_path, run_shell):
    if page.parent == EXAMPLE:
        shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    names = {}
    for info, content in extract_code_blocks(page):
        if title := re.search('title="(.+)"', info):
            write_file(title[1], content)
        elif info == "python":
            exec(compile(content, page.name, "exec"), names)
        elif info == "pycon":
            example = doctest.DocTestParser().get_doctest(content, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example).failed == 0
        elif info == "console":
            command, _, expected_output = content.removeprefix("$ ").partition("\n")
            result = run_shell(command)
            pattern = ".*".join(map(re.escape, expected_output.split("...")))
            assert re.fullmatch(pattern, result.stdout, re.DOTALL), result.stdout + result.stderr
        else:
            assert (page.name, info) in (("README.md", "sh"), ("architecture.md", "text"))


@pytest.mark.models
def test_readme_commands_match_ci(run_semdiff):
    main_job, tests = (content for info, content in extract_code_blocks(PAGES[0]) if info == "sh")
    assert run_semdiff(*shlex.split(main_job.partition("bin/semdiff")[2])).returncode == 0
    assert tests in (REPOSITORY_ROOT / ".ci/run").read_text()


@pytest.mark.models
def test_readme_picture_matches_output():
    """If it does not, run docs/picture.py."""

    def extract_svg_texts(svg):
        texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
        return [re.sub(r"(?<=score\s)[\d.]+", "", element.text) for element in texts]

    picture = runpy.run_path(REPOSITORY_ROOT / "docs/picture.py")
    stored = (REPOSITORY_ROOT / "docs/failure.svg").read_text(encoding="utf-8")
    assert extract_svg_texts(stored) == extract_svg_texts(
        picture["render_svg"](picture["capture_output"]())
    )
    assert "url(http" not in stored.replace('"', "")


def extract_recipe_commands():
    recipes = dict(extract_code_blocks(REPOSITORY_ROOT / "docs/how-to/ci.md"))
    github = yaml.safe_load(recipes['yaml title=".github/workflows/tests.yml"'])
    gitlab = yaml.safe_load(recipes['yaml title=".gitlab-ci.yml"'])
    lines = [step["run"] for step in github["jobs"]["tests"]["steps"] if "run" in step]
    for job in gitlab.values():
        lines += job.get("before_script", []) + job.get("script", [])
    return [line for line in dict.fromkeys(lines) if not line.startswith(("pip ", "ls "))]


def test_ci_recipes_report_regression_and_keep_pending_change(run_shell, write_file, monkeypatch):
    write_file(
        "test_bot.py", "import bot\ndef test_fee(semantic_golden): semantic_golden(bot.ask(''))"
    )
    suite = {"target": {"python": "bot:ask"}, "cases": [{"id": 1, "input": "Fee?"}]}
    write_file("evals/support.yaml", yaml.dump(suite))
    write_file("bot.py", "def ask(text): return 'It costs $5.'")
    assert run_shell("pytest --semdiff-record").returncode == 0
    assert run_shell("semdiff run evals/support.yaml --out evals/baseline.jsonl").returncode == 0

    write_file("bot.py", "def ask(text): return 'It costs $50.'")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(write_file("summary", "")))
    for line in extract_recipe_commands():
        # The examples of models.md run `fetch`, which loads every model.
        result = run_shell(f"{line} --help" if "fetch" in line else line)
        assert result.returncode == (0 if re.match("semdiff (fetch|run)", line) else 1), result
    for report in ("junit.xml", "summary", "gate.xml", "gate.html"):
        assert "a fact changed" in Path(report).read_text(encoding="utf-8")

    Path(".semdiff").rename("artifact")
    assert run_shell("semdiff review --from artifact --accept").returncode == 0
    assert "$50" in Path("__goldens__/test_bot/test_fee.yaml").read_text(encoding="utf-8")


SWITCHED_TESTS = """
from semdiff import Means, assert_semantically_equal
reply = expected = "We open at nine."
answers, data = ["We open at ten.", expected], {"id": 7, "text": reply}
"""
SWITCHED_BOT = """
def ask(text):
    call = {"name": "hours", "args": {"day": "Monday"}}
    return {"output": "We open at nine.", "tool_calls": [call]}
"""


def test_migration_table_examples_run(run_shell, run_command, write_file, write_bot):
    page = (REPOSITORY_ROOT / "docs/how-to/switching.md").read_text(encoding="utf-8")
    cells = [row.split("|")[3] for row in page.splitlines() if row.startswith("| ")]
    lines, cases, tests = [], [], SWITCHED_TESTS
    for number, code in enumerate(re.findall("`(.+?)`", " ".join(cells))):
        if re.match("(semdiff|pytest) ", code):
            lines.append(code)
        elif re.match(r"\{?\w+: ", code):
            cases.append({"id": number, "input": "When?"} | yaml.safe_load(code))
        else:
            tests += f"def test_{number}(semantic_golden): {code}\n"
    write_bot(SWITCHED_BOT)
    write_file("test_switched.py", tests)
    suite = {"target": {"python": "bot:ask"}, "cases": cases}
    write_file("suite.yaml", yaml.dump(suite))

    report = json.loads(run_command("run", "suite.yaml", "--out", "own.jsonl", "--json").stdout)
    assert {item["status"] for item in report["items"]} == {"passed"}
    write_file("suite.yaml", yaml.dump(suite | {"cases": cases[:1]}))
    for line in lines:
        program, *arguments = shlex.split(line)
        result = run_command(*arguments) if program == "semdiff" else run_shell(line)
        assert result.returncode == 0, result


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\(([^):#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = (page.parent / name).read_text(encoding="utf-8").lower()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target
