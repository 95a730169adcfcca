"""Builds the report of `semdiff calibrate`, and its JSON document, which has its own schema."""

import json
from collections.abc import Sequence
from typing import Any

from semdiff.calibration.fit import Calibration, UserPairsEffect
from semdiff.outcome import ReportItem
from semdiff.reports.builders.calibration_statistics import (
    MisjudgedPair,
    compute_decided_shares,
    compute_scored_layer_statistics,
    compute_upper_bound,
    get_other_thresholds,
    list_misjudged_pairs,
    list_scorers,
)
from semdiff.reports.builders.calibration_text import format_calibration
from semdiff.reports.model import Report

_Results = Sequence[tuple[Calibration, Sequence[str]]]
"""For each language group, its calibration and the reasons why the stored profile is stale."""


def build_calibration_report(results: _Results) -> Report:
    """Return a report with one item for each language group, with the statistics as `details`."""
    items = [
        ReportItem(
            calibration.language_group,
            _get_status(stale_reasons),
            details=format_calibration(calibration, stale_reasons),
        )
        for calibration, stale_reasons in results
    ]
    return Report("calibrate", items)


def render_calibration_json(results: _Results) -> str:
    is_stale = any(stale_reasons for _, stale_reasons in results)
    items = [_serialize_calibration(*result) for result in results]
    return json.dumps({"ok": not is_stale, "items": items}, indent=2) + "\n"


def _get_status(stale_reasons: Sequence[str]) -> str:
    return "regressed" if stale_reasons else "unchanged"


def _serialize_calibration(
    calibration: Calibration, stale_reasons: Sequence[str]
) -> dict[str, Any]:
    errors, effect = calibration.profile.errors, calibration.effect
    return {
        "id": calibration.language_group,
        "status": _get_status(stale_reasons),
        "differences": list(stale_reasons),
        "pairs": len(calibration.predictions),
        "own": effect is not None,
        "effect": _serialize_effect(effect) if effect else None,
        "scorers": list_scorers(calibration),
        "layers": _serialize_layers(calibration),
        "other_cuts": get_other_thresholds(calibration),
        "errors": errors.model_dump(),
        "misses_below": compute_upper_bound(errors.false_negatives, errors.changed_count),
        "false_alarms_below": compute_upper_bound(errors.false_positives, errors.same_count),
        "kinds_lacking": calibration.missing_kinds,
        "misjudged": list(map(_serialize_misjudged_pair, list_misjudged_pairs(calibration))),
    }


def _serialize_layers(calibration: Calibration) -> dict[str, Any]:
    layers: dict[str, Any] = {
        layer: {"decided": share} for layer, share in compute_decided_shares(calibration).items()
    }
    for layer, statistics in compute_scored_layer_statistics(calibration).items():
        layers[layer] |= statistics.thresholds.model_dump() | statistics.quantiles
        layers[layer]["overlap"] = statistics.overlap
    return layers


def _serialize_effect(effect: UserPairsEffect) -> dict[str, Any]:
    return {
        "cut_without": effect.shipped_nli_threshold,
        "own_without": effect.user_errors_before.model_dump(),
        "shipped_without": effect.shipped_errors_before.model_dump(),
        "shipped_with": effect.shipped_errors_after.model_dump(),
        "min_nli_cut": effect.min_nli_threshold,
    }


def _serialize_misjudged_pair(misjudged: MisjudgedPair) -> dict[str, Any]:
    return {
        "layer": misjudged.layer,
        "nli": misjudged.nli_score,
        "nli_cut": misjudged.nli_threshold,
        "remedy": misjudged.remedy,
        **misjudged.pair.model_dump(),
    }
