"""The closed class of words that state an order of steps, for languages other than English."""

import re
from functools import cache
from typing import NamedTuple


class SequencePatterns(NamedTuple):
    first: re.Pattern[str]
    later: re.Pattern[str]
    inverting: re.Pattern[str]
    """Words such as "before" and "after", with which text order may differ from event order."""


_WORDS_BY_LANGUAGE = {
    "de": (
        "zuerst|zunächst|als erstes",
        "dann|danach|anschließend|zuletzt|zum schluss|abschließend",
        "bevor|nachdem|vorher|zuvor|davor|wenn|falls",
    ),
    "es": (
        "primero|en primer lugar",
        "luego|después|a continuación|por último|finalmente",
        "antes|(?:después|luego) de|tras|una vez",
    ),
    "fr": (
        "d'abord|en premier",
        "puis|ensuite|enfin|pour finir",
        "avant|après|auparavant|une fois",
    ),
    "it": ("innanzitutto|per prima cosa", "poi|infine|successivamente", "prima d\\w+|dopo"),
    "nl": ("eerst", "daarna|vervolgens|ten slotte|tot slot", "voordat|nadat|vooraf"),
    "pt": (
        "primeiro|em primeiro lugar",
        "depois|em seguida|por fim|por último|finalmente",
        "antes|depois d[eoa]s?|após",
    ),
    "ru": ("сначала", "затем|потом|наконец", "перед|прежде|после"),
    "ja": ("まず|最初に", "次に|その後|それから|最後に|続いて", "前に"),
    "ko": ("먼저|우선", "그다음|그런 다음|마지막으로", "전에"),
    "zh": ("首先|先(?!生)", "然后|接着|随后|最后|(?<!不)再(?!次)", "之前|以前|前[，,]"),
}
_UNSPACED_LANGUAGES = ("ja", "ko", "zh")


@cache
def compile_sequence_patterns(language: str) -> SequencePatterns:
    """Return the patterns for `language`. They never match if it is not supported."""
    boundary = "" if language in _UNSPACED_LANGUAGES else r"\b"
    return SequencePatterns(
        *(
            re.compile(f"{boundary}(?:{words}){boundary}", re.IGNORECASE)
            for words in _WORDS_BY_LANGUAGE.get(language, ["(?!)"] * 3)
        )
    )
