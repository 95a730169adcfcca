"""The lifetime and the validation of pending changes."""

import pytest


def test_pending_change_is_replaced_on_failure_and_deleted_on_pass(project):
    project.record_goldens(fee=5)
    for fee, exit_code, pending_count in ((6, 1, 1), (7, 1, 1), (5, 0, 0)):
        project.write_replies(fee=fee)
        assert project.run_pytest().ret == exit_code
        assert len(project.list_pending_files()) == pending_count


@pytest.mark.parametrize(
    ("original", "replacement", "message"),
    [
        ("golden: ", "golden: ../", "not a golden of this project"),
        ("golden: ", "golden: /", "not a golden of this project"),
        ("__goldens__/", "", "not a golden of this project"),
        ("kind: changed", "kind: [1]", "differences.0.kind"),
        ("semdiff: 1", "semdiff: 2", "newer"),
    ],
)
def test_invalid_pending_change_exits_2(
    repository_root, run_semdiff, write_file, original, replacement, message
):
    [valid_path] = repository_root.glob("tests/stored/goldens-1/artifact/*")
    write_file(".semdiff/bad.pending.yaml", valid_path.read_text().replace(original, replacement))
    result = run_semdiff("review", "--accept")
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert "bad.pending.yaml" in result.stderr
    assert message in result.stderr
