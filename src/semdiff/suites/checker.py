"""Applies the checks of a case to a reply.

Exact checks and the user's functions receive the reply unredacted, because `redact` would
otherwise hide a leak from `forbidden`. The cascade and the judge receive it redacted. No check
reads its leading reasoning.
"""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from semdiff.cascade.plan import create_verdict_job
from semdiff.comparison.answers import extract_answers
from semdiff.comparison.options import Options, prepare_context
from semdiff.comparison.policy import PolicyRule, check_rules_used, parse_policy
from semdiff.comparison.tree import TreeComparator
from semdiff.decisions import ABSENT
from semdiff.errors import SemdiffError
from semdiff.inference.scheduler import run_jobs
from semdiff.io.json import format_json
from semdiff.messages.run_file import TRUNCATION_FAILURE
from semdiff.messages.turns import Turn
from semdiff.suites.cases import Case, Check
from semdiff.suites.exact_checks import EXACT_CHECKS
from semdiff.suites.targets import resolve_function_name
from semdiff.targets.chat_messages import build_chat_messages
from semdiff.targets.client import TargetClient
from semdiff.targets.judge import grade_answer
from semdiff.targets.thread_pool import DaemonThreadPool
from semdiff.targets.user_function import UserFunction
from semdiff.transcripts.answers import select_context
from semdiff.transcripts.redaction import redact_turn

_Failure = dict[str, Any]
"""One entry of `Attempt.failures`."""


