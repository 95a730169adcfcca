"""Selects the language profile that scores a text."""

from functools import cache
from pathlib import Path

from semdiff.cascade.models import create_model_config
from semdiff.cascade.pair import TextPair
from semdiff.cascade.profile import (
    SHIPPED_PROFILE_PATH,
    LanguageGroup,
    LanguageProfile,
    Scorer,
    load_profile,
)
from semdiff.errors import SemdiffError
from semdiff.inference.hub import check_model_unchanged
from semdiff.inference.jobs import InferenceTask, Model
from semdiff.inference.runtime import RuntimeName
from semdiff.settings import SHIPPED_PROFILE_NAMES
from semdiff.text.language import ENGLISH, detect_candidate_languages, get_language_name


def get_language_group(language: str) -> LanguageGroup:
    return "english" if language == ENGLISH else "multilingual"


def load_language_profiles(profile: str | None) -> dict[LanguageGroup, LanguageProfile]:
    """Return the language profiles that the `profile` option selects.

    A profile file replaces the shipped profile only in the language groups that it has.
    """
    shipped = _load_shipped_profiles()
    if profile is None:
        return shipped
    if profile in SHIPPED_PROFILE_NAMES:
        return {group: shipped[group] for group in shipped if group == profile}
    return shipped | load_profile(Path(profile)).language_profiles


def select_language_profile(pair: TextPair, profile: str | None) -> LanguageProfile:
    """Return the profile for the language of `pair`, or raise as `check_language` does."""
    profiles = load_language_profiles(profile)
    selected = profiles.get(get_language_group(pair.language)) or next(iter(profiles.values()))
    check_language(pair, selected.languages, selected.nli.id)
    return selected


def list_required_models(
    profile: str | None, runtime: RuntimeName, *, multilingual: bool
) -> list[tuple[InferenceTask, Model]]:
    """Return each model to download for `profile`, with a task that it can run.

    The multilingual models are included if `multilingual` is set or `profile` names them.
    """
    profiles = load_language_profiles(profile)
    if profile is not None and profile not in SHIPPED_PROFILE_NAMES:
        multilingual |= load_profile(Path(profile)).multilingual is not None
    if not multilingual and len(profiles) > 1:
        profiles = {"english": profiles["english"]}
    required: list[tuple[InferenceTask, Model]] = []
    for language_profile in profiles.values():
        models = create_model_config(language_profile).adapt_to_runtime(runtime)
        required.append(("bertscore", models.embedder))
        required += [("entailment", model) for model in (models.nli, models.secondary_nli) if model]
    return required


def check_language(pair: TextPair, languages: tuple[str, ...], model_id: str) -> None:
    """Raise `SemdiffError` if `pair` is certainly in none of `languages`."""
    if pair.language in languages:
        return
    candidates = detect_candidate_languages(f"{pair.expected.text}\n{pair.actual.text}")
    if candidates and set(candidates).isdisjoint(languages):
        raise SemdiffError(
            f"The text at {pair.path} is in {get_language_name(candidates[0])}, which {model_id}"
            " was not trained on. Compare it with policy='identical', or calibrate a model that"
            " supports the language: `semdiff calibrate PAIRS --nli ID`."
        )


def check_profile_models(profile: str | None, *, nli: str | None, embedder: str | None) -> None:
    """Raise `SemdiffError` unless `profile` is valid and was fitted for the configured models."""
    profiles = load_language_profiles(profile).values()
    for role, name in (("nli", nli), ("embedder", embedder)):
        scorers = [getattr(language_profile, role) for language_profile in profiles]
        for scorer in scorers:
            check_model_unchanged(Model(scorer.id, scorer.revision))
        if name and not any(_has_name(scorer, name) for scorer in scorers):
            raise SemdiffError(
                f"The settings ask for the {role} model {name}, but the profile was fitted for"
                f" {Model(scorers[0].id, scorers[0].revision)}. Run `semdiff calibrate --{role}"
                f" {name} --out FILE`, and name that file in the `profile` setting."
            )


def _has_name(scorer: Scorer, name: str) -> bool:
    """Return whether `name`, an ID or ID@REVISION, refers to `scorer`."""
    model_id, _, revision = name.partition("@")
    return name == scorer.id or (model_id == scorer.id and scorer.revision.startswith(revision))


@cache
def _load_shipped_profiles() -> dict[LanguageGroup, LanguageProfile]:
    return load_profile(SHIPPED_PROFILE_PATH).language_profiles
