"""Pairing of tool calls, and comparison of their arguments under a policy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import SemanticMismatch, assert_transcripts_equal
from support.message_builders import build_call_step, build_text_step, build_transcript

QUESTION = "Can I return my kettle?"
ANSWER = build_text_step("Yes. You can return an item that is less than 30 days old.")
CALLS = st.tuples(st.sampled_from("ab"), st.integers(0, 2))
STEPS = st.lists(st.lists(CALLS, min_size=1, max_size=3), max_size=5)


def build_messages(steps):
    """Return a transcript for `steps`, each of which is a list of (tool name, argument) pairs."""
    call_steps = [
        build_call_step(*((name, {"x": argument}, "") for name, argument in step)) for step in steps
    ]
    return build_transcript([QUESTION, *call_steps, ANSWER])


def list_failure_kinds(expected_steps, actual_steps):
    """Return the `kind` of each difference of high severity."""
    try:
        assert_transcripts_equal(build_messages(expected_steps), build_messages(actual_steps))
    except SemanticMismatch as mismatch:
        return [difference.kind for difference in mismatch.verdict.differences]
    return []


def build_search_turns(*queries, key="k"):
    calls = [("search", {"q": query, "key": key}, "none") for query in queries]
    return [QUESTION, build_call_step(*calls), ANSWER]


@given(STEPS, STEPS, st.randoms())
def test_calls_pass_if_and_only_if_steps_have_same_calls(expected, actual, random):
    has_same_calls = list(map(sorted, expected)) == list(map(sorted, actual))
    assert bool(list_failure_kinds(expected, actual)) is not has_same_calls
    shuffled = [random.sample(step, len(step)) for step in expected]
    assert not list_failure_kinds(expected, shuffled)


@given(STEPS, CALLS, st.integers(0, 5))
def test_extra_step_yields_one_difference(steps, extra_call, index):
    extended_steps = [*steps[:index], [extra_call], *steps[index:]]
    assert list_failure_kinds(steps, extended_steps) == ["added"]
    assert list_failure_kinds(extended_steps, steps) == ["dropped"]


@given(STEPS.filter(bool), CALLS, st.integers(0, 5))
def test_extra_parallel_call_yields_one_difference(steps, extra_call, index):
    extended_steps = [list(step) for step in steps]
    extended_steps[index % len(steps)].append(extra_call)
    assert list_failure_kinds(steps, extended_steps) == ["added"]


@pytest.mark.models
def test_policy_applies_to_arguments_of_parallel_calls(run_diff):
    flags = "--policy", "$.tools.search.q=equivalent", "--policy", "$..key=present"
    baseline = build_search_turns("The lid is cracked.", "The parcel came late.")
    reworded = build_search_turns("The parcel arrived late.", "The lid has a crack.", key="other")
    exit_code, item = run_diff(baseline, reworded, *flags)
    assert (exit_code, item["counts"]["low"]) == (0, 3)
    contradicting = build_search_turns("The parcel arrived late.", "The lid is fine.")
    summary = run_diff(baseline, contradicting, *flags).summary
    assert summary[0] == ("high", "contradicted", "$.tools.search.q")


@pytest.mark.parametrize("policy", ["free", "equivalent", "$.*=free"])
def test_answer_policy_does_not_apply_to_arguments(run_diff, policy):
    baseline, candidate = build_search_turns("It is late."), build_search_turns("it is late")
    assert run_diff(baseline, candidate, "--policy", policy).exit_code == 1
