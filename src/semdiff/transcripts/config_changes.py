"""Detection of a changed system prompt, model or prompt hash between two conversations."""

from collections.abc import Iterator, Sequence

from semdiff.messages.turns import Turn
from semdiff.outcome import ConfigChange
from semdiff.redaction import Redaction
from semdiff.transcripts.redaction import redact_turn


def find_config_changes(
    expected: Sequence[Turn], actual: Sequence[Turn], redaction: Redaction
) -> Iterator[ConfigChange]:
    """Yield the redacted changes. `prompt_hash` is reported only if the system turns are equal."""
    expected_prompt = [turn for turn in expected if turn.role == "system"]
    actual_prompt = [turn for turn in actual if turn.role == "system"]
    is_prompt_changed = expected_prompt != actual_prompt
    if is_prompt_changed:
        expected_text, actual_text = (
            "\n\n".join(redact_turn(turn, redaction).text for turn in prompt)
            for prompt in (expected_prompt, actual_prompt)
        )
        if expected_text != actual_text:
            yield ConfigChange("system prompt", expected_text, actual_text)
    for field_name in ("model",) if is_prompt_changed else ("model", "prompt_hash"):
        expected_values = _collect_values(expected, field_name)
        actual_values = _collect_values(actual, field_name)
        if expected_values and actual_values and expected_values != actual_values:
            yield ConfigChange(
                field_name,
                redaction.redact_text(", ".join(expected_values)),
                redaction.redact_text(", ".join(actual_values)),
            )


def _collect_values(turns: Sequence[Turn], field_name: str) -> list[str]:
    return sorted({str(value) for turn in turns if (value := getattr(turn, field_name))})
