"""The plugin end to end: exit code, summary, files and imports."""

import pytest

REFUND = {"decision": "approved", "why": "The receipt is valid.", "greeting": "Hello!"}
REWORDED = REFUND | {"why": "It is a valid receipt.", "greeting": "Hi!"}
NEGATED = REFUND | {"why": "The receipt is not valid."}
POLICY_ARGUMENT = "policy={'$.why': 'equivalent', '$.greeting': 'free'}"
GOLDEN_TEXT = """\
semdiff: 1
policy:
  $.why: equivalent
  $.greeting: free
expected:
  decision: approved
  why: The receipt is valid.
also: []
"""


@pytest.mark.models
def test_record_fail_review_and_update_workflow(any_project, run_semdiff):
    project = any_project
    project.write_golden_tests(POLICY_ARGUMENT, refund=REFUND, other=REFUND)
    result = project.run_pytest("--semdiff-update", "--semdiff-prune")
    assert (result.ret, project.read_golden_files()) == (1, {})
    result.stdout.fnmatch_lines(
        ["*test_refund.yaml is missing*", "next: pytest --semdiff-record  (2 missing)"]
    )

    result = project.run_pytest("--semdiff-record")
    assert (result.ret, project.get_golden_path("refund").read_text()) == (0, GOLDEN_TEXT)
    result.stdout.fnmatch_lines(["goldens: 0 passed, 0 failed, 2 written, 0 unused"])
    recorded_files = project.read_golden_files()

    project.write_replies(refund=NEGATED, other=REWORDED)
    result = project.run_pytest("--semdiff-record")
    assert (result.ret, project.read_golden_files()) == (1, recorded_files)
    assert len(project.list_pending_files()) == 1
    assert (project.path / ".semdiff/.gitignore").read_text() == "*\n"
    result.stdout.fnmatch_lines(
        [
            "E * $.why (equivalent): a claim is contradicted",
            "E * golden __goldens__/test_bot/test_refund.yaml",
            "goldens: 1 passed, 1 failed, 0 written, 0 unused",
            "fields decided by layer: structural 4, nli 2",
            "scorer MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a",
            "next: semdiff review  (1 changed)",
        ]
    )
    result.stdout.no_fnmatch_line("*site-packages*")

    assert run_semdiff("review", "--accept").returncode == 0
    assert (project.run_pytest().ret, project.list_pending_files()) == (0, [])

    project.write_replies(refund=REFUND, other=REWORDED)
    result = project.run_pytest("--semdiff-update")
    result.stdout.fnmatch_lines(["goldens: 1 passed, 0 failed, 1 written, 0 unused"])
    assert (result.ret, project.read_golden_files()) == (0, recorded_files)


def test_review_command_includes_cd_to_project_root(project):
    (project.path / "part").mkdir()
    (project.path / "part/pytest.ini").write_text("[pytest]")
    for reply, flags in ((1, ["--semdiff-record"]), (2, [])):
        project.write_tests(
            f"def test_a(semantic_golden): semantic_golden({reply})", "part/test_a.py"
        )
        result = project.run_pytest("part", *flags)
    result.stdout.fnmatch_lines(["next: cd part && semdiff review*"])


def test_unrelated_suite_does_not_import_semdiff(project):
    project.write_tests("""
import atexit, sys
atexit.register(lambda: print("loaded:", sorted({"semdiff", "numpy", "torch"} & set(sys.modules))))
def test_passes(): pass
def test_fails(): assert {"a": 1} == {"a": 2}
""")
    result = project.run_pytest()
    result.stdout.fnmatch_lines(["*Differing items*", "loaded: [[]]"])
    result.stdout.no_fnmatch_line("*= semdiff =*")
