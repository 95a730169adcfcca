"""Runs the pending attempts of suites concurrently, and logs each as it finishes."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import replace
from pathlib import Path

from semdiff.comparison.options import Options
from semdiff.errors import SemdiffError
from semdiff.limits import check_text_length
from semdiff.messages.run_file import Attempt, Run
from semdiff.messages.turns import Turn
from semdiff.suites.cases import Case
from semdiff.suites.checker import Checker
from semdiff.suites.run_log import RunLog, lock_run_file
from semdiff.suites.suite import Suite
from semdiff.suites.targets import get_display_name
from semdiff.targets.client import TargetClient
from semdiff.targets.secrets import SecretMasker
from semdiff.targets.tasks import map_concurrently, run_coroutine

# After this many, the target is presumed down. Retrying every remaining attempt could take hours.
_MAX_CONSECUTIVE_ERRORS = 25


def run_suites(
    suites: Mapping[Path, Suite],
    options: Options,
    interrupt_hint: str,
    *,
    overwrite: bool,
    resume: bool,
) -> list[Run]:
    """Run the suites one after another, and write each run to its file.

    Args:
        suites: The suites by output path. They must all have the same checks.
        options: The redaction, and the options for `expected` checks.
        interrupt_hint: The remedy to show if the user presses Ctrl-C.
        overwrite: Whether to replace existing run files.
        resume: Whether to run only the missing and errored attempts of existing run files.

    Returns:
        The runs, in the order of `suites`. A request error is stored in its attempt, not raised.

    Raises:
        SemdiffError: An output path, a target or a check is invalid, or the run is interrupted.
    """
    with ExitStack() as stack:
        logs = []
        for path, suite in suites.items():
            stack.enter_context(lock_run_file(path))
            logs.append(RunLog(path, suite, options.redaction, overwrite=overwrite, resume=resume))
        timeout_seconds = max(suite.target.timeout for suite in suites.values())
        checker = Checker(logs[0].suite.cases, options, timeout_seconds)
        runners = [_SuiteRunner(log, checker) for log in logs]
        target_call_count = sum(runner.target_call_count for runner in runners)
        judge_call_count = sum(runner.judge_call_count for runner in runners)
        print(
            f"semdiff: {target_call_count} target calls and {judge_call_count} judge calls",
            file=sys.stderr,
        )
        return run_coroutine(_run_sequentially(runners), interrupt_hint)


class _SuiteRunner:
    def __init__(self, log: RunLog, checker: Checker) -> None:
        suite = log.suite
        self.suite, self._checker, self._log = suite, checker, log
        self._target_name = get_display_name(suite.target)
        self._secret_masker = SecretMasker(suite.target)
        pending = [
            (case, number)
            for number in range(1, suite.repeat + 1)
            for case in suite.cases
            if log.is_pending(case.id, number)
        ]
        # New attempts run before the retries of errored ones.
        self._pending = sorted(pending, key=lambda entry: log.has_attempt(entry[0].id, entry[1]))
        self.target_call_count = sum(
            not log.get_reusable_reply(case.id, number) for case, number in pending
        )
        self.judge_call_count = sum(len(case.get_check_values("judge")) for case, _ in pending)
        self._target_client: TargetClient | None = None
        self._judge_client: TargetClient | None = None
        self._consecutive_error_count = 0

    def create_clients(self) -> None:
        """Create the clients that the pending attempts need, unless they exist."""
        if self.suite.judge and self.judge_call_count:
            self._judge_client = self._judge_client or TargetClient(self.suite.judge)
        if self.target_call_count:
            self._target_client = self._target_client or TargetClient(self.suite.target)

    async def run_pending_attempts(self) -> Run:
        self.create_clients()
        async with AsyncExitStack() as stack:
            clients = [
                await stack.enter_async_context(client)
                for client in (self._target_client, self._judge_client)
                if client
            ]
            self._log.start_run()
            # An attempt holds its slot until it is written, so a killed run loses at most
            # `concurrency` attempts.
            concurrency = clients[0].concurrency if clients else 1
            await map_concurrently(self._run_attempt, self._pending, concurrency, "attempts")
        # Free an in-process model before the next suite loads its own.
        self._target_client = self._judge_client = None
        return self._log.finish_run()

    async def _run_attempt(self, entry: tuple[Case, int]) -> None:
        if self._consecutive_error_count >= _MAX_CONSECUTIVE_ERRORS:
            return
        case, number = entry
        attempt = Attempt(
            case.id,
            Turn("assistant", ""),
            has_output=False,
            number=number,
            case_hash=case.hash,
            question=case.question,
            policy=None if case.checks else case.policy,
        )
        mask_error = self._secret_masker.mask_error
        try:
            stored_reply = self._log.get_reusable_reply(case.id, number)
            attempt.reply = stored_reply or await self._request_reply(case, number)
            attempt.has_output = True
            # If the task is cancelled during the checks, the reply is logged with this error.
            attempt.error = "the run was stopped before the checks ended"
            failures = await self._checker.collect_failures(case, attempt.reply, self._judge_client)
            attempt.failures = [
                failure | {"reason": mask_error(failure["reason"])} for failure in failures
            ]
            attempt.error = None
            attempt.is_checked = bool(case.checks)
            attempt.passed = not failures if failures or case.checks else None
        except SemdiffError as error:
            attempt.error = mask_error(str(error))
        finally:
            if attempt.has_output or attempt.error:
                self._log.add_attempt(attempt)
        self._consecutive_error_count = self._consecutive_error_count + 1 if attempt.error else 0

    async def _request_reply(self, case: Case, attempt_number: int) -> Turn:
        assert self._target_client
        request = self.suite.build_request(case, attempt_number)
        reply = await self._target_client.request_reply(request)
        check_text_length(reply.text, "the output")
        return replace(reply, model=reply.model or self._target_name, raw_message=None)


async def _run_sequentially(runners: Sequence[_SuiteRunner]) -> list[Run]:
    # Validate all targets first, so that an invalid one wastes no requests to those before it.
    # An hf target is skipped, because creating its client loads the model.
    for runner in runners:
        if runner.suite.target.kind != "hf":
            runner.create_clients()
    return [await runner.run_pending_attempts() for runner in runners]
