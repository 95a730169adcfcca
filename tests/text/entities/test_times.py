def test_12_hour_and_24_hour_formats_have_equal_keys(parse_entity):
    assert len({parse_entity(spelling).key for spelling in ("2:30 pm", "2:30 PM", "14:30")}) == 1


def test_time_after_24_00_does_not_wrap_around(extract_keys):
    assert extract_keys("24:30") != extract_keys("00:30")
