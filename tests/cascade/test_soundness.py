"""Properties of the exact layers on generated replies: they pass no change, and fail no layout."""

from hypothesis import assume, given
from hypothesis import strategies as st

from support.exact_layers import get_exact_outcome

SUBJECTS = ["oat milk", "the blue tariff", "seat 14", "Nadia", "express post", "a spare key"]
ANSWERS = ["Yes.", "No.", "Approved.", "Only on weekdays.", "The manager must agree first.", "$40"]
FACTS = [
    "Checkout is at 11 am",
    "Towels cost $4",
    "Dogs are welcome",
    "The sauna is closed",
    "Parking is free for 2 hours",
    "Order HD-7730 has shipped",
]
QUESTION_LAYOUTS = [
    "What about {subject}? {answer}\n",
    "What about {subject}?\n{answer}\n\n",
    "**What about {subject}?**\n\n{answer}\n\n",
    "Q: What about {subject}?\nA: {answer}\n\n",
    "- What about {subject}?\n- {answer}\n",
    "- {subject}: {answer}\n",
    "- {subject}\n  - {answer}\n",
    "{number}. {answer}\n",
    "{number}. {subject}\n- {answer}\n",
    "### {number}. {answer}\n",
    "## {subject}\n{answer}\n\n",
    "{subject}\n\n{answer}\n\n",
    "Item: {subject}\nResult: {answer}\n",
]
FACT_LAYOUTS = [
    "{fact}. ",
    "{fact}.\n\n",
    "- {fact}\n",
    "* {fact}.\n",
    "+ {fact}\n",
    "• {fact}\n",
    "- **{fact}**\r\n",
    "{number}. {fact}\n",
    "{number}) {fact}.\n",
    "> {fact}.\n\n",
    "- 📌 {fact}\n",
    "{fact}. 🎉\n\n",
    "{fact} [{number}]. ",
    "{fact}.[^{number}] ",
]
INTRODUCTIONS = [
    "",
    "Here is the summary:\n\n",
    "## Summary\n\n",
    "<think>Keep it short.</think>\n",
]
FORMULA_FORMATS = ["{}", "The result is {}.", "So y = {} here.", "We get ${}$.", "\\[ {} \\]"]

introductions = st.sampled_from(INTRODUCTIONS)
fact_lists = st.lists(st.sampled_from(FACTS), min_size=2, unique=True)


def format_reply(layout, **columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False))
    return "".join(layout.format(number=number, **row) for number, row in enumerate(rows, 1))


@given(
    introductions,
    st.sampled_from(QUESTION_LAYOUTS),
    st.permutations(SUBJECTS),
    st.lists(st.sampled_from(ANSWERS), min_size=2, max_size=len(SUBJECTS)),
    st.data(),
)
def test_swapped_answers_never_pass(introduction, layout, subjects, answers, data):
    first, second = data.draw(st.permutations(range(len(answers))))[:2]
    assume(answers[first] != answers[second])
    swapped = list(answers)
    swapped[first], swapped[second] = answers[second], answers[first]
    expected, actual = (
        introduction + format_reply(layout, subject=subjects, answer=column)
        for column in (answers, swapped)
    )
    assert get_exact_outcome(expected, actual) != "pass"


@given(introductions, st.sampled_from(FACT_LAYOUTS), fact_lists, st.data())
def test_duplicated_line_fails(introduction, layout, facts, data):
    index = data.draw(st.integers(0, len(facts)))
    duplicated = [*facts[:index], data.draw(st.sampled_from(facts)), *facts[index:]]
    texts = [introduction + format_reply(layout, fact=column) for column in (facts, duplicated)]
    assert get_exact_outcome(*texts) == get_exact_outcome(*reversed(texts)) == "fail"


@given(
    introductions,
    st.sampled_from(
        ["{}", "Net: {}", "The change is {} today.", "- Net: {}", "| A |\n|-|\n| {} |"]
    ),
    st.sampled_from(["{}{}", "{} {}", "{}${}", "{} ${}", "{}{}%", "{} {} EUR", "{}{} °C"]),
    st.sampled_from("-−"),
    st.integers(1, 999),
)
def test_flipped_sign_never_passes(introduction, sentence, amount, minus, number):
    expected, actual = (
        introduction + sentence.format(amount.format(sign, number)) for sign in ("+", minus)
    )
    assert get_exact_outcome(expected, actual) != "pass"


@given(
    st.sampled_from(FORMULA_FORMATS),
    st.permutations(["x", "y", "3", "12", "n"]),
    st.sampled_from("+-"),
    st.sampled_from("*/^"),
    st.sampled_from(["", " "]),
)
def test_moved_bracket_fails(sentence, operands, low, high, space):
    formulas = ["({} {low} {}) {high} {}", "{} {low} ({} {high} {})"]
    expected, actual = (
        sentence.format(formula.replace(" ", space).format(*operands, low=low, high=high))
        for formula in formulas
    )
    assert get_exact_outcome(expected, actual) == "fail"


@given(introductions, st.sampled_from(FACT_LAYOUTS), st.sampled_from(FACT_LAYOUTS), fact_lists)
def test_layout_change_never_fails(introduction, expected_layout, actual_layout, facts):
    expected = format_reply(expected_layout, fact=facts)
    actual = introduction + format_reply(actual_layout, fact=facts)
    assert get_exact_outcome(expected, actual) != "fail"
