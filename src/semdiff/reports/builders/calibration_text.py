"""Formats the text that `semdiff calibrate` prints."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from semdiff.calibration.fit import Calibration, UserPairsEffect
from semdiff.cascade.profile import ErrorCounts, LanguageProfile
from semdiff.escaping import escape_unprintable
from semdiff.reports.builders.calibration_statistics import (
    QUANTILES,
    MisjudgedPair,
    compute_decided_shares,
    compute_scored_layer_statistics,
    format_upper_bound,
    get_other_thresholds,
    list_misjudged_pairs,
    list_scorers,
)
from semdiff.reports.model import Finding

_LINE_WIDTH = 100
_MAX_LISTED_PAIRS = 15
_MAX_TEXT_LENGTH = 160


def format_calibration(calibration: Calibration, stale_reasons: Sequence[str]) -> str:
    """Return the thresholds, errors and misjudged pairs of `calibration`, and `stale_reasons`."""
    source = "of your" if calibration.effect else "shipped"
    lines = [f"{calibration.language_group}: {len(calibration.predictions)} {source} pairs"]
    lines += [f"  scorer {scorer}" for scorer in list_scorers(calibration)]
    lines += ["", *_format_layer_table(calibration)]
    lines += ["", *_format_error_counts(calibration.profile.errors)]
    if calibration.effect:
        lines += ["", *_format_effect(calibration.effect, calibration.profile)]
    if calibration.missing_kinds:
        text = f"Your pairs lack these kinds of change: {', '.join(calibration.missing_kinds)}."
        lines += textwrap.wrap(text, _LINE_WIDTH, initial_indent="  ", subsequent_indent="  ")
    misjudged_pairs = list_misjudged_pairs(calibration)
    for misjudged in misjudged_pairs[:_MAX_LISTED_PAIRS]:
        lines += ["", *_format_misjudged_pair(misjudged)]
    if (omitted_count := len(misjudged_pairs) - _MAX_LISTED_PAIRS) > 0:
        lines += ["", f"  {omitted_count} more misjudged pairs; --json lists them all."]
    lines += _format_remedies(misjudged_pairs)
    lines += ["", *(f"Stale: {reason}." for reason in stale_reasons)]
    return escape_unprintable("".join(f"{line}\n" for line in lines))


def format_check_result(profile_path: Path, pair_files: Sequence[Path], *, is_stale: bool) -> str:
    """Return the final message of `calibrate --check`."""
    if not is_stale:
        return f"{_format_path(profile_path)} is what the pairs give."
    pair_file_list = ", ".join(map(_format_path, pair_files)) or "none"
    return (
        f"{_format_path(profile_path)} is stale. Your pairs: {pair_file_list}.\n"
        "If a file is missing from that list, add it to `pairs` in [tool.semdiff]. Otherwise, run"
        " the same command without --check."
    )


def format_save_result(
    profile_path: Path,
    missing_settings: Mapping[str, Path | list[Path]],
    omitted_files: Sequence[Path],
) -> str:
    """Return the final message of a `calibrate` that wrote a profile.

    Args:
        profile_path: The file that was written.
        missing_settings: The settings that tests need to use the profile, and `--check` to pass.
        omitted_files: The configured or reviewed pair files that this calibration did not read.
    """
    lines = [f"Wrote {_format_path(profile_path)}."]
    if omitted_files:
        lines.append(
            f"Left out: {', '.join(map(_format_path, omitted_files))}. Given no files, `calibrate`"
            " and `--check` read the configured pairs and those from reviews."
        )
    if missing_settings:
        lines.append("To use it, set under [tool.semdiff] in pyproject.toml:")
        lines += [f"  {key} = {_format_toml(value)}" for key, value in missing_settings.items()]
    return escape_unprintable("\n".join(lines))


def _format_layer_table(calibration: Calibration) -> Iterator[str]:
    quantile_header = "".join(f"{name:>6}" for name in QUANTILES)
    yield f"  layer       decided  reject  accept   last  overlap  label     {quantile_header}"
    statistics_by_layer = compute_scored_layer_statistics(calibration)
    for layer, decided_share in compute_decided_shares(calibration).items():
        prefix = f"  {layer:<11}{decided_share:>8.0%}"
        if layer not in statistics_by_layer:
            yield prefix
            continue
        thresholds, quantiles_by_label, overlap = statistics_by_layer[layer]
        for threshold in (thresholds.reject_below, thresholds.accept_from):
            cell = "none" if threshold is None else f"{threshold:.2f}"
            prefix += f"{'' if layer == 'nli' else cell:>8}"  # the final layer has no early exit
        prefix += f"{thresholds.final_threshold:>7.2f}{overlap:>9.0%}"
        for label, quantiles in quantiles_by_label.items():
            yield f"{prefix}  {label:<10}" + "".join(f"{score:>6.2f}" for score in quantiles)
            prefix = " " * len(prefix)
    yield "  other thresholds: " + ", ".join(
        f"{name} {threshold:.2f}" for name, threshold in get_other_thresholds(calibration).items()
    )


def _format_error_counts(errors: ErrorCounts) -> Iterator[str]:
    yield "  Cross-validated by group. Each bound holds with 95% confidence, for pairs like these."
    for label, error_count, pair_count in (
        ("misses (changed answers that pass)", errors.false_negatives, errors.changed_count),
        ("false alarms (rewordings that fail)", errors.false_positives, errors.same_count),
    ):
        upper_bound = format_upper_bound(error_count, pair_count)
        yield f"  {label}: {error_count} in {pair_count}, {upper_bound}"


def _format_effect(effect: UserPairsEffect, profile: LanguageProfile) -> Iterator[str]:
    nli_threshold = profile.thresholds["nli"].final_threshold
    yield (
        f"  Your pairs move the nli threshold from {effect.shipped_nli_threshold:.2f} to"
        f" {nli_threshold:.2f}. Without them, and with them:"
    )
    for source, before, after in (
        ("your", effect.user_errors_before, profile.errors),
        ("the shipped", effect.shipped_errors_before, effect.shipped_errors_after),
    ):
        yield (
            f"  on {source} pairs, {before.false_negatives} and {after.false_negatives} misses in"
            f" {after.changed_count}; {before.false_positives} and {after.false_positives} false"
            f" alarms in {after.same_count}"
        )
    if nli_threshold == effect.min_nli_threshold > 0.01:
        yield (
            "  That is the minimum: a lower threshold adds over one point of misses on the shipped"
            " pairs."
        )


def _format_misjudged_pair(misjudged: MisjudgedPair) -> Iterator[str]:
    pair = misjudged.pair
    error_type = "false alarm" if pair.is_same else "miss"
    heading = f"  {error_type} at {pair.location} · layer {misjudged.layer}"
    if misjudged.nli_score is not None:
        heading += f" · nli score {misjudged.nli_score:.3f}"
    if misjudged.layer == "nli":
        heading += f" · threshold in its fold {misjudged.nli_threshold:.2f}"
    yield heading
    for sign, text in (("-", pair.expected), ("+", pair.actual)):
        ellipsis = "…" if len(text) > _MAX_TEXT_LENGTH else ""
        yield f"    {sign} {text[:_MAX_TEXT_LENGTH]!r}{ellipsis}"


def _format_remedies(misjudged_pairs: Sequence[MisjudgedPair]) -> Iterator[str]:
    locations_by_remedy = defaultdict(list)
    for misjudged in misjudged_pairs:
        if misjudged.remedy:
            locations_by_remedy[misjudged.remedy].append(misjudged.pair.location)
    if pair_count := sum(map(len, locations_by_remedy.values())):
        yield f"\n  No threshold can fix {pair_count} of your misjudged pairs."
    for remedy, locations in locations_by_remedy.items():
        yield textwrap.fill(
            Finding(remedy.removesuffix(".") + ". At", names=locations).to_text(),
            _LINE_WIDTH,
            initial_indent="  - ",
            subsequent_indent="    ",
            break_on_hyphens=False,
            break_long_words=False,
        )


def _format_toml(value: Path | list[Path]) -> str:
    formatted = _format_path(value) if isinstance(value, Path) else list(map(_format_path, value))
    return json.dumps(formatted, ensure_ascii=False)


def _format_path(path: Path) -> str:
    """Return `path` with forward slashes, relative to the working directory if it is inside it."""
    directory = Path.cwd()
    return (path.relative_to(directory) if path.is_relative_to(directory) else path).as_posix()
