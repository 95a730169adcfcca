"""Preserving comments when a YAML file is rewritten."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from semdiff.io.yaml.layout import YamlLayout, copy_comments
from semdiff.io.yaml.reader import parse_yaml
from semdiff.io.yaml.writer import format_yaml
from support.strategies import JSON_VALUES


def test_comments_follow_their_entries_or_move_to_parent():
    source = """\
# top
a: {x: 1, y: 2}\t# flow
b:
  # above deleted
  deleted: 1  # after deleted
  text: |  # after the indicator
    # part of the text
  # above retained
  retained: "# not a comment"
# end
"""
    target = format_yaml({"a": {"x": 1}, "b": {"retained": 2, "text": "one\ntwo"}})
    expected = """\
# top
a:  # flow
  x: 1
# above deleted
# after deleted
b:
  # above retained
  retained: 2
  text: |-  # after the indicator
    one
    two
# end
"""
    assert copy_comments(source, target) == expected


@given(JSON_VALUES, JSON_VALUES, st.randoms(use_true_random=False))
def test_rewrite_preserves_all_comments_and_value(original_value, updated_value, random):
    text = format_yaml({"value": original_value})
    lines = text.split("\n")
    expected_comments = []
    for index in set(YamlLayout(text).line_indices.values()):
        comment = f"# note {index}"
        expected_comments.append(comment)
        lines[index] = random.choice([f"{comment}\n{lines[index]}", f"{lines[index]} {comment}"])
    text = "\n".join(lines)
    for value in (updated_value, original_value):
        text = copy_comments(text, format_yaml({"value": value}))
        assert repr(parse_yaml(text, Path("file.yaml"))["value"]) == repr(value)
        actual_comments = [comment.text for comment in YamlLayout(text).iterate_comments()]
        assert sorted(actual_comments) == sorted(expected_comments)
