"""`recorded/PATH`: returns the replies that are stored in a run file or in transcripts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from semdiff.messages.run_file import is_run_file, read_run
from semdiff.messages.transcript_file import read_transcripts
from semdiff.messages.turns import Turn, normalize_user_text
from semdiff.settings import REDACTION_PLACEHOLDER
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import RequestError, Target, TargetRequest


def create_recorded_client(target: Target) -> ProviderClient:
    if is_run_file(Path(target.name)):
        return RecordedRunClient(target)
    return RecordedTranscriptClient(target)


class RecordedRunClient(ProviderClient):
    """Looks up a reply by case ID, or else by input, and then by attempt number.

    An attempt is never reused for another number, since copies would count as independent samples.
    """

    def __init__(self, target: Target) -> None:
        self._name = target.name
        self._attempts_by_id = read_run(Path(target.name)).cases
        self._attempts_by_input = {
            attempts[0].question: attempts for attempts in self._attempts_by_id.values()
        }

    async def send_request(self, request: TargetRequest) -> Turn:
        user_text = request.last_user_text
        attempts = self._attempts_by_id.get(request.scenario)
        attempts = attempts or self._attempts_by_input.get(user_text, [])
        number = request.attempt or 1
        if len(attempts) < number or not (attempt := attempts[number - 1]).has_output:
            raise RequestError(f"{self._name} has no output for attempt {number} of this case")
        is_redacted = REDACTION_PLACEHOLDER in str(attempt.question)
        if attempt.question not in (None, user_text) and not is_redacted:
            raise RequestError(f"{self._name} answers another input under this ID")
        return attempt.reply


class RecordedTranscriptClient(ProviderClient):
    """Looks up a reply by conversation history, and prefers the request's own scenario."""

    def __init__(self, target: Target) -> None:
        self._name = target.name
        self._replies_by_history: defaultdict[int, dict[str, Turn]] = defaultdict(dict)
        for scenario, conversation in read_transcripts(Path(target.name)).items():
            turns = _merge_consecutive_replies(conversation.turns)
            for history_hash, turn in zip(_iterate_history_hashes(turns), turns, strict=False):
                if turn.role == "assistant":
                    self._replies_by_history[history_hash][scenario] = turn

    async def send_request(self, request: TargetRequest) -> Turn:
        *_, history_hash = _iterate_history_hashes(request.turns)
        replies = self._replies_by_history.get(history_hash, {})
        reply = replies.get(request.scenario) or next(iter(replies.values()), None)
        if reply is None:
            raise RequestError(f"{self._name} has no answer at this point of the conversation")
        return replace(reply, calls=tuple(replace(call, result=None) for call in reply.calls))


def _iterate_history_hashes(turns: Sequence[Turn]) -> Iterator[int]:
    """Yield a hash of the history before each turn, and one after the last.

    It covers the text of every user turn, and the number of assistant turns since the last of them.
    """
    user_text_hash = 0
    assistant_turn_count = 0
    for turn in turns:
        yield hash((user_text_hash, assistant_turn_count))
        if turn.role == "user":
            user_text_hash = hash((user_text_hash, normalize_user_text(turn)))
            assistant_turn_count = 0
        elif turn.role == "assistant":
            assistant_turn_count += 1
    yield hash((user_text_hash, assistant_turn_count))


def _merge_consecutive_replies(turns: Sequence[Turn]) -> list[Turn]:
    """Merge each assistant turn without tool calls into the assistant turn that follows it.

    Such a turn ends the exchange, so the following one would never be requested.
    """
    merged: list[Turn] = []
    for turn in turns:
        previous = merged[-1] if merged else None
        if (
            previous
            and previous.role == turn.role == "assistant"
            and not (previous.calls or previous.is_prefilled)
        ):
            merged[-1] = replace(turn, text="\n\n".join(filter(None, (previous.text, turn.text))))
        else:
            merged.append(turn)
    return merged
