"""`--semdiff-prune` deletes only the goldens that are known to be unused."""

import pytest

ORIGINAL_SOURCE = """
def test_kept(semantic_golden):
    semantic_golden(1)
    semantic_golden(1, name="dropped")
def test_deleted(semantic_golden): semantic_golden(1)
def test_deselected(semantic_golden): semantic_golden(1, name="A.b")
def test_skipped(semantic_golden): semantic_golden(1)
def test_fails_early(semantic_golden): semantic_golden(1)
def test_fails_in_setup(semantic_golden): semantic_golden(1)
def test_fails_first_golden(semantic_golden):
    semantic_golden(1)
    semantic_golden(1, name="second")
class TestGroup:
    @pytest.mark.xdist_group("group")
    @pytest.mark.parametrize("case", ["1.5", "dropped"])
    def test_case(self, semantic_golden, case): semantic_golden(1)
"""
EDITED_SOURCE = """
@pytest.fixture
def failing_fixture(): raise ConnectionError
def test_kept(semantic_golden): semantic_golden(1)
def test_deselected(semantic_golden): semantic_golden(1, name="A.b")
def test_skipped(semantic_golden): pytest.skip()
def test_fails_early(semantic_golden): raise ConnectionError
def test_fails_in_setup(failing_fixture, semantic_golden): semantic_golden(1)
def test_fails_first_golden(semantic_golden): semantic_golden(2)
class TestGroup:
    @pytest.mark.xdist_group("group")
    @pytest.mark.parametrize("case", ["1.5"])
    def test_case(self, semantic_golden, case): semantic_golden(1)
"""
GOLDEN_TEXT = "semdiff: 1\nexpected: 1\n"
SINGLE_TEST_SOURCE = "def test_a(semantic_golden): semantic_golden(1)\n"


def test_prune_preserves_goldens_of_failed_skipped_and_deselected_tests(any_project):
    project = any_project
    if "-n" in project.flags:
        project.flags += ["--dist", "loadgroup"]
    project.write_tests(ORIGINAL_SOURCE)
    project.write_tests(SINGLE_TEST_SOURCE, "test_gone.py")
    assert project.run_pytest("--semdiff-record").ret == 0
    project.get_golden_path("foreign").write_text("another: tool")
    original_files = project.read_golden_files()

    project.write_tests(EDITED_SOURCE)
    (project.path / "test_gone.py").unlink()
    result = project.run_pytest("-k", "not deselected")
    result.stdout.fnmatch_lines(
        [
            "goldens: 2 passed, 1 failed, 0 written, 4 unused",
            "unused __goldens__/test_bot/test_deleted.yaml",
            "next: pytest --semdiff-prune  (2 unused)",
            "next: pytest --semdiff-prune-all  (2 unused here, *",
        ]
    )
    assert project.read_golden_files() == original_files

    result = project.run_pytest("-k", "not deselected", "--semdiff-prune")
    result.stdout.fnmatch_lines(
        ["goldens: *, 4 unused, 2 of them deleted", "unused */test_kept.dropped.yaml"]
    )
    deleted_names = original_files.keys() - project.read_golden_files()
    assert sorted(deleted_names) == ["test_a.yaml", "test_deleted.yaml"]

    result = project.run_pytest("-k", "not deselected", "--semdiff-prune-all")
    result.stdout.fnmatch_lines(["goldens: *, 2 unused and deleted"])
    deleted_names = original_files.keys() - project.read_golden_files()
    assert sorted(name.partition("~")[0] for name in deleted_names) == [
        "TestGroup.test_case[dropped]",
        "test_a.yaml",
        "test_deleted.yaml",
        "test_kept.dropped.yaml",
    ]
    assert project.read_golden_files().items() <= original_files.items()
    assert not (project.path / "__goldens__/test_gone").exists()


CONDITIONAL_SOURCE = """
import os
IS_FULL = "FULL_SUITE" in os.environ
@pytest.mark.parametrize("model", ["small", "Large"] if IS_FULL else ["small"])
def test_parameter(semantic_golden, model): semantic_golden(1)
def test_name(semantic_golden):
    if IS_FULL: semantic_golden(1, name="extra")
class TestGroup:
    def test_always(self, semantic_golden): semantic_golden(1)
    if IS_FULL:
        def test_method(self, semantic_golden): semantic_golden(1)
if IS_FULL:
    def test_function(semantic_golden): semantic_golden(1)
    class TestInherited(TestGroup): pass
"""


def test_prune_preserves_goldens_of_conditionally_defined_tests(project, monkeypatch):
    removed_source = (
        "class TestRemoved:\n    def test_always(self, semantic_golden): semantic_golden(1)"
    )
    project.write_tests(CONDITIONAL_SOURCE + removed_source)
    monkeypatch.setenv("FULL_SUITE", "1")
    project.run_pytest("--semdiff-record")
    original_files = project.read_golden_files()
    monkeypatch.delenv("FULL_SUITE")
    project.write_tests(CONDITIONAL_SOURCE)
    project.run_pytest("--semdiff-prune").stdout.fnmatch_lines(["*7 unused, 1 of them deleted"])
    [deleted_name] = original_files.keys() - project.read_golden_files()
    assert deleted_name.startswith("TestRemoved.test_always")


EMPTY_PARAMETERS_SOURCE = "@pytest.mark.parametrize('case', [])\ndef test_b(case): pass"
INCOMPLETE_RUNS = {
    "node ID": (SINGLE_TEST_SOURCE, ["test_bot.py::test_a"]),
    "another file": (SINGLE_TEST_SOURCE, ["test_other.py"]),
    "ignored": (SINGLE_TEST_SOURCE, ["--ignore", "test_bot.py"]),
    "last failed": (SINGLE_TEST_SOURCE, ["--lf"]),
    "collect only": (SINGLE_TEST_SOURCE, ["--collect-only"]),
    "import error": ("import absent_module", ["--continue-on-collection-errors"]),
    "skipped module": ("pytest.importorskip('absent_module')", []),
    "interrupted": ("def test_a(): raise KeyboardInterrupt", []),
    "no parameters": (EMPTY_PARAMETERS_SOURCE, []),
    "crashed worker": ("def test_b(): __import__('os')._exit(1)", ["-n", "1"]),
}


@pytest.mark.parametrize(("source", "flags"), INCOMPLETE_RUNS.values(), ids=INCOMPLETE_RUNS)
def test_prune_preserves_golden_after_incomplete_run(project, source, flags):
    project.get_golden_path("b").parent.mkdir(parents=True)
    project.get_golden_path("b").write_text(GOLDEN_TEXT)
    project.write_tests(source)
    project.write_tests("def test_other(): pass", "test_other.py")
    result = project.run_pytest("--semdiff-prune", *flags)
    assert result.ret not in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR)
    assert project.get_golden_path("b").exists()


def test_prune_deletes_pending_change_of_golden(project):
    project.record_goldens(fee=5)
    project.write_replies(fee=6)
    project.run_pytest()
    project.write_tests("def test_other(): pass")
    assert project.list_pending_files()
    assert project.run_pytest("--semdiff-prune", "test_bot.py").ret == 0
    assert project.list_pending_files() == []
    assert not (project.path / "__goldens__").exists()