class Checker:
    """Applies the checks of `cases`.

    The constructor imports the `python` checks and validates the policies, so that an invalid
    check is reported before the first paid request. Each `python` check has `timeout_seconds`.
    """

    def __init__(self, cases: list[Case], options: Options, timeout_seconds: float) -> None:
        self._options, self._timeout_seconds = options, timeout_seconds
        self._cascade_pool, self._function_pool = DaemonThreadPool(1), DaemonThreadPool(1)
        self._function_lock = asyncio.Lock()
        self._functions = self._function_pool.submit(lambda: _load_functions(cases)).result()
        self._validate_policies(cases)

    async def collect_failures(
        self, case: Case, reply: Turn, judge: TargetClient | None
    ) -> list[_Failure]:
        """Apply all checks of `case` to `reply`.

        Raises:
            SemdiffError: A check produced no verdict.
        """
        failures: list[_Failure] = []
        if reply.finish_reason == "length" and not case.get_check_values("may_be_cut_off"):
            failures.append(TRUNCATION_FAILURE)
        # The judge runs last, so that an error in another check does not waste its request.
        checks = sorted(enumerate(case.checks, 1), key=lambda entry: entry[1].name == "judge")
        for number, check in checks:
            for failure in await self._apply_check(check, case, reply, judge):
                failures.append({"check": check.name, "number": number} | failure)
        return failures

    async def _apply_check(
        self, check: Check, case: Case, reply: Turn, judge: TargetClient | None
    ) -> list[_Failure]:
        if check.name == "expected":
            return await self._cascade_pool.run(
                lambda: self._check_expected(check.value, case, reply)
            )
        if check.name == "judge" and judge:
            reason = await self._check_rubric(judge, check.value, case, reply)
        elif check.name == "python":
            reason = await self._check_function(check.value, case, reply)
        else:
            reason = EXACT_CHECKS[check.name](check.value, reply.without_reasoning())
        return [{"reason": self._options.redaction.redact_value(reason)}] if reason else []

    def _check_expected(self, expected: Any, case: Case, reply: Turn) -> list[_Failure]:
        plan = self._create_comparator(case, expected, reply.text).create_plan()
        [verdict] = run_jobs([create_verdict_job(plan)], self._options.runtime)
        return [
            {
                key: value
                for key, value in difference.to_dict().items()
                if key != "texts" and value is not ABSENT
            }
            for difference in verdict.differences
        ]

    def _create_comparator(self, case: Case, expected: Any, actual: str | None) -> TreeComparator:
        """Return a comparator of `expected` with `actual`, or with itself if `actual` is None."""
        options = replace(self._options, rules=parse_policy(case.policy) or self._options.rules)
        expected = expected if isinstance(expected, str | dict | list) else format_json(expected)
        if isinstance(expected, str) and actual:
            answers = extract_answers(expected, actual)
            if not answers.expected.lstrip().startswith(("{", "[")):
                context = select_context(case.question, answers.expected, answers.actual)
                options = replace(options, context=prepare_context(context, options.redaction))
        return TreeComparator(expected, expected if actual is None else actual, options)

    async def _check_rubric(
        self, judge: TargetClient, rubric: str, case: Case, reply: Turn
    ) -> str | None:
        redaction = self._options.redaction
        turns = [redact_turn(turn, redaction) for turn in case.turns]
        reply = redact_turn(reply, redaction)
        judge_input = {
            # The system prompt is under test, so it must not influence the judge.
            "conversation": build_chat_messages(
                [
                    replace(turn, text=turn.answer, parts=None)
                    for turn in turns
                    if turn.role != "system"
                ]
            ),
            "reference": redaction.redact_value(_get_expected(case)),
            "answer": reply.text,
            "tool_calls": _serialize_calls(reply) or None,
        }
        grade = await grade_answer(judge, case.id, rubric, judge_input)
        return None if grade.passed else f"the judge fails it: {grade.reason}".removesuffix(": ")

    async def _check_function(self, name: str, case: Case, reply: Turn) -> str | None:
        function = self._functions[name]
        call = partial(
            function,
            reply.answer,
            input=build_chat_messages(case.turns) if case.input is None else case.input,
            expected=_get_expected(case),
            tool_calls=_serialize_calls(reply),
        )
        try:
            async with asyncio.timeout(None) as deadline:
                with function.convert_errors():
                    result = await self._call_function(call, deadline)
                    passed, reason = result if isinstance(result, tuple) else (result, "")
                    is_verdict = passed in (True, False)
        except TimeoutError:
            raise SemdiffError(f"{name} timed out after {self._timeout_seconds:g} s") from None
        if not is_verdict:  # None is ambiguous: a missing `return`, or a failed regex match.
            raise SemdiffError(f"{name} returned {type(passed).__name__}, not True or False")
        return None if passed else f"{name} fails it: {reason}".removesuffix(": ")

    async def _call_function(self, call: Callable[[], Any], deadline: asyncio.Timeout) -> Any:
        """Return the result of `call`, or `(False, message)` if it raises `AssertionError`."""
        try:
            async with self._function_lock:  # The timeout starts once the lock is acquired.
                deadline.reschedule(asyncio.get_running_loop().time() + self._timeout_seconds)
                result = await self._function_pool.run(call, may_hang=True)
            return await result if inspect.isawaitable(result) else result
        except AssertionError as error:
            return False, str(error)

    def _validate_policies(self, cases: list[Case]) -> None:
        """Reject a policy path that matches no `expected` value, since it is probably a typo.

        A policy that any case without checks uses is exempt: it applies when runs are compared.
        """
        cases_by_rules: defaultdict[tuple[PolicyRule, ...], list[Case]] = defaultdict(list)
        for case in cases:
            if case.policy and (case.get_check_values("expected") or not case.checks):
                cases_by_rules[parse_policy(case.policy)].append(case)
        for rules, policy_cases in cases_by_rules.items():
            if not all(case.checks for case in policy_cases):
                continue
            try:
                used_rules = {
                    rule
                    for case in policy_cases
                    for rule in self._create_comparator(case, _get_expected(case), None).used_rules
                }
                check_rules_used(rules, used_rules)
            except SemdiffError as error:
                raise SemdiffError(f"In the case {policy_cases[0].id}: {error}") from error


def _load_functions(cases: list[Case]) -> dict[str, UserFunction]:
    directories = {
        name: case.directory for case in cases for name in case.get_check_values("python")
    }
    return {
        name: UserFunction(resolve_function_name(name, directory))
        for name, directory in directories.items()
    }


def _get_expected(case: Case) -> Any:
    return next(iter(case.get_check_values("expected")), None)


def _serialize_calls(reply: Turn) -> list[dict[str, Any]]:
    return [{"name": call.name, "args": call.args} for call in reply.calls]
