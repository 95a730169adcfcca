"""Separating a reply's leading reasoning from its answer."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.reasoning import split_reasoning

TAG_PAIRS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</THINKING>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
]
PROSE_FRAGMENTS = ["Yes", "no", ".", ":", " ", "\n", '"', "{", "<", "[", "字"]
PROSE = st.lists(st.sampled_from(PROSE_FRAGMENTS)).map("".join)
MARKUP = st.lists(
    st.sampled_from([*PROSE_FRAGMENTS, "`", "```", *(tag for pair in TAG_PAIRS for tag in pair)])
).map("".join)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("\ufeff\n<think>\n\n</think>\n\nOpen.", "Open."),
        ("<think>a</think>\n[THINK]b[/THINK] Open.", "Open."),
        ("<think>a</think>\n\n    return 1\n", "    return 1\n"),
        ("<think>What does `</think>` do?</think>It closes.", "It closes."),
        ("<think>Call `f`</think>```\nf()\n```", "```\nf()\n```"),
        ("<think>a</think>Open.\n</think>\n\nBye.", "Open.\n</think>\n\nBye."),
        ("<think>It is open.", ""),
        ("<think>It is open.</thought>Open.", ""),
        ("<think>It is open.</think> \n", ""),
        ("Check the hours.\r\n</think>\r\n\r\nOpen.", "Open."),
        ('They ask "when".</think>Open.', "Open."),
        (" Check the hours. </think> Open.", "Open."),
        ("Draft\n```\nf()\n```\n</thought>\n[1]", "[1]"),
        ("</think>\nOpen.", "Open."),
        ("It is open.\n</think>\n", ""),
    ],
)
def test_leading_reasoning_is_removed(text, answer):
    assert split_reasoning(text).answer == answer


@pytest.mark.parametrize(
    "text",
    [
        "Open. <think>Really?</think> Yes.",
        "Open.\n<think>\nReally?\n</think>\n\nYes.",
        'Open.\n<think depth="1">\nReally?\n</think>\n\nYes.',
        "<thinker>Kant</thinker> wrote it.",
        "Split the reply at </think> and keep the rest.",
        "Two tags exist. </think> ends the block.",
        "Two tags exist.\n1. </think> Ends the block.",
        "The closing tag is:\n</think>\nRemove it.",
        "标签</think>表示结束。",
        "Remove `</think>` first.",
        "Try ``Hm.</think>Hi`` first.",
        "Example\n````\n```\nHm.\n</think>\n\nHi\n````",
        "Example\n\n    </think>\n\nRemove it.",
        'It returned {"raw": "Say \\"hm\\".</think>Hi"}.',
        "{'raw': 'Hm.</think>Hi'}",
        "Open.\n</reasoning>\nYes.",
    ],
)
def test_tag_that_does_not_delimit_leading_reasoning_is_content(text):
    assert split_reasoning(text) == ("", text)


@given(MARKUP)
def test_parts_concatenate_to_text(text):
    assert "".join(split_reasoning(text)) == text


@given(st.lists(st.tuples(st.sampled_from(TAG_PAIRS), PROSE), min_size=1), MARKUP)
def test_blocks_never_consume_any_of_the_answer(blocks, suffix):
    reasoning = "".join(f"{opening}{body}{closing}\n" for (opening, closing), body in blocks)
    assert split_reasoning(f"{reasoning}Yes{suffix}") == (reasoning, f"Yes{suffix}")


@pytest.mark.parametrize("unit", ["<think>", "<think></think>", " ", "\n", "`", "[ ", "```\n", "a"])
def test_time_is_linear(unit):
    start = time.process_time()
    split_reasoning(f"{unit * 50_000}</think>{unit * 50_000}")
    assert time.process_time() - start < 2
