"""Writes a profile, or verifies that a stored one still follows from its pairs."""

import base64
import json
import struct
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from semdiff.calibration.fit import Calibration, CalibrationRequest, calibrate
from semdiff.cascade.layer import NLI
from semdiff.cascade.profile import (
    LanguageProfile,
    Profile,
    StaleProfileError,
    load_profile,
    serialize_profile,
)
from semdiff.io.files import write_atomically

# Processors differ in a score's last digit, which can move a threshold by one step of its grid.
_TOLERANCE = 0.015
# They differ more in 8-bit arithmetic, which affects the scores of the secondary NLI model.
_INT8_THRESHOLD_TOLERANCE = 0.045
_INT8_SCORE_TOLERANCE = 0.1

type CalibrationResult = tuple[Calibration, list[str]]
"""A calibration, and a description of each way in which the stored profile differs from it."""


def save_profile(path: Path, request: CalibrationRequest) -> list[CalibrationResult]:
    """Calibrate, and write the profile to `path` atomically."""
    calibrations = calibrate(request)
    profile = Profile.model_validate(
        {calibration.language_group: calibration.profile for calibration in calibrations}
    )
    write_atomically(path, serialize_profile(profile, path))
    return [(calibration, []) for calibration in calibrations]


def check_profile(path: Path, request: CalibrationRequest) -> list[CalibrationResult]:
    """Calibrate, and compare the result with the profile at `path`."""
    try:
        stored = load_profile(path).language_profiles
    except StaleProfileError as error:
        return [(calibration, [str(error).rstrip(".")]) for calibration in calibrate(request)]
    # The profile records the flags that created it, so they need not be repeated.
    only = request.only or any(profile.fits_user_pairs_only for profile in stored.values())
    calibrations = calibrate(replace(request, only=only, stored_profiles=stored))
    results = [
        (fitted, list(_describe_drift(stored.get(fitted.language_group), fitted.profile)))
        for fitted in calibrations
    ]
    for group in stored.keys() - {calibration.language_group for calibration in calibrations}:
        results[0][1].append(f"the profile has {group} thresholds, but there are no such pairs")
    return results


def _describe_drift(stored: LanguageProfile | None, fitted: LanguageProfile) -> Iterator[str]:
    if stored is None:
        yield "the profile has no thresholds for these pairs"
        return
    if stored.pairs_sha256 != fitted.pairs_sha256:
        change = fitted.pair_count - stored.pair_count
        comparison = f"{abs(change)} {'more' if change > 0 else 'fewer'} than"
        comparison = comparison if change else "as many as"
        yield f"the pairs changed: there are {comparison} it was fitted to"
    # The messages name the stored keys.
    stored_values, fitted_values = stored.model_dump(), fitted.model_dump()
    for key in ("embedder", "nli", "second_opinion", "languages", "only"):
        if stored_values[key] != fitted_values[key]:
            yield f"{key} is {stored_values[key]}, not {fitted_values[key]}"
    is_int8 = fitted.secondary_nli and fitted.secondary_nli.precision == "int8"
    for name, thresholds in fitted.thresholds.items():
        tolerance = _INT8_THRESHOLD_TOLERANCE if name == NLI and is_int8 else _TOLERANCE
        for key, value in thresholds.model_dump().items():
            stored_value = stored.thresholds[name].model_dump()[key]
            if not _is_close(stored_value, value, tolerance):
                yield f"the {name} {key} threshold is {stored_value}, but the pairs give {value}"
    if not _is_close(stored.bertscore_baseline, fitted.bertscore_baseline):
        yield "the BERTScore baseline changed"
    if not _is_close(_list_classifier_parameters(stored), _list_classifier_parameters(fitted)):
        yield "the boilerplate classifier changed"
    # A near tie can select another premise, which moves that pair's scores beyond the tolerance.
    allowance = fitted.pair_count // 200
    if any(abs(getattr(stored.errors, name) - count) > allowance for name, count in fitted.errors):
        yield f"the errors are {stored.errors}, but the pairs give {fitted.errors}"
    tolerance = _INT8_SCORE_TOLERANCE if is_int8 else _TOLERANCE
    changed_count = sum(
        not _is_close(json.loads(stored_scores), json.loads(fitted_scores), tolerance)
        for stored_scores, fitted_scores in zip(stored.scores, fitted.scores, strict=False)
    )
    if changed_count > allowance:
        yield f"the scores of {changed_count} pairs changed"


def _list_classifier_parameters(profile: LanguageProfile) -> list[Any]:
    classifier = profile.boilerplate
    parameters: list[Any] = [classifier.threshold, *_decode_weights(classifier.embedding_weights)]
    parameters += [value for entry in sorted(classifier.word_weights.items()) for value in entry]
    if stage := classifier.second_stage:
        parameters += stage.candidate_threshold, stage.first_stage_weight, stage.threshold
        parameters += _decode_weights(stage.hidden_state_weights)
    return parameters


def _decode_weights(encoded: str) -> tuple[float, ...]:
    content = base64.b64decode(encoded)
    return struct.unpack_from(f"<{len(content) // 4}f", content)


def _is_close(stored: Any, fitted: Any, tolerance: float = _TOLERANCE) -> bool:
    if isinstance(stored, list) and isinstance(fitted, list):
        return len(stored) == len(fitted) and all(map(_is_close, stored, fitted, repeat(tolerance)))
    if isinstance(stored, float) and isinstance(fitted, float):
        return abs(stored - fitted) <= tolerance
    return bool(stored == fitted)
