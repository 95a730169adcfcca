"""The models and the labelled data behind the shipped profile."""

from pathlib import Path

from semdiff.calibration.pairs import LabelledPair, read_pairs
from semdiff.cascade.profile import LanguageGroup
from semdiff.inference.jobs import Model

EMBEDDERS: dict[LanguageGroup, Model] = {
    "english": Model(
        "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    ),
    "multilingual": Model(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
}
NLI_MODELS: dict[LanguageGroup, Model] = {
    "english": Model(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
    ),
    "multilingual": Model(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    ),
}
SECONDARY_NLI_MODELS: dict[LanguageGroup, Model] = {
    "english": Model(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
        "int8",
    ),
}

# The languages of each model's NLI training data, from its model card.
_TRAINING_LANGUAGES = {
    NLI_MODELS["english"].id: "en",
    NLI_MODELS["multilingual"].id: (
        "ar bn de en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta tr uk ur vi zh"
    ),
}


def get_training_languages(nli_model: Model) -> list[str]:
    """Return the languages of a shipped NLI model, and none for any other."""
    return _TRAINING_LANGUAGES.get(nli_model.id, "").split()


def get_data_directory() -> Path:
    """Return the labelled data: within the package in a wheel, and at the root of a checkout."""
    packaged = Path(__file__).with_name("data")
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / "calibration"


def read_shipped_pairs(group: LanguageGroup) -> list[LabelledPair]:
    pattern = "en-*.jsonl" if group == "english" else "??.jsonl"
    return read_pairs(sorted(get_data_directory().glob(pattern)))
