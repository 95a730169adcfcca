"""Collects evidence on cases without checks, by comparing their outputs pairwise by meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, permutations
from typing import NamedTuple

from semdiff.comparison.options import Options
from semdiff.comparison.policy import TEXT_MODES, PolicyRule, check_rules_used, parse_policy
from semdiff.decisions import Difference
from semdiff.errors import SemdiffError
from semdiff.inference.executors import run_jobs_on_executor
from semdiff.inference.jobs import InferenceJob
from semdiff.messages.run_file import Attempt
from semdiff.messages.turns import Turn
from semdiff.suites.evidence import CaseResult, Evidence
from semdiff.suites.statistics import MatchMatrix, PassCount, compute_match_distribution
from semdiff.transcripts.answers import select_context
from semdiff.transcripts.conversations import compare_exchanges
from semdiff.transcripts.exchanges import Exchange
from semdiff.transcripts.redaction import redact_turn
from semdiff.transcripts.turn_comparator import TurnComparator, parse_json_or_text
from semdiff.transcripts.turn_location import TurnLocation

MAX_PAIRS = 500_000

_Pair = tuple[int, int]
"""The indices of the expected and the actual output among a case's distinct outputs."""


class _Mismatch(NamedTuple):
    """The result of comparing a pair of outputs that do not match, or cannot be compared."""

    differences: tuple[Difference, ...] = ()
    """Stored only for a (baseline, candidate) pair, since no other pair is reported."""
    error: str | None = None


def match_outputs(
    cases: Sequence[CaseResult], options: Options, *, use_stored_policies: bool
) -> dict[str, CaseResult]:
    """Return each of `cases` by its ID, with semantic evidence or with the status `error`.

    Raises:
        SemdiffError: A policy path matches no output, or there are more than `MAX_PAIRS` pairs.
    """
    comparators: dict[tuple[PolicyRule, ...], TurnComparator] = {}
    matchers = []
    for case in cases:
        rules = options.rules
        if use_stored_policies:
            rules = parse_policy(case.candidate[0].policy or case.baseline[0].policy) or rules
        if rules not in comparators:
            comparators[rules] = TurnComparator(replace(options, rules=rules, fail_fast=True))
        matchers.append(_CaseMatcher(case, comparators[rules]))
    for comparator in comparators.values():
        _check_policy_paths(comparator, matchers)
    if (pair_count := sum(matcher.max_pair_count for matcher in matchers)) > MAX_PAIRS:
        raise SemdiffError(
            f"These runs have {pair_count:,} pairs of outputs to compare, and the limit is"
            f" {MAX_PAIRS:,}. Add checks to the cases, or lower --repeat."
        )
    pair_jobs = [matcher.compare_pair(pair) for matcher in matchers for pair in matcher.pairs]
    pair_results = iter(run_jobs_on_executor(pair_jobs, options.runtime, options.executor))
    case_jobs = []
    for matcher in matchers:
        mismatches = {pair: mismatch for pair in matcher.pairs if (mismatch := next(pair_results))}
        case_jobs.append(matcher.build_result(mismatches))
    results = run_jobs_on_executor(case_jobs, options.runtime, options.executor)
    return {result.id: result for result in results}


