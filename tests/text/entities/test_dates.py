from hypothesis import given
from hypothesis import strategies as st


def test_equivalent_spellings_have_equal_keys(parse_entity):
    spellings = "June 4, 2029", "4 June 2029", "4th of June 2029", "2029-06-04"
    assert len({parse_entity(spelling).key for spelling in spellings}) == 1


@given(st.dates().filter(lambda date: 1900 < date.year < 2100))
def test_key_is_independent_of_date_format(parse_entity, date):
    spellings = date.isoformat(), f"{date:%B} {date.day}, {date.year}", f"{date.day} {date:%b %Y}"
    assert len({parse_entity(spelling).key for spelling in spellings}) == 1


def test_impossible_day_is_not_part_of_date(extract_keys):
    assert ("number", 31) in extract_keys("February 31")
