"""Detects the language of a text. Short texts, names and mixed texts give no certain result."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

ENGLISH = "en"
UNDETERMINED = "und"
"""Not in the Latin script, so not English, but too short to identify."""

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|(?<!\S)[!-~]*[\d_/\\=@{}][!-~]*", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
# A capitalized word inside a sentence, with the particles of an English title before it.
_NAME = re.compile(r"(?<=[^\s.!?]) +(?:(?:of|the|and) ){0,2}[A-ZÀ-Þ][^\W\d_]*")
_SENTENCE_BOUNDARY = re.compile(r"[.!?]\s|[\n。！？]")
_CLAUSE = re.compile(r"(?<![^\W\d_])(?:[^\W\d_]+[ '’]+){3}[^\W\d_]")

# Function words that are rare in other languages. They identify most English texts, which saves
# the half second that the detector takes to load.
_FUNCTION_WORDS = (
    "about after and any be because before can cannot could did does each from him his how if into"
    " it its must not only our she should than that the their them then there these they this those"
    " until were what when where which while who with would you your"
)
_ENGLISH_FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_MAX_WORDS_PER_FUNCTION_WORD = 14

# Without prior weights, the detector assigns short texts to rare languages. zxx is "no language".
_COMMON_LANGUAGES = "ar de es fa fr he hi id it ja ko nl pl pt ru sv tr uk vi zh"
_PRIOR_WEIGHTS = dict.fromkeys(_COMMON_LANGUAGES.split(), 10) | {ENGLISH: 100, "zxx": 0}
_CANDIDATE_RATIO = 10
_MIN_ASCII_WORDS, _MIN_CERTAIN_WORDS = 2, 5
_MIN_MIXED_SHARE = 0.2
_SAMPLE_COUNT, _SAMPLE_LENGTH = 10, 200


def detect_language(*texts: str, context: str | None = None) -> str:
    """Return the ISO 639 code of the most likely language of `texts`.

    Names and very short texts get the language of `context`, or else English.
    """
    prose = "\n".join(map(_extract_prose, texts))
    if _has_common_words(prose, _MIN_ASCII_WORDS if prose.isascii() else 1):
        if _is_mostly_english(prose):
            return ENGLISH
        candidates = _rank_languages(prose)
        # A wrong guess costs a download, so a few ASCII words that may be English are English.
        is_short = prose.isascii() and not _has_common_words(prose, _MIN_CERTAIN_WORDS)
        return ENGLISH if is_short and ENGLISH in candidates else candidates[0]
    if _is_mostly_non_latin(prose):
        return UNDETERMINED
    return detect_language(context) if context else ENGLISH


def detect_candidate_languages(text: str) -> tuple[str, ...]:
    """Return every language that `text` may be in, the most likely first.

    The result is empty if `text` is too short or is only a list of terms, so that no language can
    be ruled out.
    """
    prose = _extract_prose(text)
    return _find_candidates(prose) if _has_common_words(prose, _MIN_CERTAIN_WORDS) else ()


def detect_language_change(expected: str, actual: str) -> tuple[str, str] | None:
    """Return the languages of `expected` and `actual`, or None unless they certainly differ."""
    samples = _extract_prose(expected), _extract_prose(actual)
    is_long_enough = all(_has_common_words(prose, _MIN_CERTAIN_WORDS) for prose in samples)
    if not is_long_enough or all(map(_is_mostly_english, samples)):
        return None
    expected_codes, actual_codes = map(_find_candidates, samples)
    if expected_codes and actual_codes and set(expected_codes).isdisjoint(actual_codes):
        return expected_codes[0], actual_codes[0]
    return None


def get_language_name(code: str) -> str:
    """Return the English name of the language `code`, or `code` itself if it is unknown."""
    from babel import Locale

    return str(Locale(ENGLISH).languages.get(code, code))


def _extract_prose(text: str) -> str:
    """Remove code and identifiers, and sample a long text evenly.

    The detector's probabilities flatten with length, until the prior weights would decide.
    """
    prose = _NOT_PROSE.sub(" ", text)
    starts = range(0, len(prose), max(_SAMPLE_LENGTH, len(prose) // _SAMPLE_COUNT))
    return "".join(prose[start : start + _SAMPLE_LENGTH] for start in starts)


def _find_candidates(prose: str) -> tuple[str, ...]:
    """Return the possible languages of `prose`, which has `_MIN_CERTAIN_WORDS` common words."""
    if not (_CLAUSE.search(prose) or _is_mostly_non_latin(prose)):
        return ()
    shares = _compute_shares(prose, _detect_sentence_language)
    secondary_languages = [
        code for code, share in shares.items() if code and share >= _MIN_MIXED_SHARE
    ]
    return tuple(dict.fromkeys([*_rank_languages(prose), *secondary_languages]))


@lru_cache(maxsize=8)  # a text of one sentence is ranked both as a text and as a sentence
def _rank_languages(prose: str) -> tuple[str, ...]:
    """Return the languages within `_CANDIDATE_RATIO` of the most probable one, in order."""
    ranking = _load_detector().rank(_NAME.sub("", prose))
    scores = Counter({code: value * _PRIOR_WEIGHTS.get(code, 1) for code, value in ranking})
    minimum = max(scores.values()) / _CANDIDATE_RATIO
    return tuple(code for code, score in scores.most_common() if score >= minimum)


@cache
def _load_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _detect_sentence_language(sentence: str) -> str | None:
    if _is_english_sentence(sentence):
        return ENGLISH
    return _rank_languages(sentence)[0] if _has_common_words(sentence, _MIN_CERTAIN_WORDS) else None


def _is_mostly_english(prose: str) -> bool:
    return _compute_shares(prose, _is_english_sentence).get(True, 0) > 0.5


def _is_english_sentence(sentence: str) -> bool:
    words = _WORD.findall(_NAME.sub("", sentence).lower())
    match_count = sum(word in _ENGLISH_FUNCTION_WORDS for word in words)
    has_enough_matches = match_count * _MAX_WORDS_PER_FUNCTION_WORD >= max(len(words), 1)
    return has_enough_matches and all(map(str.isascii, words))


def _compute_shares[T](prose: str, classify: Callable[[str], T]) -> dict[T, float]:
    """Return the share of the characters of `prose` for each class of sentence."""
    lengths: Counter[T] = Counter()
    for sentence in _SENTENCE_BOUNDARY.split(prose):
        lengths[classify(sentence)] += len(sentence.strip())
    return {label: length / lengths.total() for label, length in lengths.items()}


def _has_common_words(prose: str, minimum_count: int) -> bool:
    """Count distinct words, except names and particles, which do not indicate a language."""
    if _count_non_latin_letters(prose) >= 2 * minimum_count:
        return True
    words = {word for word in _WORD.findall(prose) if word.islower()}
    return len(words) >= minimum_count and (len(words) > 2 or max(map(len, words)) > 3)


def _is_mostly_non_latin(prose: str) -> bool:
    non_latin_count = _count_non_latin_letters(prose)
    return non_latin_count > 0 and non_latin_count * 2 > sum(map(str.isalpha, prose))


def _count_non_latin_letters(prose: str) -> int:
    """Count non-Latin letters, except single Greek ones, which English uses as symbols."""
    if prose.isascii():
        return 0
    return sum(
        not unicodedata.name(letter, "").startswith("LATIN")
        for word in _WORD.findall(prose)
        if len(word) > 1 or word > "\u0400"
        for letter in word
    )
