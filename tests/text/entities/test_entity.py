import pytest

from semdiff.text.entities.entity import may_be_equal


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("5 mg", "5 mcg"),
        ("5 km", "5 miles"),
        ("20 °C", "20 °F"),
        ("$1500", "$7500"),
        ("9 am", "9 pm"),
        ("03/04/2029", "04/03/2029"),
        ("2.8.1", "2.8.10"),
        ("max_size", "min_size"),
        ("a@example.com", "b@example.com"),
    ],
)
def test_entities_with_similar_text_are_not_equal(parse_entity, first, second):
    assert not may_be_equal(parse_entity(first), parse_entity(second))
