"""Secrets in test IDs, and in goldens that predate a `redact` entry."""

import pytest

REDACT_SETTING = r"redact = ['sk-\w+']"
TEST_SOURCE = """
@pytest.mark.parametrize("key", bot("keys"))
def test_key(semantic_golden, key):
    semantic_golden(f"Key {key} costs ${bot('fee')}.", name=key if bot("is_named") else None)
"""


def read_output_files(project):
    """Return the name and the content of each file that semdiff wrote."""
    patterns = "__goldens__/*/*", ".semdiff/*.yaml", "*.jsonl"
    paths = [path for pattern in patterns for path in project.path.glob(pattern)]
    return "\n".join(f"{path.name}\n{path.read_text()}" for path in paths)


def test_parameter_id_is_redacted_in_all_files(project, run_command):
    project.write_settings(REDACT_SETTING)
    project.write_tests(TEST_SOURCE)
    keys = ["sk-secret1", "sk-secret2"]
    project.write_replies(keys=keys, fee=5, is_named=True)
    project.run_pytest("--semdiff-record", "--semdiff-prune-all").assert_outcomes(passed=2)
    assert len(project.read_golden_files()) == 2
    project.write_replies(keys=keys, fee=6, is_named=True)
    project.run_pytest().assert_outcomes(failed=2)
    assert len(project.list_pending_files()) == 2
    assert "secret" not in read_output_files(project)
    result = run_command("review", "--reject")
    assert project.read_reviewed_pairs()
    assert "secret" not in read_output_files(project) + result.stdout


@pytest.mark.parametrize(("key", "is_named"), [("sk-secret", False), ("sk-Secret", True)])
def test_unredacted_golden_fails_until_update_redacts_it(project, key, is_named):
    project.write_tests(TEST_SOURCE)
    project.write_replies(keys=[key], fee=5, is_named=is_named)
    project.run_pytest("--semdiff-record")
    [path] = project.path.glob("__goldens__/*/*")
    path.write_text(path.read_text().replace("[]", f"[Another {key}.]  # Issued for {key}"))
    path.chmod(0o600)
    project.write_settings(REDACT_SETTING)

    result = project.run_pytest("--semdiff-record", "--semdiff-prune-all")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["next: pytest --semdiff-update  (1 with a secret)"])
    project.run_pytest("--semdiff-update").assert_outcomes(passed=1)

    [path] = project.path.glob("__goldens__/*/*")
    assert "secret" not in read_output_files(project).lower()
    assert "- Another [redacted]." in path.read_text()
    assert "# Issued for [redacted]" in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600
