"""Replay of a transcript or a directory of transcripts."""

import sys
from functools import partial
from pathlib import Path

from semdiff.comparison.options import Options
from semdiff.errors import SemdiffError
from semdiff.escaping import escape_line
from semdiff.io.files import check_writable
from semdiff.io.json import JSONL_SUFFIXES
from semdiff.messages.transcript_file import read_transcripts, write_transcript
from semdiff.outcome import ReportItem
from semdiff.targets.client import TargetClient
from semdiff.targets.target import RequestError, Target
from semdiff.targets.tasks import map_concurrently, run_coroutine
from semdiff.transcripts.replay import Replay, ReplayOverrides
from semdiff.transcripts.turn_comparator import TurnComparator
from semdiff.verdict import Verdict


class ReplayBatch:
    """The scenarios of one replay. All files are validated before the first billable request.

    Args:
        source: A baseline transcript, or a directory of them.
        output: The new transcript, or the directory for the new transcripts.
        overrides: The settings that differ from the baselines.
        options: The redaction, and the policy that matches tool calls with recorded ones.

    Attributes:
        output_paths: The path of each new transcript, by scenario name.

    Raises:
        SemdiffError: If a baseline is invalid or has no answered user turn, or if an output path
            has an unsupported suffix or is inside `source`.
    """

    def __init__(
        self, source: Path, output: Path, overrides: ReplayOverrides, options: Options
    ) -> None:
        self._redaction = options.redaction
        self._baselines = read_transcripts(source)
        _check_outside_source(source, output)
        is_directory = source.is_dir() or output.is_dir()
        self.output_paths = {
            name: output / name if is_directory else output for name in self._baselines
        }
        comparator = TurnComparator(options)
        self._replays = [
            Replay(name, baseline.turns, overrides, comparator)
            for name, baseline in self._baselines.items()
        ]
        for replay in self._replays:
            path = self.output_paths[replay.name]
            if not replay.expected_request_count:
                raise SemdiffError(f"{replay.name} has no answered user turn to replay.")
            if path.suffix.lower() not in (".json", *JSONL_SUFFIXES):
                raise SemdiffError(f"The output path {path} must have the suffix .jsonl or .json.")
            _check_outside_source(source, path)

    def run(self, target: Target, *, overwrite: bool, resume: bool) -> list[ReportItem]:
        """Replay the scenarios concurrently, and write each transcript as soon as it is complete.

        Args:
            target: The system under test.
            overwrite: Whether to replace existing output files.
            resume: Whether to skip the scenarios whose output files exist.

        Returns:
            One item per scenario, with the status "replayed", "skipped", "regressed" (it stopped
            at a tool call) or "error" (a request failed).

        Raises:
            SemdiffError: If an output file exists and both flags are False, an output file cannot
                be written, or the user interrupts the replay.
        """
        existing_names = {name for name, path in self.output_paths.items() if path.exists()}
        if existing_names and not (overwrite or resume):
            raise SemdiffError(
                f"{self.output_paths[min(existing_names)]} exists. Use a different --out, add"
                " --overwrite, or add --resume to replay only the missing scenarios."
            )
        skipped_names = existing_names if resume else set()
        replays = [replay for replay in self._replays if replay.name not in skipped_names]
        for replay in replays:
            check_writable(self.output_paths[replay.name])
        if any(replay.inferred_tools for replay in replays):
            print(
                "semdiff: the transcript defines no tools, so their names and argument types are"
                " inferred from its calls. Pass the actual definitions with --tools.",
                file=sys.stderr,
            )
        items = []
        if replays:
            items = run_coroutine(self._run_replays(replays, target), "Add --resume to continue.")
        items_by_name = {item.id: item for item in items}
        return [
            items_by_name.get(name) or ReportItem(name, "skipped") for name in self.output_paths
        ]

    async def _run_replays(self, replays: list[Replay], target: Target) -> list[ReportItem]:
        async with TargetClient(target) as client:
            request_count = sum(replay.expected_request_count for replay in replays)
            print(f"semdiff: replaying; requests expected: {request_count}", file=sys.stderr)
            run_replay = partial(self._run_replay, client=client)
            return await map_concurrently(run_replay, replays, client.concurrency, "scenarios")

    async def _run_replay(self, replay: Replay, client: TargetClient) -> ReportItem:
        """Run `replay` and write its transcript.

        A failed request writes nothing, because a diff would report a partial file as a change.
        """
        name, path = replay.name, self.output_paths[replay.name]
        baseline_turn_count = self._baselines[name].turn_count
        try:
            turns = await replay.run(client)
        except RequestError as error:
            file_status = "The existing file is unchanged" if path.exists() else "Not written"
            details = escape_line(self._redaction.redact_text(f"{file_status}: {error}"))
            return ReportItem(name, "error", turn_counts=(baseline_turn_count, 0), details=details)
        write_transcript(path, turns)
        turn_counts = baseline_turn_count, len(turns)
        if replay.unresolved_call:
            return ReportItem(name, "regressed", Verdict((replay.unresolved_call,)), turn_counts)
        return ReportItem(name, "replayed", turn_counts=turn_counts)


def _check_outside_source(source: Path, output: Path) -> None:
    if output.resolve().is_relative_to(source.resolve()):
        raise SemdiffError(f"{output} is the baseline or is inside it. Use a different --out.")