class _CaseMatcher:
    """Compares the distinct outputs of one case."""

    def __init__(self, case: CaseResult, comparator: TurnComparator) -> None:
        self._case, self.comparator = case, comparator
        attempts = (*case.baseline, *case.candidate)
        replies = {_get_output_key(attempt): attempt.reply for attempt in attempts}
        keys = sorted(replies)  # The order must not depend on which run an output came from.
        self.outputs = [redact_turn(replies[key], comparator.redaction) for key in keys]
        self.max_pair_count = len(keys) * (len(keys) - 1)
        baseline_counts = Counter(map(_get_output_key, case.baseline))
        candidate_counts = Counter(map(_get_output_key, case.candidate))
        self._baseline_counts = [baseline_counts[key] for key in keys]
        self._candidate_counts = [candidate_counts[key] for key in keys]
        question = case.question and comparator.redaction.redact_text(case.question)
        self._user_turn = Turn("user", question) if question else None
        self._has_single_attempts = len(case.baseline) == len(case.candidate) == 1

    @cached_property
    def pairs(self) -> list[_Pair]:
        """The pairs to compare. With one attempt per run, the reverse pair is skipped."""
        pairs = permutations(range(len(self.outputs)), 2)
        return list(filter(self._is_cross_run, pairs) if self._has_single_attempts else pairs)

    def compare_pair(self, pair: _Pair) -> InferenceJob[_Mismatch | None]:
        """Compare two outputs, and return None if they match."""
        expected, actual = (Exchange(self._user_turn, [self.outputs[index]]) for index in pair)
        try:
            differences = yield from compare_exchanges(expected, actual, self.comparator)
        except SemdiffError as error:
            return _Mismatch(error=str(error))
        failures = tuple(difference for difference in differences if difference.severity == "high")
        if not failures:
            return None
        return _Mismatch(failures if self._is_cross_run(pair) else ())

    def build_result(self, mismatches: dict[_Pair, _Mismatch]) -> InferenceJob[CaseResult]:
        """Return the case with its evidence, and the differences of its most divergent pair."""
        if errors := [error for _, error in mismatches.values() if error is not None]:
            return self._case.with_error(errors[-1])
        if self._has_single_attempts and mismatches:  # The skipped reverse pair must not pass.
            mismatches = dict.fromkeys([(0, 1), (1, 0)], _Mismatch()) | mismatches
        indices = range(len(self.outputs))
        matches = tuple(tuple((i, j) not in mismatches for j in indices) for i in indices)
        evidence = self._build_evidence(matches)
        cross_run_pairs = list(filter(self._is_cross_run, mismatches))
        if not cross_run_pairs:
            return self._case._replace(evidence=evidence)
        # Report the actual output that matches the fewest baseline attempts, against the expected
        # output that matches the most.
        support = [
            sum(compress(self._baseline_counts, column)) for column in zip(*matches, strict=True)
        ]
        worst_pair = min(
            cross_run_pairs, key=lambda pair: (support[pair[1]], -support[pair[0]], pair)
        )
        result = self._case._replace(
            evidence=evidence, differences=mismatches[worst_pair].differences
        )
        if not evidence.has_rate_drop:
            return result
        return (yield from self._prioritize_contradictions(result, worst_pair))

    def _build_evidence(self, matches: MatchMatrix) -> Evidence:
        baseline_counts, candidate_counts = self._baseline_counts, self._candidate_counts
        baseline_size, candidate_size = len(self._case.baseline), len(self._case.candidate)
        if baseline_size > 1:  # Exclude the pair of each attempt with itself.
            match_count = _count_matches(matches, baseline_counts, baseline_counts) - baseline_size
            within_baseline = PassCount(match_count, baseline_size * (baseline_size - 1))
        else:
            within_baseline = PassCount(1, 1)
        across_runs = PassCount(
            _count_matches(matches, baseline_counts, candidate_counts),
            baseline_size * candidate_size,
        )
        distribution = compute_match_distribution(
            *_merge_equivalent_outputs(matches, baseline_counts, candidate_counts)
        )
        sizes = baseline_size, candidate_size
        return Evidence(within_baseline, across_runs, distribution, sizes, is_semantic=True)

    def _prioritize_contradictions(self, case: CaseResult, pair: _Pair) -> InferenceJob[CaseResult]:
        """Return `case` with its `consistency`, and with contradictions first in `differences`.

        Under `equivalent`, the first difference between two long answers is rarely the most severe.
        """
        expected, actual = (self.outputs[index] for index in pair)
        prose_differences = [
            difference
            for difference in case.differences
            if difference.mode in TEXT_MODES and difference.path == "$"
        ]
        is_text = isinstance(parse_json_or_text(expected.answer, allow_fence=True), str)
        if not (prose_differences and is_text and self.comparator.has_nli):
            return case
        if prose_differences[0].mode == "consistent":
            contradictions = prose_differences
        else:
            question = self._user_turn.text if self._user_turn else None
            context = select_context(question, expected.answer, actual.answer)
            verdict = yield from self.comparator.find_contradictions(
                expected.answer, actual.answer, context
            )
            contradictions = [
                TurnLocation(expected, actual, question).locate_difference("high", difference)
                for difference in verdict.differences
            ]
        expected_claims = [contradiction.expected for contradiction in contradictions]
        actual_claims = [contradiction.actual for contradiction in contradictions]
        duplicates = [
            difference
            for difference in prose_differences
            if difference.expected in expected_claims or difference.actual in actual_claims
        ]
        remaining = [difference for difference in case.differences if difference not in duplicates]
        consistency = min((contradiction.score or 0 for contradiction in contradictions), default=1)
        return case._replace(differences=(*contradictions, *remaining), consistency=consistency)

    def _is_cross_run(self, pair: _Pair) -> bool:
        """Return whether the baseline has the expected output and the candidate the actual one."""
        return bool(self._baseline_counts[pair[0]] and self._candidate_counts[pair[1]])


def _get_output_key(attempt: Attempt) -> tuple[str, tuple[tuple[str, str], ...], bool, str]:
    """Return a key that omits the reasoning, unless the output has nothing else."""
    reply, answer = attempt.reply, attempt.reply.answer
    calls = tuple((call.name, call.arguments) for call in reply.calls)
    return answer, calls, reply.finish_reason == "length", "" if answer or calls else reply.text


def _count_matches(matches: MatchMatrix, row_counts: list[int], column_counts: list[int]) -> int:
    return sum(
        row_count * column_count
        for row_count, row in zip(row_counts, matches, strict=True)
        for column_count, is_match in zip(column_counts, row, strict=True)
        if is_match
    )


def _merge_equivalent_outputs(
    matches: MatchMatrix, baseline_counts: list[int], candidate_counts: list[int]
) -> tuple[MatchMatrix, list[int], list[int]]:
    """Merge the outputs that have equal rows and columns, so that fewer cases need sampling."""
    indices_by_signature: dict[object, list[int]] = {}
    for index, signature in enumerate(zip(matches, zip(*matches, strict=True), strict=True)):
        indices_by_signature.setdefault(signature, []).append(index)
    groups = list(indices_by_signature.values())
    return (
        tuple(tuple(matches[row[0]][column[0]] for column in groups) for row in groups),
        [sum(baseline_counts[index] for index in group) for group in groups],
        [sum(candidate_counts[index] for index in group) for group in groups],
    )


def _check_policy_paths(comparator: TurnComparator, matchers: list[_CaseMatcher]) -> None:
    """Raise `SemdiffError` if a rule of `comparator` matches none of the outputs it compares."""
    unused_rules = {rule for rule in comparator.rules if rule.mode != "free"}
    rules_by_document = comparator.iterate_used_rules(
        output
        for matcher in matchers
        if matcher.comparator is comparator
        for output in matcher.outputs
    )
    while unused_rules and (used_rules := next(rules_by_document, None)) is not None:
        unused_rules -= used_rules
    check_rules_used(tuple(unused_rules), set())
