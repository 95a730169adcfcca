"""Scores the packs of a probe, and tests each candidate model's change from the baseline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from semdiff.errors import SemdiffError
from semdiff.messages.run_file import Run
from semdiff.suites.evidence import count_passes, describe_missing_verdicts
from semdiff.suites.probes import Pack
from semdiff.suites.statistics import (
    PassCount,
    PermutationDistribution,
    adjust_p_values,
    compute_pass_distribution,
    estimate_rate_change,
    pool_distributions,
)
from semdiff.text.response_metrics import extract_yes_no

ALL_PACKS = "all packs"
_ALPHA = 0.025  # For each of two test families: the individual packs, and ALL_PACKS.
_DEFAULT_LIMIT_KEY = ""


class ScoreChange(NamedTuple):
    """One candidate model's change from the baseline. The field names are JSON report keys."""

    change: float
    interval: tuple[float, float]
    """The 95% confidence interval of `change`."""
    p_value: float
    p_adjusted: float
    is_significant: bool
    """Whether the score dropped significantly."""
    is_over_limit: bool
    """Whether the drop exceeds `--max-drop`."""
    has_risen: bool
    """Whether the score rose significantly."""
    fallen: list[str]
    """The cases or groups whose pass rate dropped."""

    @property
    def status(self) -> str:
        if self.is_significant or self.is_over_limit:
            return "regressed"
        return "improved" if self.has_risen else "unchanged"


class PackScore(NamedTuple):
    """One row of a probe's table."""

    name: str
    pass_counts: dict[str, list[PassCount]]
    """By case or group, with one entry per model. The first is the baseline's."""
    pack: Pack | None = None
    """None for `ALL_PACKS`, and for the score of agreement within groups."""
    changes: Sequence[ScoreChange] = ()
    """One per candidate model."""

    @property
    def rates(self) -> list[float]:
        """The mean pass rate of each model."""
        counts_by_model = zip(*self.pass_counts.values(), strict=True)
        return [fmean(count.rate for count in counts) for counts in counts_by_model]

    def compute_distribution(self, model_index: int) -> PermutationDistribution:
        """Return the pooled distribution for one candidate model against the baseline."""
        return pool_distributions(
            [
                compute_pass_distribution(counts[0], counts[model_index])
                for counts in self.pass_counts.values()
            ]
        )


def parse_drop_limits(entries: Sequence[str], packs: Sequence[Pack]) -> dict[str, float]:
    """Parse the values of `--max-drop`, such as `10%`, `0.1` or `refusal=10`.

    Returns:
        Fractions by lower-case pack name. The limit for every pack has the empty key.

    Raises:
        SemdiffError: An entry is malformed, or names a pack that is not in `packs`.
    """
    limits = {}
    for entry in entries:
        name, _, value = (part.strip().lower() for part in entry.rpartition("="))
        if name and name not in (pack.name.lower() for pack in packs):
            raise SemdiffError(f"--max-drop names {name!r}, which is not a pack of this probe.")
        try:
            number = float(value.removesuffix("%"))
        except ValueError:
            number = -1
        is_fraction = number <= 1 and not value.endswith("%")
        if not 0 <= number <= 100 or (is_fraction and number == 1):  # 1 could be 1% or 100%.
            raise SemdiffError(
                f"--max-drop takes percentage points such as 10% or PACK=10%, not {entry!r}."
            )
        limits[name] = number if is_fraction else number / 100
    return limits


def compute_pack_scores(
    packs: Sequence[Pack], runs: Sequence[Run], limits: dict[str, float]
) -> list[PackScore]:
    """Return the scores of each pack, followed by `ALL_PACKS` if there are several.

    A case that has no verdict in any one run is excluded from all runs.

    Args:
        packs: The packs that were run.
        runs: One run per model. The first is the baseline.
        limits: The result of `parse_drop_limits`.
    """
    pass_counts = {
        case.id: [count_passes(run.cases[case.id]) for run in runs]
        for pack in packs
        for case in pack.cases
        if not any(describe_missing_verdicts(run.cases[case.id], run) for run in runs)
    }
    scores = [
        score
        for pack in packs
        for score in _score_pack(pack, runs, pass_counts)
        if score.pass_counts
    ]
    families = [scores]
    if len(scores) > 1 and len(packs) > 1:
        families.append([PackScore(ALL_PACKS, pass_counts)])
    return [score for family in families for score in _add_changes(family, len(runs) - 1, limits)]


