"""Runs one tool: reads a JSON pair per line, and writes its verdict and timing as a JSON line.

This script runs in the tool's virtual environment, so each loader imports its own dependencies.
A loader returns a function from `(expected, actual, context)` to a dict with `ok` or `score`.
"""

import json
import os
import resource
import sys
import time
from collections import Counter
from functools import partial


def load_semdiff(**options):
    from semdiff import compare
    from semdiff.inference import compute

    compute_scores = compute.compute_scores
    seconds_by_model = Counter()

    def compute_timed_scores(batch, runtime):
        start_time = time.perf_counter()
        scores = compute_scores(batch, runtime)
        seconds_by_model[batch[0].model.id] += time.perf_counter() - start_time
        return scores

    compute.compute_scores = compute_timed_scores

    def compare_pair(expected, actual, context):
        seconds_by_model.clear()
        verdict = compare(expected, actual, context=context, **options)
        evidence = (verdict.differences or verdict.decisions)[0]
        return {"ok": verdict.ok, "layer": evidence.layer, "models": dict(seconds_by_model)}

    return compare_pair


def load_pytest_semantic_assert():
    from pytest_semantic_assert import assert_semantically_similar

    return lambda expected, actual, _: run_assertion(assert_semantically_similar, actual, expected)


def load_llm_behave():
    from llm_behave import assert_behavior

    def assert_mutually_grounded(expected, actual):
        assert_behavior(actual).grounded_in(expected)
        assert_behavior(expected).grounded_in(actual)

    return lambda expected, actual, _: run_assertion(assert_mutually_grounded, expected, actual)


def run_assertion(assertion, *texts):
    try:
        assertion(*texts)
    except AssertionError:
        return {"ok": False}
    return {"ok": True}


def load_bertscore():
    from bert_score import BERTScorer

    from semdiff.calibration.shipped import EMBEDDERS
    from semdiff.inference.hub import fetch_model_directory

    scorer = BERTScorer(model_type=str(fetch_model_directory(EMBEDDERS["english"])), num_layers=6)
    return lambda expected, actual, _: {"score": scorer.score([actual], [expected])[2].item()}


def load_whole_text_nli():
    from transformers import pipeline

    from semdiff.calibration.shipped import NLI_MODELS
    from semdiff.inference.hub import fetch_model_directory

    model_directory = fetch_model_directory(NLI_MODELS["english"])
    classifier = pipeline("text-classification", str(model_directory), dtype="float32")

    def compare_pair(expected, actual, context):
        expected, actual = (f"{context or ''} {text}".strip() for text in (expected, actual))
        inputs = [{"text": expected, "text_pair": actual}, {"text": actual, "text_pair": expected}]
        outputs = classifier(inputs, top_k=None, batch_size=2, truncation=True, max_length=512)
        entailment_scores = [
            prediction["score"]
            for predictions in outputs
            for prediction in predictions
            if prediction["label"] == "entailment"
        ]
        return {"score": min(entailment_scores)}

    return compare_pair


TOOL_LOADERS = {
    "semdiff": load_semdiff,
    "semdiff, cosine last": partial(load_semdiff, layers=["structural", "lexical", "cosine"]),
    "semdiff, covers": partial(load_semdiff, policy="covers"),
    "semdiff, consistent": partial(load_semdiff, policy="consistent"),
    "pytest-semantic-assert": load_pytest_semantic_assert,
    "llm-behave": load_llm_behave,
    "BERTScore F1": load_bertscore,
    "whole-text NLI": load_whole_text_nli,
}


def main():
    # Duplicated, because a tool may print, or start pytest's capture, which replaces both streams.
    input_stream = os.fdopen(os.dup(0))
    output_stream = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    compare_pair = TOOL_LOADERS[sys.argv[1]]()
    for line in input_stream:
        start_time = time.perf_counter()
        try:
            result = compare_pair(*json.loads(line))
        except Exception as error:  # in a test suite, an exception would also fail the test
            result = {"ok": False, "error": repr(error)[:200]}
        result["seconds"] = time.perf_counter() - start_time
        max_rss = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        result["peak_bytes"] = max_rss if sys.platform == "darwin" else max_rss * 1024
        print(json.dumps(result), file=output_stream, flush=True)


if __name__ == "__main__":
    main()
