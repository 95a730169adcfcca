"""The profile: the models of each language group, and the thresholds fitted for them."""

import hashlib
import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from semdiff.errors import SemdiffError

FORMAT_VERSION = 2  # version 1 lacks the keys `second_opinion` and `confirmation`
SHIPPED_PROFILE_PATH = Path(__file__).parents[1] / "profile.json"

LanguageGroup = Literal["english", "multilingual"]
LANGUAGE_GROUPS: tuple[LanguageGroup, ...] = ("english", "multilingual")

ThresholdName = Literal["cosine", "bertscore", "nli", "contradiction", "order"]

_Score = Annotated[float, Field(ge=-2, le=1)]
_SCORER_FIELDS = ("embedder", "nli")


class StaleProfileError(SemdiffError):
    """The profile's thresholds were fitted for other models than those that it names."""


def _configure_keys(**stored_keys: str) -> ConfigDict:
    """Return a model configuration that stores each field under its key in `stored_keys`."""
    return ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        alias_generator=lambda name: stored_keys.get(name, name),
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Scorer(BaseModel):
    model_config = _configure_keys()

    id: str
    """A hub ID or a directory. A stored directory starts with "." and is relative to the file."""
    revision: str


class SecondaryScorer(Scorer):
    precision: Literal["float32", "int8"]


class Thresholds(BaseModel):
    """A layer's thresholds: two for an early exit, and one for when it is the final layer."""

    model_config = _configure_keys(
        reject_below="reject", accept_from="accept", final_threshold="last"
    )

    reject_below: _Score | None = None
    accept_from: _Score | None = None
    final_threshold: _Score


class SecondStageClassifier(BaseModel):
    """A linear classifier on the NLI model's hidden state and the first stage's score."""

    model_config = _configure_keys(
        candidate_threshold="asked_from",
        hidden_state_weights="state",
        first_stage_weight="score",
        threshold="cut",
    )

    candidate_threshold: float
    """A sentence with a lower first-stage score is a claim."""
    hidden_state_weights: str
    """Base64 of little-endian float32."""
    first_stage_weight: float
    threshold: float


class BoilerplateClassifier(BaseModel):
    """A linear classifier on a sentence's embedding and words."""

    model_config = _configure_keys(
        embedding_weights="embedding",
        word_weights="words",
        threshold="cut",
        second_stage="confirmation",
    )

    embedding_weights: str
    """Base64 of little-endian float32."""
    word_weights: dict[str, float]
    threshold: float
    """The minimum score of boilerplate when the second stage does not run."""
    second_stage: SecondStageClassifier | None = None


class ErrorCounts(BaseModel):
    """The errors of the whole cascade. A false negative is a changed pair that passes."""

    model_config = _configure_keys(
        false_negatives="misses",
        changed_count="changed",
        false_positives="false_alarms",
        same_count="same",
    )

    false_negatives: int
    changed_count: int
    false_positives: int
    same_count: int


class LanguageProfile(BaseModel):
    """The models and the fitted parameters of one language group."""

    model_config = _configure_keys(
        secondary_nli="second_opinion",
        model_fingerprint="fitted_with",
        thresholds="cuts",
        pair_count="pairs",
        fits_user_pairs_only="only",
        boilerplate="filler",
    )

    languages: tuple[str, ...]
    embedder: Scorer
    nli: Scorer
    secondary_nli: SecondaryScorer | None = None
    model_fingerprint: str
    """Detects a scorer that was edited after the thresholds were fitted."""
    thresholds: dict[ThresholdName, Thresholds] = Field(min_length=5)
    bertscore_baseline: Annotated[float, Field(lt=1)]
    pair_count: int
    pairs_sha256: str
    fits_user_pairs_only: bool
    errors: ErrorCounts
    boilerplate: BoilerplateClassifier
    scores: tuple[str, ...] = ()
    """The `FieldScores` of each shipped pair as JSON, so that users need not recompute them."""


class Profile(BaseModel):
    model_config = _configure_keys()

    semdiff: Literal[1, 2] = 2
    english: LanguageProfile | None = None
    multilingual: LanguageProfile | None = None

    @property
    def language_profiles(self) -> dict[LanguageGroup, LanguageProfile]:
        return {group: profile for group in LANGUAGE_GROUPS if (profile := getattr(self, group))}