def is_inconclusive(scores: Sequence[PackScore]) -> bool:
    """Return whether a score dropped in a probe too small for any drop to be significant."""
    if not any(change.change < 0 for score in scores for change in score.changes):
        return False
    families = (
        [_assume_total_regression(score) for score in scores if score.name != ALL_PACKS],
        [_assume_total_regression(score) for score in scores if score.name == ALL_PACKS],
    )
    candidate_count = len(scores[0].changes)
    return not any(
        change.is_significant
        for family in families
        for change in _compute_changes(family, 1, candidate_count, {})
    )


def _assume_total_regression(score: PackScore) -> PackScore:
    """Return the score of the baseline and of one candidate that fails every attempt."""
    pass_counts = {
        name: [baseline, PassCount(0, baseline.total)]
        for name, (baseline, *_) in score.pass_counts.items()
    }
    return PackScore(score.name, pass_counts)


def _score_pack(
    pack: Pack, runs: Sequence[Run], pass_counts: dict[str, list[PassCount]]
) -> Iterator[PackScore]:
    """Yield the score of agreement within groups, if `pack` has any, and that of its checks."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for case in pack.cases:
        if case.group:
            groups[f"{pack.name}/{case.group}"].append(case.id)
    case_counts = {case.id: pass_counts[case.id] for case in pack.cases if case.id in pass_counts}
    if groups:
        group_counts = {
            group: [_count_agreements(run, case_ids) for run in runs]
            for group, case_ids in groups.items()
            if all(case_id in case_counts for case_id in case_ids)
        }
        yield PackScore(pack.name, group_counts)
    yield PackScore(f"{pack.name} (correct)" if groups else pack.name, case_counts, pack)


def _count_agreements(run: Run, case_ids: list[str]) -> PassCount:
    """Count the repetitions in which all of `case_ids` get the same yes or no answer."""
    repetitions = [
        {extract_yes_no(attempt.reply.answer) for attempt in attempts}
        for attempts in zip(*(run.cases[case_id] for case_id in case_ids), strict=True)
    ]
    agreement_count = sum(answers in ({True}, {False}) for answers in repetitions)
    return PassCount(agreement_count, len(repetitions))


def _add_changes(
    family: list[PackScore], candidate_count: int, limits: dict[str, float]
) -> list[PackScore]:
    """Return the scores of `family` with `changes` set."""
    changes_by_model = [
        _compute_changes(family, model_index, candidate_count, limits)
        for model_index in range(1, candidate_count + 1)
    ]
    return [
        score._replace(changes=changes)
        for score, *changes in zip(family, *changes_by_model, strict=True)
    ]


def _compute_changes(
    family: list[PackScore], model_index: int, candidate_count: int, limits: dict[str, float]
) -> list[ScoreChange]:
    """Test one candidate model on each score of `family`, adjusting for multiple testing."""
    distributions = [score.compute_distribution(model_index) for score in family]
    lower_tail_p_values = _compute_adjusted_p_values(distributions, candidate_count)
    upper_tail_p_values = _compute_adjusted_p_values(
        [distribution.reverse_tails() for distribution in distributions], candidate_count
    )
    changes = []
    for score, distribution, p_lower, p_upper in zip(
        family, distributions, lower_tail_p_values, upper_tail_p_values, strict=True
    ):
        pairs = {
            name: (counts[0], counts[model_index]) for name, counts in score.pass_counts.items()
        }
        change, lower_bound, upper_bound = estimate_rate_change(list(pairs.values()))
        pack_name = score.pack.name if score.pack else score.name
        limit = limits.get(pack_name.lower(), limits.get(_DEFAULT_LIMIT_KEY, 1))
        dropped_names = [
            name for name, (baseline, candidate) in pairs.items() if candidate.rate < baseline.rate
        ]
        changes.append(
            ScoreChange(
                change=change,
                interval=(lower_bound, upper_bound),
                p_value=distribution.p_value,
                p_adjusted=p_lower,
                is_significant=p_lower <= _ALPHA,
                is_over_limit=score.name != ALL_PACKS and -change > limit + 1e-9,
                has_risen=p_upper <= _ALPHA,
                fallen=dropped_names,
            )
        )
    return changes


def _compute_adjusted_p_values(
    distributions: list[PermutationDistribution], candidate_count: int
) -> list[float]:
    """Adjust by Westfall–Young across `distributions`, and by Bonferroni across the candidates."""
    p_values = [distribution.p_value for distribution in distributions]
    return [min(p * candidate_count, 1) for p in adjust_p_values(p_values, distributions)]
