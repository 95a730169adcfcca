"""Tells whether the meaning of an LLM's output changed. Only the names listed here are public.

PYTEST_DONT_REWRITE
"""

from semdiff.api import (
    Means,
    assert_semantically_equal,
    assert_transcripts_equal,
    compare,
    compare_many,
)
from semdiff.cascade.layer import Layer
from semdiff.cascade.pair import TextPair
from semdiff.decisions import ABSENT, Decision, Difference, IgnoredSpan
from semdiff.errors import SemdiffError
from semdiff.transcripts.recorder import Recorder, record
from semdiff.verdict import SemanticMismatch, Verdict

__all__ = [
    "ABSENT",
    "Decision",
    "Difference",
    "IgnoredSpan",
    "Layer",
    "Means",
    "Recorder",
    "SemanticMismatch",
    "SemdiffError",
    "TextPair",
    "Verdict",
    "assert_semantically_equal",
    "assert_transcripts_equal",
    "compare",
    "compare_many",
    "record",
]
