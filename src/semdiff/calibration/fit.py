"""Fits a language profile to labelled pairs."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from semdiff.calibration import shipped
from semdiff.calibration.pairs import LabelledPair
from semdiff.calibration.predictions import Prediction, ScoredPair, count_errors, predict_label
from semdiff.calibration.scoring import compute_bertscore_baseline, score_pair, to_text_pair
from semdiff.calibration.thresholds import cross_validate, find_floors, fit_thresholds
from semdiff.calibration.training import read_labelled_sentences, train_boilerplate_classifier
from semdiff.cascade.layer import NLI
from semdiff.cascade.models import ModelConfig, create_model_config
from semdiff.cascade.profile import (
    LANGUAGE_GROUPS,
    ErrorCounts,
    LanguageGroup,
    LanguageProfile,
    Scorer,
    SecondaryScorer,
    ThresholdName,
    Thresholds,
    compute_model_fingerprint,
)
from semdiff.cascade.routing import check_language, get_language_group, load_language_profiles
from semdiff.cascade.thresholds import FieldScores
from semdiff.comparison.answers import extract_answers
from semdiff.errors import SemdiffError
from semdiff.inference.hub import is_local, pin_model
from semdiff.inference.jobs import Model
from semdiff.inference.runtime import RuntimeName
from semdiff.inference.scheduler import run_jobs
from semdiff.text.language import detect_language

type _Models = tuple[Model, Model, Model | None]
"""The embedder, the NLI model and the secondary NLI model."""


@dataclass(frozen=True)
class CalibrationRequest:
    pairs: Sequence[LabelledPair]
    only: bool = False
    nli: str | None = None
    embedder: str | None = None
    runtime: RuntimeName = "auto"
    stored_profiles: Mapping[LanguageGroup, LanguageProfile] | None = None
    """The profile that `--check` verifies. Its models are the default."""


@dataclass(frozen=True)
class UserPairsEffect:
    """The errors before and after fitting to a user's pairs, to judge the new profile by."""

    shipped_nli_threshold: float
    user_errors_before: ErrorCounts
    shipped_errors_before: ErrorCounts
    shipped_errors_after: ErrorCounts
    min_nli_threshold: float
    """The lowest NLI threshold that the user's pairs were allowed to give."""


@dataclass(frozen=True)
class Calibration:
    language_group: LanguageGroup
    profile: LanguageProfile
    predictions: list[Prediction]
    """Cross-validated, for the user's pairs or, without any, for the shipped ones."""
    effect: UserPairsEffect | None
    """None without user pairs."""
    missing_kinds: list[str]
    """With `only`, the kinds of change that the shipped pairs have and the user's lack."""


def calibrate(request: CalibrationRequest) -> list[Calibration]:
    """Return a calibration for each language group of the pairs, or else of the shipped profile.

    Raises:
        SemdiffError: If `request.only` lacks pairs of both labels, or a model cannot be used.
    """
    shipped_pairs = {group: shipped.read_shipped_pairs(group) for group in LANGUAGE_GROUPS}
    shipped_contents = {_serialize_pair(pair) for pairs in shipped_pairs.values() for pair in pairs}
    user_pairs: dict[LanguageGroup, list[LabelledPair]] = {}
    for pair in request.pairs:
        if _serialize_pair(pair) not in shipped_contents:
            user_pairs.setdefault(get_language_group(_detect_pair_language(pair)), []).append(pair)
    if request.only:
        _check_both_labels(user_pairs)
    default_groups = ("english",) if request.nli or request.embedder else LANGUAGE_GROUPS
    groups = user_pairs or request.stored_profiles or default_groups
    return [
        _calibrate_group(group, shipped_pairs[group], user_pairs.get(group, []), request)
        for group in LANGUAGE_GROUPS
        if group in groups
    ]


def _check_both_labels(user_pairs: Mapping[LanguageGroup, list[LabelledPair]]) -> None:
    if not user_pairs:
        raise SemdiffError("--only fits to your pairs alone, but none were given.")
    for group, pairs in user_pairs.items():
        if len({pair.is_same for pair in pairs}) < 2:
            raise SemdiffError(
                f"--only needs both `same` and `different` pairs, but the {len(pairs)} {group}"
                f" pairs, from {pairs[0].location} on, have only one of the two."
            )


