"""The exit code of each gate, and the significance tests of the `significant` gate."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.comparison.options import Options
from semdiff.messages.run_file import Attempt, Run, RunHeader
from semdiff.messages.turns import Turn
from semdiff.outcome import Gate
from semdiff.reports.builders.comparison import build_comparison_report
from semdiff.suites.comparison import compare_runs
from support.runs import get_statuses

STABLE_CASES = {f"stable-{index}": "+++++" for index in range(50)}


def repeat_case(case_count, attempts):
    return dict.fromkeys(map(str, range(case_count)), attempts)


@pytest.mark.parametrize(
    ("baseline", "candidate", "exit_codes"),
    [
        ("+++++", "+++++", (0, 0, 0)),
        ("+++++", "++++-", (1, 0, 1)),
        ("+++++", "-----", (1, 1, 1)),
        ("-----", "-----", (0, 0, 1)),
        ("++---", "++++-", (0, 0, 1)),
        ("+", "-", (1, 0, 1)),
        ("+++++", "", (1, 1, 1)),
    ],
)
def test_exit_code_by_gate(compare_cases, baseline, candidate, exit_codes):
    runs = STABLE_CASES | {"case": baseline}, STABLE_CASES | {"case": candidate}
    gates = "regression", "SIGNIFICANT", "cases", "none"
    for gate, exit_code in zip(gates, (*exit_codes, 0), strict=True):
        assert compare_cases(*runs, "--gate", gate)["exit_code"] == exit_code, gate


@pytest.mark.parametrize("attempt_count", [1, 3, 4, 5])
@pytest.mark.parametrize(
    ("passing", "failing"), [({"passed": True}, {"passed": False}), ("[1]", "[2]")]
)
def test_default_gate_fails_on_single_total_regression(
    compare_cases, attempt_count, passing, failing
):
    baseline = repeat_case(51, [passing] * attempt_count)
    report = compare_cases(baseline, baseline | {"7": [failing] * attempt_count})
    assert (report["exit_code"], report["items"][0]["id"]) == (1, "7")
    assert report["gate"] == ("significant" if attempt_count >= 4 else "regression")
    assert ("--repeat 4 would do" in report["notes_text"]) == (attempt_count < 4)


def test_noisy_cases_increase_required_attempts(compare_cases):
    noisy_cases = repeat_case(30, "+-+-")
    report = compare_cases(noisy_cases | {"broken": "++++"}, noisy_cases | {"broken": "----"})
    size = report["attempts_needed"]
    assert report["exit_code"] == 2
    assert f"--repeat {size} would do" in report["notes_text"]
    assert "passes" not in report["notes_text"]
    baseline = repeat_case(30, ("+-" * size)[:size]) | {"broken": "+" * size}
    candidate = repeat_case(30, ("-+" * size)[:size]) | {"broken": "-" * size}
    assert compare_cases(baseline, candidate)["exit_code"] == 1


def test_undecided_case_does_not_mask_gate_failure(compare_cases):
    baseline = repeat_case(10, "+-+-") | {"broken": "++++"}
    candidate = baseline | {"broken": "----"}
    assert compare_cases(baseline, candidate)["exit_code"] == 2
    assert compare_cases(baseline | {"removed": "++++"}, candidate)["exit_code"] == 1
    assert compare_cases(baseline, candidate, "--gate", "none")["exit_code"] == 0


def test_semantic_total_regression_among_noisy_cases_is_inconclusive(compare_cases):
    noisy_cases = repeat_case(10, ["[1]", "[2]"] * 2)
    report = compare_cases(noisy_cases | {"fee": ["[5]"] * 4}, noisy_cases | {"fee": ["[500]"] * 4})
    assert report["exit_code"] == 2
    assert "from noise: fee" in report["notes_text"]


@pytest.mark.parametrize(
    ("case_count", "baseline", "candidate", "exit_code"),
    [
        (50, ['{"fee": 5}'], ['{"fee": 500}'], 2),
        (50, ["The fee is $5."], ["The fee is $5."], 2),
        (50, ["The fee is $5."] * 2, ["The fee is $5."] * 2, 0),
        (5, "+", "+", 2),
        (5, "+", "-", 2),
        (6, "+", "+", 0),
        (6, "+", "-", 1),
        (1, "+++", "+++", 2),
    ],
)
def test_significant_gate_without_power_is_inconclusive(
    compare_cases, case_count, baseline, candidate, exit_code
):
    runs = repeat_case(case_count, baseline), repeat_case(case_count, candidate)
    report = compare_cases(*runs, "--gate", "significant")
    assert report["exit_code"] == exit_code
    assert ("could not have failed" in report["notes_text"]) == (exit_code == 2)


def test_checked_cases_do_not_mask_single_changed_output(compare_cases):
    checked_cases = repeat_case(8, "+")
    runs = checked_cases | {"fee": ["[5]"]}, checked_cases | {"fee": ["[500]"]}
    assert compare_cases(*runs, "--gate", "significant")["exit_code"] == 2


@pytest.mark.parametrize("gate", ["significant", "regression"])
def test_runs_without_passing_attempt_are_inconclusive(compare_cases, gate):
    assert compare_cases({"a": "-----"}, {"a": "-----"}, "--gate", gate)["exit_code"] == 2
    assert compare_cases({"a": "-----"}, {"a": "+++++"}, "--gate", gate)["exit_code"] == 0


@pytest.mark.parametrize(
    ("baseline", "candidate", "exit_code"),
    [("++++", "----", 1), ("+", "-", 1), ("++++", "---+", 0), ("+++-", "----", 0)],
)
def test_modified_case_fails_only_on_total_regression(
    compare_cases, baseline, candidate, exit_code
):
    modified_runs = [
        {"edited": [{"passed": sign == "+", "case_hash": case_hash} for sign in signs]}
        for signs, case_hash in ((baseline, "a"), (candidate, "b"))
    ]
    runs = [STABLE_CASES | run for run in modified_runs]
    for gate in ("significant", "regression"):
        assert compare_cases(*runs, "--gate", gate)["exit_code"] == exit_code
    assert compare_cases(*runs, "--gate", "none")["exit_code"] == 0
    assert compare_cases(*modified_runs)["exit_code"] == (exit_code or 2)


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=12),
    st.sampled_from([None, Gate.significant, Gate.regression]),
)
def test_total_regression_in_four_attempts_never_exits_0(pass_count_pairs, gate):
    def build_run(pass_counts):
        cases = {
            str(index): [
                Attempt(str(index), Turn("assistant", ""), passed=number < count, is_checked=True)
                for number in range(4)
            ]
            for index, count in enumerate(pass_counts)
        }
        return Run("run", RunHeader(), cases)

    runs = map(build_run, zip((4, 0), *pass_count_pairs, strict=True))
    report = build_comparison_report(compare_runs(*runs, Options(), gate), [])
    assert report.exit_code == 1 or (
        report.exit_code == 2 and report.summary.extra_fields["attempts_needed"] > 4
    )


def test_total_regression_does_not_flag_unrelated_noisy_case(compare_cases):
    report = compare_cases(
        {"broken": "+" * 8, "noisy": "+" * 8}, {"broken": "-" * 8, "noisy": "+" * 7 + "-"}
    )
    assert get_statuses(report) == {"broken": "regressed", "noisy": "flaky"}


@pytest.mark.parametrize(
    ("regression_count", "attempt_count", "exit_code"),
    [(1, 4, 2), (3, 4, 1), (1, 5, 1), (10, 5, 1)],
)
def test_improvements_do_not_cancel_total_regressions(
    compare_cases, regression_count, attempt_count, exit_code
):
    runs = (
        {str(index): signs[index % 2] * attempt_count for index in range(2 * regression_count)}
        for signs in ("+-", "-+")
    )
    report = compare_cases(*runs)
    assert report["exit_code"] == exit_code
    assert ("--repeat 5 would do" in report["notes_text"]) == (exit_code == 2)


def test_pooled_test_detects_small_drop_in_many_cases(compare_cases):
    baseline, candidate = repeat_case(12, "+++++"), repeat_case(12, "++++-")
    report = compare_cases(baseline, candidate)
    assert report["exit_code"] == 1
    assert report["p_smallest"] > 0.5
    assert report["pass_rate"]["change"] == pytest.approx(-0.2)
    assert compare_cases(candidate, baseline)["exit_code"] == 0


def test_noisy_semantic_cases_do_not_outweigh_checked_cases(compare_cases):
    rng = random.Random(0)
    baseline, candidate = (
        {f"free-{index}": rng.choices(["[1]", "[2]"], k=10) for index in range(50)}
        | repeat_case(10, verdicts)
        for verdicts in ("+" * 9 + "-", "+" * 6 + "-" * 4)
    )
    assert compare_cases(baseline, candidate)["p_pooled"] < 0.02
