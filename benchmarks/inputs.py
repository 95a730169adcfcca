"""Generates deterministic benchmark inputs of any size."""

import json
import random
from itertools import islice, product
from pathlib import Path

REPLY_PAIRS_PATH = Path(__file__).resolve().parents[1] / "calibration" / "en-replies.jsonl"
SENTENCE_TEMPLATE = "The {side} {device} in block {block} was serviced last spring."
REWORDED_TEMPLATE = "Last spring we had the {side} {device} in block {block} serviced."
VOCABULARY = "the order refund card parcel week address account item price delivery receipt".split()  # noqa: SIM905
WORDS_PER_SENTENCE = 12
RUN_SEEDS = {"baseline": "old", "candidate": "new"}
"""The random seeds of the generated runs in docs/reference/benchmarks.md."""
SUITE_CHECKS = [{"contains": "order"}, {"forbidden": "secret"}, {"max_words": 80}]


def write_file(name, content):
    """Write a string unchanged, and other `content` as JSON or JSONL. Return `name`."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        if isinstance(content, str):
            file.write(content)
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in content)
        else:
            json.dump(content, file)
    return name


def sample_reply_pairs(count, label=None):
    """Return `count` shipped pairs as `(expected, actual, context)`, optionally of one `label`."""
    lines = REPLY_PAIRS_PATH.read_text(encoding="utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if label in (None, row["label"])]
    sample = random.Random(0).sample(rows, count)
    return [(row["expected"], row["actual"], row.get("context")) for row in sample]


def generate_records(count, price=5):
    """Return `count` objects with five leaf values each."""
    return [
        {"id": index, "name": f"item {index}", "price": price, "tags": ["new", "sale"]}
        for index in range(count)
    ]


def generate_sentences(count, template=SENTENCE_TEMPLATE):
    """Return `count` distinct sentences."""
    values = product(range(count), ("north", "south", "east"), ("pump", "fan", "boiler", "lift"))
    return [
        template.format(block=block, side=side, device=device)
        for block, side, device in islice(values, count)
    ]


def generate_prose(rng, word_count, vocabulary=VOCABULARY):
    """Return sentences of random words, with at most `word_count` words in total."""
    sentence_count = max(word_count // WORDS_PER_SENTENCE, 1)
    sentence_length = min(word_count, WORDS_PER_SENTENCE)
    sentences = (rng.choices(vocabulary, k=sentence_length) for _ in range(sentence_count))
    return " ".join(" ".join(words).capitalize() + "." for words in sentences)


def generate_scenario(seed, turn_count=30, word_count=60, variant="a", fee=5):
    """Return chat messages as a client logs them, with a tool call and its result per six turns.

    `variant` sets the call IDs and the model name, and `fee` sets the amount in one answer.
    """
    rng = random.Random(seed)
    messages = []
    for index in range(turn_count // 6):
        arguments = f'{{"id":{index},"query":"{generate_prose(rng, 3)}"}}'
        function = {"name": "find", "arguments": arguments}
        call = {"id": f"call_{variant}{index}", "type": "function", "function": function}
        question = generate_prose(rng, word_count // 3)
        tool_result = generate_prose(rng, word_count)
        answer = generate_prose(rng, word_count)
        second_question = generate_prose(rng, word_count // 3)
        second_answer = f"It costs ${fee if index == 0 else 5}. {generate_prose(rng, word_count)}"
        messages += [
            {"role": "user", "content": question},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": json.dumps([tool_result])},
            {"role": "assistant", "content": answer, "model": variant},
            {"role": "user", "content": second_question},
            {"role": "assistant", "content": second_answer},
        ]
    return messages


def build_conversation(answers):
    """Return chat messages in which each of `answers` follows the same user message."""
    messages = []
    for answer in answers:
        messages += [
            {"role": "user", "content": "Go on."},
            {"role": "assistant", "content": answer},
        ]
    return messages
