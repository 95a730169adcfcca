import pytest


@pytest.fixture
def cache_directory(monkeypatch, tmp_path):
    """The directory of an empty score cache, which does not exist yet."""
    directory = tmp_path / "scores"
    monkeypatch.setenv("SEMDIFF_CACHE_DIR", str(directory))
    return directory


@pytest.fixture
def text_pairs():
    """Sixteen pairs that need a model: alternately a paraphrase and a negation."""
    return [
        (f"The {subject} is open today.", f"Today the {subject} is {state}.")
        for subject in ("gate", "shop", "pool", "clinic", "bridge", "museum", "lab", "garage")
        for state in ("open", "not open")
    ]
