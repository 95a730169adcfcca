"""Comparison of the message keys that the reader does not interpret."""

import re
from collections.abc import Sequence

from semdiff.decisions import TurnDifference
from semdiff.inference.jobs import InferenceJob
from semdiff.io.json import format_json
from semdiff.messages.extra_fields import BUILT_IN_RESULTS, Extra, merge_extra
from semdiff.messages.turns import Turn, interleave_results
from semdiff.transcripts.turn_comparator import TurnComparator
from semdiff.transcripts.turn_location import TurnLocation

_CALL_KEYWORD_PATTERN = re.compile("tool|call|function|action|args|arguments", re.IGNORECASE)


def compare_extra_fields(
    expected: Sequence[Turn],
    actual: Sequence[Turn],
    question: str | None,
    comparator: TurnComparator,
    *,
    only_calls: bool = False,
) -> InferenceJob[list[TurnDifference]]:
    """Compare the `extra` of redacted turns, merged so that their split into steps is irrelevant.

    With `only_calls`, only the keys that may contain tool calls in an unknown format are compared.
    """
    expected_turns = [turn for turn in interleave_results(expected) if turn.extra]
    actual_turns = [turn for turn in interleave_results(actual) if turn.extra]
    if not (expected_turns or actual_turns):
        return []
    expected_extra = merge_extra(*(turn.extra for turn in expected_turns))
    actual_extra = merge_extra(*(turn.extra for turn in actual_turns))
    if only_calls:
        expected_extra = _select_call_fields(expected_extra)
        actual_extra = _select_call_fields(actual_extra)
    differences = []
    for key in expected_extra | actual_extra:
        verdict = yield from comparator.compare_tool_data(
            _build_field_document(expected_extra, key), _build_field_document(actual_extra, key)
        )
        location = TurnLocation(
            _find_turn_with_key(expected_turns, key),
            _find_turn_with_key(actual_turns, key),
            question,
        )
        differences += [
            location.locate_difference("medium" if key == BUILT_IN_RESULTS else "high", difference)
            for difference in verdict.differences
        ]
    return differences


def _select_call_fields(extra: Extra) -> Extra:
    return {
        key: value
        for key, value in extra.items()
        if key != BUILT_IN_RESULTS and _CALL_KEYWORD_PATTERN.search(format_json({key: value}))
    }


def _build_field_document(extra: Extra, key: str) -> dict[str, Extra]:
    return {"extra": {key: extra[key]} if key in extra else {}}


def _find_turn_with_key(turns: Sequence[Turn], key: str) -> Turn | None:
    return next((turn for turn in turns if key in (turn.extra or ())), None)
