"""The `semantic_golden` fixture: its arguments, and xfail tests."""

import pytest


def test_goldens_of_one_test_require_distinct_names(project):
    project.write_tests("""
def test_named(semantic_golden):
    assert semantic_golden(1)
    semantic_golden(2, name="second")

def test_unnamed(semantic_golden):
    semantic_golden(1)
    semantic_golden(2)
""")
    result = project.run_pytest("--semdiff-record", "--semdiff-update")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*Pass a distinct name= to each call."])
    answers = [project.read_golden(key)["expected"] for key in ("named", "named.second", "unnamed")]
    assert answers == [1, 2, 1]


@pytest.mark.models
def test_options_are_passed_to_comparison(project):
    project.record_goldens("context='What is the capital of Peru?'", capital="Lima")
    project.write_replies(capital="The capital of Peru is Lima.")
    assert project.run_pytest().ret == 0
    project.write_golden_tests("layers=['lexical']", capital="The capital of Peru is Lima.")
    project.run_pytest().stdout.fnmatch_lines(["E * layer lexical*"])


def test_xfail_reply_is_not_stored(project):
    project.record_goldens(known=1, other_platform=1)
    project.write_tests("""
@pytest.mark.xfail(strict=True)
def test_known(semantic_golden): semantic_golden(2)

@pytest.mark.xfail
def test_new(semantic_golden): semantic_golden(2)

@pytest.mark.xfail(False, reason="on another platform")
def test_other_platform(semantic_golden): semantic_golden(2)
""")
    project.run_pytest("--semdiff-record", "--semdiff-update").assert_outcomes(xfailed=2, passed=1)
    assert [project.read_golden(key)["expected"] for key in ("known", "other_platform")] == [1, 2]
    assert (len(project.read_golden_files()), project.list_pending_files()) == (2, [])


def test_xfail_string_condition_is_evaluated(project):
    template = "@pytest.mark.xfail('{}')\ndef test_{}(semantic_golden): semantic_golden(1)\n"
    project.write_tests(template.format("1 > 2", "runs") + template.format("2 > 1", "fails"))
    project.run_pytest("--semdiff-record").assert_outcomes(passed=1, xfailed=1)
    assert list(project.read_golden_files()) == ["test_runs.yaml"]
