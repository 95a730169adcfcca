import pytest

from semdiff.text.entities.extraction import extract_entities


@pytest.fixture(scope="session")
def parse_entity():
    def parse_single_entity(text):
        [entity] = extract_entities(text, "en")
        return entity

    return parse_single_entity


@pytest.fixture(scope="session")
def extract_keys():
    return lambda text, language="en": [entity.key for entity in extract_entities(text, language)]
