import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.entities.extraction import extract_entities

expressions = st.recursive(
    st.integers(1, 9).map(str),
    lambda operands: st.builds("({} {} {})".format, operands, st.sampled_from("+*"), operands),
    max_leaves=4,
)


@given(expressions, expressions)
def test_value_equals_python_value(parse_entity, left, right):
    formula = f"{left} * {right}"
    assert parse_entity(formula).sample_value == pytest.approx(eval(formula))


@pytest.mark.parametrize(
    "text", ["3-5 days", "w/o tax", "Plan A - 3 nights", "It is 47!", "a 2x zoom", "I'm (a) sure"]
)
def test_prose_has_no_formula(text):
    assert "formula" not in [entity.kind for entity in extract_entities(text, "en")]