def _calibrate_group(
    group: LanguageGroup,
    shipped_pairs: list[LabelledPair],
    user_pairs: list[LabelledPair],
    request: CalibrationRequest,
) -> Calibration:
    only, runtime, all_pairs = request.only, request.runtime, shipped_pairs + user_pairs
    models = embedder, nli_model, secondary_model = _select_models(group, request)
    # A model that is not shipped is trusted with the languages that it is measured on.
    languages = tuple(
        shipped.get_training_languages(nli_model)
        or sorted(set(map(_detect_pair_language, all_pairs)))
    )
    user_text_pairs = list(map(to_text_pair, user_pairs))
    for text_pair in user_text_pairs:
        check_language(text_pair, languages, nli_model.id)

    stored = _load_shipped_scores(group, models, runtime) if user_pairs else None
    config, shipped_scores = stored or _compute_shipped_scores(
        group, shipped_pairs, models, runtime
    )
    user_scores = run_jobs([score_pair(pair, config) for pair in user_text_pairs], runtime)
    shipped_dataset = list(map(ScoredPair, shipped_pairs, shipped_scores, strict=True))
    user_dataset = list(map(ScoredPair, user_pairs, user_scores, strict=True))
    predictions = cross_validate(shipped_dataset, user_dataset, only=only)
    thresholds = fit_thresholds(shipped_dataset, user_dataset, only=only)

    embedder_scorer = Scorer(id=embedder.id, revision=embedder.revision)
    nli_scorer = Scorer(id=nli_model.id, revision=nli_model.revision)
    secondary_scorer = SecondaryScorer(**secondary_model._asdict()) if secondary_model else None
    scores_to_store = [] if user_pairs else shipped_scores
    profile = LanguageProfile(
        languages=languages,
        embedder=embedder_scorer,
        nli=nli_scorer,
        secondary_nli=secondary_scorer,
        model_fingerprint=compute_model_fingerprint(embedder_scorer, nli_scorer, secondary_scorer),
        thresholds=thresholds,
        bertscore_baseline=config.bertscore_baseline,
        pair_count=len(all_pairs),
        pairs_sha256=_hash_pairs(all_pairs),
        fits_user_pairs_only=only,
        errors=count_errors(predictions),
        boilerplate=config.boilerplate,
        scores=tuple(json.dumps(scores, separators=(",", ":")) for scores in scores_to_store),
    )
    effect = None
    if user_pairs:
        effect = _measure_effect(shipped_dataset, user_dataset, thresholds, only=only)
    shipped_kinds = {pair.kind for pair in shipped_pairs if pair.kind and not pair.is_same}
    missing_kinds = sorted(shipped_kinds - {pair.kind for pair in user_pairs}) if only else []
    return Calibration(group, profile, predictions, effect, missing_kinds)


def _load_shipped_scores(
    group: LanguageGroup, models: _Models, runtime: RuntimeName
) -> tuple[ModelConfig, list[FieldScores]] | None:
    """Return the shipped profile's scores if they are from `models`. Computing takes minutes."""
    profile = load_language_profiles(None)[group]
    config = create_model_config(profile)
    if not profile.scores or (config.embedder, config.nli, config.secondary_nli) != models:
        return None
    scores = [FieldScores(*json.loads(line)) for line in profile.scores]
    return config.adapt_to_runtime(runtime), scores


def _compute_shipped_scores(
    group: LanguageGroup, pairs: list[LabelledPair], models: _Models, runtime: RuntimeName
) -> tuple[ModelConfig, list[FieldScores]]:
    """Train the boilerplate classifier, measure the BERTScore baseline, and score `pairs`."""
    embedder, nli_model, _ = models
    sentences = read_labelled_sentences(group)
    claims = [sentence.text for sentence in sentences if not sentence.is_boilerplate]
    [baseline] = run_jobs([compute_bertscore_baseline(claims, embedder)], runtime)
    classifier = train_boilerplate_classifier(sentences, embedder, nli_model, runtime)
    config = ModelConfig(*models, classifier, baseline).adapt_to_runtime(runtime)
    return config, run_jobs([score_pair(to_text_pair(pair), config) for pair in pairs], runtime)


def _measure_effect(
    shipped_dataset: list[ScoredPair],
    user_dataset: list[ScoredPair],
    thresholds: dict[ThresholdName, Thresholds],
    *,
    only: bool,
) -> UserPairsEffect:
    shipped_thresholds = fit_thresholds(shipped_dataset, [], only=False)

    def evaluate_dataset(
        dataset: list[ScoredPair], candidate: dict[ThresholdName, Thresholds]
    ) -> ErrorCounts:
        return count_errors([predict_label(scored, candidate) for scored in dataset])

    return UserPairsEffect(
        shipped_nli_threshold=shipped_thresholds[NLI].final_threshold,
        user_errors_before=evaluate_dataset(user_dataset, shipped_thresholds),
        shipped_errors_before=evaluate_dataset(shipped_dataset, shipped_thresholds),
        shipped_errors_after=evaluate_dataset(shipped_dataset, thresholds),
        min_nli_threshold=0.01 if only else find_floors(shipped_dataset)[NLI],
    )


def _select_models(group: LanguageGroup, request: CalibrationRequest) -> _Models:
    """Prefer the models that `request` names, then those of its stored profile, then the shipped.

    An NLI model that the user names has no secondary model.
    """
    embedder, nli_model = shipped.EMBEDDERS[group], shipped.NLI_MODELS[group]
    secondary_model = None if request.nli else shipped.SECONDARY_NLI_MODELS.get(group)
    if request.stored_profiles and group in request.stored_profiles:
        stored = create_model_config(request.stored_profiles[group])
        embedder, nli_model = (
            pin_model(model.id) if is_local(model) else model
            for model in (stored.embedder, stored.nli)
        )
        secondary_model = stored.secondary_nli
    known_models = *shipped.EMBEDDERS.values(), *shipped.NLI_MODELS.values(), embedder, nli_model
    pinned = {model.id: model for model in known_models}
    if request.embedder is not None:
        embedder = pinned.get(request.embedder) or pin_model(request.embedder)
    if request.nli is not None:
        nli_model = pinned.get(request.nli) or pin_model(request.nli)
    return embedder, nli_model, secondary_model


def _detect_pair_language(pair: LabelledPair) -> str:
    answers = extract_answers(pair.expected, pair.actual)
    return detect_language(answers.expected, answers.actual, context=pair.context)


def _serialize_pair(pair: LabelledPair) -> str:
    return json.dumps(pair.model_dump(exclude={"location"}))


def _hash_pairs(pairs: Sequence[LabelledPair]) -> str:
    return hashlib.sha256("\n".join(sorted(map(_serialize_pair, pairs))).encode()).hexdigest()
