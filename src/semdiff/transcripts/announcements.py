"""Removal of sentences that only announce a tool call, such as "I'll check the weather".

Some models narrate every call and others none. The call itself is compared separately.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from semdiff.inference.jobs import InferenceJob, gather_jobs
from semdiff.messages.turns import ToolCall, Turn
from semdiff.text.document import extract_claims
from semdiff.transcripts.turn_comparator import TurnComparator

# Matches only the assistant's next action. A consequence of the call for the user, such as
# "You won't be charged", remains a claim.
_ANNOUNCEMENT_PATTERN = re.compile(
    r"(?:\w+,? ){0,2}?(?:i['’]ll|i will|i['’]m|i am|let me|let['’]s)\b|\w+ing\b", re.IGNORECASE
)
_WORD_BOUNDARY_PATTERN = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_MAX_VALUE_LENGTH = 40
_MAX_ARGUMENT_COUNT = 6


def remove_announcements(
    steps: Sequence[Turn], comparator: TurnComparator
) -> InferenceJob[list[Turn]]:
    """Return `steps` without the announcements that the calls of the same step entail."""
    return gather_jobs(_remove_step_announcements(step, comparator) for step in steps)


def _remove_step_announcements(step: Turn, comparator: TurnComparator) -> InferenceJob[Turn]:
    claims = extract_claims(step.text, "en") if step.calls else []
    sentences = [claim.text for claim in claims if _ANNOUNCEMENT_PATTERN.match(claim.text)]
    premise = " ".join(map(_describe_call, step.calls))
    verdicts = yield from gather_jobs(
        comparator.check_coverage(sentence, premise) for sentence in sentences
    )
    if not any(verdict.ok for verdict in verdicts):
        return step
    text = step.text.replace("’", "'")  # `extract_claims` normalizes apostrophes in the same way
    for sentence, verdict in zip(sentences, verdicts, strict=True):
        if verdict.ok:
            text = text.replace(sentence, "", 1)
    return replace(step, text=text)


def _describe_call(call: ToolCall) -> str:
    """Return an English sentence that announces `call`, for use as an NLI premise."""
    arguments = parsed if isinstance(parsed := call.args, dict) else {}
    phrases = [
        f"{_format_identifier(name)} {value}"
        for name, value in arguments.items()
        if len(str(value)) <= _MAX_VALUE_LENGTH
    ]
    details = f" ({', '.join(phrases[:_MAX_ARGUMENT_COUNT])})" if phrases else ""
    return f"I will {_format_identifier(call.name)} for you now{details}."


def _format_identifier(identifier: str) -> str:
    """Convert `find_order` or `findOrder` to "find order"."""
    return _WORD_BOUNDARY_PATTERN.sub(" ", identifier).strip().lower()
