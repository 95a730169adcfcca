"""Size limits, set far above normal use. Larger input is rejected before it is processed."""

from itertools import chain
from typing import Any

from semdiff.errors import SemdiffError

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 200
MAX_VALUES = 1_000_000
MAX_SUITE_VALUES = 10_000_000
MAX_FILE_BYTES = 100_000_000
MAX_TURNS = 50_000
MAX_PARALLEL_CALLS = 1000
MAX_RUN_BYTES = 1_000_000_000
MAX_REPEAT = 1000
MAX_ATTEMPTS = 1_000_000


def create_depth_error(subject: str = "The data") -> SemdiffError:
    """Return the error for nesting beyond `MAX_DEPTH`. Its message starts with `subject`."""
    return SemdiffError(f"{subject} is nested more than {MAX_DEPTH} deep, which is the limit.")


def check_document_size(document: Any, subject: str) -> None:
    """Check the expanded size of `document`, without recursion.

    A few lines of YAML aliases can expand to billions of values, or form a cycle.

    Raises:
        SemdiffError: `document` exceeds `MAX_SUITE_VALUES` or `MAX_DEPTH`. The message starts
            with `subject`.
    """
    level = [document]
    value_count = 0
    for _ in range(MAX_DEPTH):
        containers = [
            value.values() if isinstance(value, dict) else value
            for value in level
            if isinstance(value, dict | list)
        ]
        value_count += sum(map(len, containers))
        if value_count > MAX_SUITE_VALUES:
            raise SemdiffError(
                f"{subject} contains over {MAX_SUITE_VALUES:,} values, which is the limit."
            )
        level = list(chain.from_iterable(containers))
        if not level:
            return
    raise create_depth_error(subject)


def check_text_length(text: str, subject: str = "A text") -> None:
    """Raise a `SemdiffError` that starts with `subject` if `text` exceeds `MAX_CHARACTERS`."""
    if len(text) > MAX_CHARACTERS:
        raise SemdiffError(
            f"{subject} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
