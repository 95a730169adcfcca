"""The explanation of a failed `assert` that compares with `Means`."""

import pytest


@pytest.mark.parametrize(
    ("assertion", "path"),
    [
        ("TEXT == MEANS", "$"),
        ("MEANS == TEXT, '100% sure'", "$"),
        (
            "{'id': 7, 'rows': [{'why': TEXT}]} == {'id': 7, 'rows': [{'why': MEANS}]}",
            "$.rows[0].why",
        ),
        ("MEANS in [TEXT]", "$"),
    ],
)
def test_means_shows_full_failure_message(project, assertion, path):
    project.write_tests(f"""
from semdiff import Means
PREFIX = "".join(f"Step {{number}} is done.\\n" for number in range(30))
TEXT, MEANS = PREFIX + "The fee is $6.", Means(PREFIX + "The fee is $5.")
def test_fee(): assert {assertion}
""")
    output = project.run_pytest().stdout.str()
    assert output.count(f"  {path} (equivalent): a fact changed: $5 became $6") == 1
    assert output.count("  Step 29 is done.\n") == 2
    assert "truncated" not in output


def test_unrelated_failures_keep_pytest_explanation(project):
    project.write_tests("""
from semdiff import Means
def test_unrelated(): assert [1, 2] == [1, 3]
def test_container_type_differs(): assert ("Done.",) == [Means("Done.")]
def test_caught():
    with pytest.raises(AssertionError):
        assert "It is $5." == Means("It is $6.")
    assert False
""")
    result = project.run_pytest()
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*At index 1 diff*", "E * assert ('Done.',) == *"])
    result.stdout.no_fnmatch_line("*a fact changed*")
