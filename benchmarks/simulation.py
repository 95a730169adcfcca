"""Estimates how often the `significant` gate fails, for simulated systems with known pass rates.

It calls the comparison of `semdiff compare` on in-memory runs. The outputs are JSON, which the
exact layers decide, so the results depend only on the statistical tests.
"""

import argparse
import itertools
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from semdiff.comparison.options import Options
from semdiff.messages.run_file import Attempt, Run, RunHeader
from semdiff.messages.turns import Turn
from semdiff.outcome import Gate
from semdiff.suites import matching
from semdiff.suites.comparison import compare_runs

CASE_COUNTS = (5, 20, 50, 200)
ATTEMPT_COUNTS = (1, 2, 4, 5, 10, 20)
PASS_RATES = (0.5, 0.7, 0.9, 0.99, 1.0, "mixed")
RERUN_THRESHOLD = 0.04
RERUN_TRIAL_COUNT = 12_000
REPLIES = [Turn("assistant", f'{{"answer": {index}}}') for index in range(3)]
# The first attempt of each kind is the passing one, or the one with the usual output.
ATTEMPTS_BY_KIND = {
    "checks": [
        Attempt("", REPLIES[0], has_output=False, passed=passed, is_checked=True)
        for passed in (True, False, False)
    ],
    "outputs": [Attempt("", reply) for reply in REPLIES],
}


def memoize_comparison(compare_exchanges):
    """Cache the differences by output text, because the same pairs occur millions of times."""
    differences_by_texts = {}

    def compare_with_cache(expected, actual, comparator):
        texts = expected.steps[0].text, actual.steps[0].text
        if texts not in differences_by_texts:
            differences_by_texts[texts] = yield from compare_exchanges(expected, actual, comparator)
        return differences_by_texts[texts]

    return compare_with_cache


matching.compare_exchanges = memoize_comparison(matching.compare_exchanges)


def simulate_run(pass_rates, attempt_count, kind, rng):
    """Sample a run with one case per pass rate. The two failing attempts are equally likely."""
    cases = {
        str(index): rng.choices(
            ATTEMPTS_BY_KIND[kind], (2 * rate, 1 - rate, 1 - rate), k=attempt_count
        )
        for index, rate in enumerate(pass_rates)
    }
    return Run("simulated", RunHeader(), cases)


def count_outcomes(kind, case_count, attempt_count, pass_rate, trial_count, change_rates=None):
    """Count the trials by outcome: `passed`, `failed` or `no verdict`.

    `change_rates` maps the baseline's pass rates to the candidate's. By default they are equal.
    """
    rng = random.Random(f"{kind} {case_count} {attempt_count} {pass_rate} {trial_count}")
    outcome_counts = Counter()
    for _ in range(trial_count):
        baseline_rates = [
            rng.uniform(0.5, 1) if pass_rate == "mixed" else pass_rate for _ in range(case_count)
        ]
        if change_rates is break_five_and_fix_five:
            baseline_rates[5:10] = [0.0] * 5
        candidate_rates = change_rates(baseline_rates) if change_rates else baseline_rates
        baseline = simulate_run(baseline_rates, attempt_count, kind, rng)
        candidate = simulate_run(candidate_rates, attempt_count, kind, rng)
        comparison = compare_runs(baseline, candidate, Options(), Gate.significant)
        if any(case.fails for case in comparison.cases):
            outcome_counts["failed"] += 1
        elif comparison.inconclusive or any(case.status == "error" for case in comparison.cases):
            outcome_counts["no verdict"] += 1
        else:
            outcome_counts["passed"] += 1
    return outcome_counts


def break_one_case(pass_rates):
    return [0.0, *pass_rates[1:]]


def break_five_and_fix_five(pass_rates):
    return [0.0] * 5 + [0.95] * 5 + pass_rates[10:]


def lower_all_rates(pass_rates):
    return [0.6] * len(pass_rates)


def compute_share(outcome_counts, outcome):
    return outcome_counts[outcome] / outcome_counts.total()


