"""Runs the layers on two texts, and stops at the first that decides.

The layers before the first scored one run while the comparison is planned. The others run later
as an inference job, so that the model calls of many fields form one batch.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, Never

from semdiff.cascade.alignment.aligner import align_claims
from semdiff.cascade.alignment.premises import PREMISES_PER_CLAIM
from semdiff.cascade.alignment.wording import find_nearest_claims, remove_shared_claims
from semdiff.cascade.layer import LEXICAL, SCORED_LAYER_NAMES, STRUCTURAL, Layer
from semdiff.cascade.layers.bertscore import BertScoreLayer
from semdiff.cascade.layers.cosine import CosineLayer
from semdiff.cascade.layers.custom import CustomLayerGuard
from semdiff.cascade.layers.lexical import LexicalLayer
from semdiff.cascade.layers.nli import NliLayer
from semdiff.cascade.layers.structural import (
    StructuralLayer,
    compare_blank,
    find_aligned_entity_changes,
    reject_empty_answer,
)
from semdiff.cascade.models import create_model_config
from semdiff.cascade.pair import MAX_DIFFERENCES, CascadeOptions, Side, TextPair, order_excerpts
from semdiff.cascade.plan import PendingStep, Plan
from semdiff.cascade.thresholds import select_threshold_rules
from semdiff.decisions import Decision, Difference, IgnoredSpan
from semdiff.inference.jobs import InferenceJob, RemoteJob, run_job
from semdiff.text.conventions import detect_conventions
from semdiff.text.document import Document, parse_document
from semdiff.text.language import detect_language

if TYPE_CHECKING:
    from semdiff.cascade.profile import LanguageProfile

EXACT_LAYERS = (StructuralLayer(), LexicalLayer())
SCORED_LAYERS = (CosineLayer(), BertScoreLayer(), NliLayer())
_BUILT_IN_LAYERS: dict[str, Layer] = {
    layer.name: layer for layer in (*EXACT_LAYERS, *SCORED_LAYERS)
}


def run_layers(pair: TextPair, layers: Sequence[Layer]) -> InferenceJob[list[Decision] | TextPair]:
    """Return the findings of the first layer that decides, or the pair if all of them abstain."""
    for layer in layers:
        result = layer.evaluate(pair)
        if isinstance(result, Generator):
            result = yield from result
        if isinstance(result, TextPair):
            pair = result
        elif result:
            return [result] if isinstance(result, Decision) else _limit_differences(result)
    return pair


def create_text_pair(
    path: str, mode: str, expected: str, actual: str, context: str | None, options: CascadeOptions
) -> TextPair:
    """Split both texts into claims and, with the lexical layer, match those that they share."""
    names = options.layer_names
    language = detect_language(expected, actual, context=context)
    # Without the structural layer to compare code blocks, the models have to read them.
    code_as_prose = STRUCTURAL not in names and not set(names).isdisjoint(SCORED_LAYER_NAMES)

    conventions = detect_conventions(expected, actual, context)
    expected_document, actual_document = (
        parse_document(text, language, conventions, code_as_prose=code_as_prose)
        for text in (expected, actual)
    )
    pair = TextPair(
        expected=_create_side(expected, expected_document),
        actual=_create_side(actual, actual_document),
        ignored=(
            *(IgnoredSpan("expected", *span) for span in expected_document.ignored),
            *(IgnoredSpan("actual", *span) for span in actual_document.ignored),
        ),
        path=path,
        mode=mode,
        context=context,
        language=language,
        options=options,
    )
    return remove_shared_claims(pair, by_value=STRUCTURAL in names) if LEXICAL in names else pair


def evaluate_without_models(pair: TextPair, layers: Sequence[Layer]) -> list[Decision] | TextPair:
    """Like `run_layers`, for layers that request no score. A blank text reaches no layer."""
    if not (pair.expected.claims and pair.actual.claims):
        return [compare_blank(pair)]
    return run_job(run_layers(pair, layers), _refuse_requests)


def plan_cascade(
    pair: TextPair, layers: Sequence[str | Layer], profile: str | None, *, is_remote: bool
) -> Plan:
    """Return the findings for `pair`, or the pending step that computes them with models.

    Args:
        pair: The result of `create_text_pair`.
        layers: Built-in layer names and custom layers, in the order in which they run.
        profile: The `profile` option.
        is_remote: Whether the pending step is sent to an executor's worker.

    Raises:
        SemdiffError: If the profile's models do not support the language, or a custom layer fails.
    """
    instances = [
        _BUILT_IN_LAYERS[layer] if isinstance(layer, str) else CustomLayerGuard(layer)
        for layer in layers
    ]
    immediate = list(takewhile(lambda layer: layer.name not in SCORED_LAYER_NAMES, instances))
    deferred = instances[len(immediate) :]
    result = evaluate_without_models(pair, immediate)
    if not isinstance(result, TextPair):
        return [*result]
    if not deferred:
        return [_reject_undecided(result)]
    from semdiff.cascade.routing import select_language_profile  # imports pydantic, which is slow

    start = partial(_run_with_models, result, deferred, select_language_profile(result, profile))
    max_model_calls = PREMISES_PER_CLAIM * sum(len(side.changed_claims) for side in result.sides)
    if is_remote:
        return [PendingStep(max_model_calls, partial(_run_remotely, RemoteJob(start)))]
    return [PendingStep(max_model_calls, start)]


def _create_side(text: str, document: Document) -> Side:
    leaf_claims = [claim for claim in document.claims if not claim.is_parent]
    return Side(text, document.claims, leaf_claims, document.sources)


def _refuse_requests(requests: Sequence[object]) -> Never:
    raise RuntimeError(f"A layer requested {len(requests)} scores while planning.")


def _run_with_models(
    pair: TextPair, layers: Sequence[Layer], profile: LanguageProfile
) -> InferenceJob[list[Decision]]:
    models = create_model_config(profile).adapt_to_runtime(pair.options.runtime)
    threshold_rules = select_threshold_rules(
        profile.thresholds,
        has_context=bool(pair.context),
        mode=pair.mode,
        final_layer=layers[-1].name,
        override=pair.options.threshold,
    )
    aligned = yield from align_claims(pair, models, threshold_rules)
    if aligned.is_boilerplate_only and not pair.required_directions:
        return [reject_empty_answer(pair)]
    if differences := find_aligned_entity_changes(aligned):
        return _limit_differences(differences)
    result = yield from run_layers(aligned, layers)
    return [_reject_undecided(result)] if isinstance(result, TextPair) else result


def _run_remotely(job: RemoteJob) -> InferenceJob[list[Decision]]:
    results: list[list[Decision]] = yield [job]
    return results[0]


def _reject_undecided(pair: TextPair) -> Difference:
    """Fail a pair on which the final layer abstained, since nothing has shown it to be the same."""
    layer = pair.options.layer_names[-1]
    if pair.expected.text == pair.actual.text or not pair.changed_directions:
        return pair.reject(layer, "no layer passed the text")
    direction = pair.changed_directions[0]
    claim = direction.source.changed_claims[0]
    nearest = find_nearest_claims(claim, direction.target.changed_claims, limit=1)
    return pair.reject(
        layer,
        "the wording changed, and no later layer is there to judge it",
        kind="changed" if nearest else direction.unmatched_kind,
        excerpts=order_excerpts(direction, claim.text, nearest[0].text if nearest else None),
    )


def _limit_differences(differences: Sequence[Difference]) -> list[Decision]:
    if len(differences) <= MAX_DIFFERENCES:
        return [*differences]
    *first, last = differences[:MAX_DIFFERENCES]
    note = f"stopped after {MAX_DIFFERENCES} differences in this field; there are more"
    return [*first, replace(last, note=note)]
