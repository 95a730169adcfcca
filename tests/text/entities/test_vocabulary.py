import pytest


@pytest.mark.parametrize(
    ("variant", "canonical", "language"),
    [
        ("5 NİSAN", "5 Nisan", "tr"),
        ("5 MAYIS", "5 Mayıs", "tr"),
        ("SALI", "Salı", "tr"),
        ("5 DAKİKA", "5 dakika", "tr"),
        ("5 MİLYON", "5 milyon", "tr"),
        ("APRİL 5", "April 5", "en"),
        ("DAİLY", "daily", "en"),
        ("half paſt 3", "half past 3", "en"),
    ],
)
def test_lookup_accepts_case_variants_that_str_lower_misses(
    extract_keys, variant, canonical, language
):
    assert extract_keys(variant, language) == extract_keys(canonical, language) != []