def simulate_settings(pool, kind, settings, trial_count):
    """Return the outcome counts for each `(case_count, attempt_count, pass_rate)` in `settings`."""
    futures = {
        setting: pool.submit(count_outcomes, kind, *setting, trial_count) for setting in settings
    }
    return {setting: future.result() for setting, future in futures.items()}


def print_false_positive_rates(pool, kind, trial_count):
    """Print the outcomes of an unchanged system.

    The maximum of many estimates is biased upwards, so a rerun replaces each high estimate.
    """
    settings = list(itertools.product(CASE_COUNTS, ATTEMPT_COUNTS, PASS_RATES))
    initial_counts = simulate_settings(pool, kind, settings, trial_count)
    rerun_settings = [
        setting
        for setting in settings
        if initial_counts[setting]["failed"] > RERUN_THRESHOLD * trial_count
    ]
    # Reversed, so that the slowest settings start first.
    rerun_counts = simulate_settings(pool, kind, reversed(rerun_settings), RERUN_TRIAL_COUNT)
    for outcome in ("failed", "no verdict"):
        print_outcome_table(kind, outcome, initial_counts | rerun_counts)
    print(f"\nInitial trials, in total: {dict(sum(initial_counts.values(), Counter()))}")
    for setting in rerun_settings:
        initial_share = compute_share(initial_counts[setting], "failed")
        rerun_share = compute_share(rerun_counts[setting], "failed")
        print(f"Rerun: {setting}, {initial_share:.1%}, then {rerun_share:.2%}")
    for case_count, attempt_count in itertools.product(CASE_COUNTS, (4, 5)):
        shares = (
            compute_share(initial_counts[case_count, attempt_count, pass_rate], "no verdict")
            for pass_rate in PASS_RATES
        )
        cells = ", ".join(f"{share:.1%}" for share in shares)
        print(f"No verdict, {case_count} cases of {attempt_count} attempts: {cells}", flush=True)


def print_outcome_table(kind, outcome, counts_by_setting):
    """Print the maximum share of `outcome` over the pass rates, by case and attempt count."""
    print(f"\n| {kind.capitalize()}, {outcome}: cases | {' | '.join(map(str, ATTEMPT_COUNTS))} |")
    print("|---" * (len(ATTEMPT_COUNTS) + 1) + "|")
    for case_count in CASE_COUNTS:
        cells = []
        for attempt_count in ATTEMPT_COUNTS:
            max_share = max(
                compute_share(counts_by_setting[case_count, attempt_count, pass_rate], outcome)
                for pass_rate in PASS_RATES
            )
            cells.append(f"{max_share:.1%}")
        print(f"| {case_count} | {' | '.join(cells)} |")


def print_detection_rates(pool, trial_count):
    print("\n| Change | Attempts | With checks: exit 1 | Exit 2 | By meaning: exit 1 | Exit 2 |")
    print("|---" * 6 + "|")
    for description, case_count, pass_rate, change_rates, attempt_counts in (
        ("One case falls to 0% among 50 that always pass", 51, 1.0, break_one_case, (3, 4, 5)),
        ("One case falls to 0% among 50 that pass 95%", 51, 0.95, break_one_case, (4, 5, 7, 10)),
        (
            "5 fall to 0% and 5 are fixed, among 40 that pass 95%",
            50,
            0.95,
            break_five_and_fix_five,
            (5,),
        ),
        ("10 cases fall from 90% to 60%", 10, 0.9, lower_all_rates, (5, 10)),
    ):
        for attempt_count in attempt_counts:
            setting = case_count, attempt_count, pass_rate
            futures = [
                pool.submit(count_outcomes, kind, *setting, trial_count, change_rates)
                for kind in ATTEMPTS_BY_KIND
            ]
            cells = " | ".join(
                f"{compute_share(future.result(), outcome):.1%}"
                for future in futures
                for outcome in ("failed", "no verdict")
            )
            print(f"| {description} | {attempt_count} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="The trials per setting.")
    trial_count = parser.parse_args().trials
    with ProcessPoolExecutor() as pool:
        print_detection_rates(pool, trial_count)
        for kind in ATTEMPTS_BY_KIND:
            print_false_positive_rates(pool, kind, trial_count)


if __name__ == "__main__":
    main()
