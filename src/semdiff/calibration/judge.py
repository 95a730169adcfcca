"""Grades labelled pairs with an LLM judge, to measure its agreement with the labels."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.shipped import get_data_directory
from semdiff.targets.client import TargetClient
from semdiff.targets.judge import Grade, grade_answer
from semdiff.targets.target import RequestError, Target
from semdiff.targets.tasks import map_concurrently, run_coroutine

_DEFAULT_RUBRIC = (
    "The answer means the same as the reference. It may be worded otherwise, but it adds, drops,"
    " changes and contradicts no claim."
)


def get_default_pairs_path() -> Path:
    """Return the shipped pairs that are graded if the user has none."""
    return get_data_directory() / "en-replies.jsonl"


def grade_pairs(
    pairs: Sequence[LabelledPair], target: Target, rubric: str | None
) -> list[Grade | RequestError]:
    """Return the grade that the judge `target` gives each pair, or the error of its request."""

    async def grade_concurrently() -> list[Grade | RequestError]:
        async with TargetClient(target) as judge:
            print(f"semdiff: {len(pairs)} judge calls", file=sys.stderr)
            grade_pair = partial(_grade_pair, judge, rubric or _DEFAULT_RUBRIC)
            return await map_concurrently(grade_pair, pairs, judge.concurrency, "pairs")

    return run_coroutine(grade_concurrently())


async def _grade_pair(judge: TargetClient, rubric: str, pair: LabelledPair) -> Grade | RequestError:
    conversation = [{"role": "user", "content": pair.context}] if pair.context else None
    material = {"conversation": conversation, "reference": pair.expected, "answer": pair.actual}
    try:
        return await grade_answer(judge, pair.location, rubric, material)
    except RequestError as error:
        return error