def compute_model_fingerprint(
    embedder: Scorer, nli: Scorer, secondary_nli: SecondaryScorer | None
) -> str:
    """Hash the models' IDs and revisions. A directory is omitted, so that a project can move."""
    parts = ["" if _is_directory(scorer) else scorer.id for scorer in (embedder, nli)]
    parts += [embedder.revision, nli.revision]
    if secondary_nli:
        parts += secondary_nli.model_dump().values()
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def serialize_profile(profile: Profile, path: Path) -> str:
    """Return the JSON to store at `path`. Word weights and scores take one line each."""
    document = {key: value for key, value in profile.model_dump(mode="json").items() if value}
    compact_values = []
    for group, language_profile in profile.language_profiles.items():
        stored = document[group]
        for field in _SCORER_FIELDS:
            if _is_directory(scorer := getattr(language_profile, field)):
                relative_path = os.path.relpath(scorer.id, path.resolve().parent)
                stored[field]["id"] = "./" + Path(relative_path).as_posix()
        for parent, key in ((stored["filler"], "words"), (stored, "scores")):
            compact_values.append(
                json.dumps(parent[key], ensure_ascii=False, separators=(",", ":"))
            )
            parent[key] = f"<list {len(compact_values) - 1}>"
    text = json.dumps(document, indent=2) + "\n"
    return re.sub(r'"<list (\d)>"', lambda match: compact_values[int(match[1])], text)


def load_profile(path: Path) -> Profile:
    """Read the profile at `path`, with absolute paths for local models.

    Raises:
        StaleProfileError: If its models were edited after the thresholds were fitted.
        SemdiffError: If the file is unreadable or invalid.
    """
    try:
        return _parse_profile(path.resolve(), path.read_bytes())
    except OSError as error:
        raise SemdiffError(
            f"Cannot read the profile {path}: {error.strerror}. `semdiff calibrate` writes one."
        ) from error


@lru_cache(maxsize=16)
def _parse_profile(path: Path, content: bytes) -> Profile:
    remedy = f"Run `semdiff calibrate --out {path.name}` with your pairs to regenerate it."
    try:
        document = json.loads(content)
        _check_format_version(document, path)
        profile = Profile.model_validate(document, by_name=False)
    except ValidationError as error:
        first_error = error.errors()[0]
        key_path = ".".join(map(str, first_error["loc"])) or "the top level"
        raise SemdiffError(
            f"{path} is not a valid profile: {key_path}: {first_error['msg']}. {remedy}"
        ) from error
    except (ValueError, RecursionError) as error:
        raise SemdiffError(f"{path} is not valid JSON: {error}. {remedy}") from error
    if not profile.language_profiles:
        raise SemdiffError(f"{path} is not a valid profile: it has no thresholds. {remedy}")
    resolved = {}
    for group, stored in profile.language_profiles.items():
        fingerprint = compute_model_fingerprint(stored.embedder, stored.nli, stored.secondary_nli)
        if stored.model_fingerprint != fingerprint:
            raise StaleProfileError(
                f"{path} is stale: its thresholds were fitted for another scorer or revision."
                f" {remedy}"
            )
        scorers = {field: _resolve_scorer(getattr(stored, field), path) for field in _SCORER_FIELDS}
        resolved[group] = stored.model_copy(update=scorers)
    return Profile.model_validate(resolved)


def _check_format_version(document: Any, path: Path) -> None:
    version = document.get("semdiff") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise SemdiffError(
            f"{path} has format version {version}, and this semdiff reads up to"
            f" {FORMAT_VERSION}. Upgrade pytest-semdiff."
        )


def _is_directory(scorer: Scorer) -> bool:
    return scorer.id.startswith(".") or Path(scorer.id).is_absolute()


def _resolve_scorer(scorer: Scorer, profile_path: Path) -> Scorer:
    if not _is_directory(scorer):
        return scorer
    return Scorer(id=str((profile_path.parent / scorer.id).resolve()), revision=scorer.revision)
