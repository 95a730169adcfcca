"""Routing by language, and exact rules in other languages."""

import pytest

from semdiff import SemdiffError, compare
from semdiff.text.language import (
    detect_language,
)

# A sentence, its rewording and its negation.
SENTENCES = {
    "de": (
        "Wir haben Ihre Bestellung storniert.",
        "Ihre Bestellung wurde von uns storniert.",
        "Wir haben Ihre Bestellung nicht storniert.",
    ),
    "es": (
        "La tienda abre todos los domingos.",
        "Todos los domingos la tienda está abierta.",
        "La tienda nunca abre los domingos.",
    ),
    "fr": (
        "Nous avons reçu votre paiement.",
        "Votre paiement nous est parvenu.",
        "Nous n'avons pas reçu votre paiement.",
    ),
    "ru": (
        "Мы отправили ваш заказ.",
        "Ваш заказ был отправлен нами.",
        "Мы не отправили ваш заказ.",
    ),
    "ja": ("この商品は返品できます。", "この商品は返品が可能です。", "この商品は返品できません。"),
    "zh": ("我们已经收到您的付款。", "您的付款我们已收到。", "我们还没有收到您的付款。"),
}


@pytest.mark.models
@pytest.mark.parametrize(("text", "reworded", "negated"), SENTENCES.values(), ids=SENTENCES)
def test_other_languages_use_multilingual_models(text, reworded, negated):
    [decision] = compare(text, reworded).decisions
    [difference] = compare(text, negated).differences
    assert "mDeBERTa" in decision.scorer
    assert difference.scorer == decision.scorer


@pytest.mark.models
@pytest.mark.parametrize(
    "reply",
    [
        "OK",
        "Canberra",
        "No",
        "Done.",
        "São Paulo",
        "42",
        "Déjà vu",
        "Los Angeles",
        "n/a",
        "👍",
        "π",
    ],
)
def test_short_english_reply_uses_english_models(reply):
    assert detect_language(reply, reply) == "en"
    difference = compare(reply, "Sydney").differences[0]
    assert "mDeBERTa" not in (difference.scorer or "")


@pytest.mark.models
@pytest.mark.parametrize("profile", [None, "english"])
@pytest.mark.parametrize(
    "sentence",
    [
        "Huayna Capac, Tupac Yupanqui and Atahualpa {} Tawantinsuyu from Cusco.",
        "Manco Capac married Mama Ocllo, {} Qosqo, fathered Sinchi Roca, died young.",
        "Väinö Linna, Aleksis Kivi, Eino Leino: authors widely {} across Jyväskylä schools.",
        "Foods {}: quinoa, kiwicha, maca, lucuma, camu camu, sacha inchi",
    ],
)
def test_english_with_many_names_uses_english_models(sentence, profile):
    verdict = compare(sentence.format("praised"), sentence.format("banned"), profile=profile)
    assert "DeBERTa-v3-base-mnli-fever-anli" in verdict.differences[0].scorer


def test_numbers_use_locale_separators():
    sentence = "Die Gebühr für dieses Konto beträgt {} im Jahr."
    assert compare(sentence.format("1.200,50 €"), sentence.format("1200,5 Euro")).ok
    assert not compare(sentence.format("1.200 €"), sentence.format("1,20 €")).ok


@pytest.mark.parametrize(
    ("sentence", "value", "equal_value", "different_value"),
    [
        (
            "La tienda del centro cierra todos los días a las {}.",
            "19:00",
            "7 de la tarde",
            "7 de la mañana",
        ),
        ("Le magasin du centre ferme tous les jours à {}.", "19 h 30", "19:30", "19 h"),
        (
            "El trayecto en autobús hasta la playa dura {}.",
            "90 minutos",
            "1 hora y media",
            "1 hora",
        ),
        ("Su maleta puede pesar como máximo {} en este vuelo.", "23 kg", "23.000 g", "23 libras"),
    ],
)
def test_times_and_amounts_are_compared_by_value(sentence, value, equal_value, different_value):
    assert compare(sentence.format(value), sentence.format(equal_value)).ok
    assert not compare(sentence.format(value), sentence.format(different_value)).ok


def test_language_change_fails():
    [difference] = compare(
        "We have cancelled your order and will send the money back to you.",
        "Wir haben Ihre Bestellung storniert und senden Ihnen das Geld zurück.",
    ).differences
    assert difference.kind == "changed"
    assert difference.reason == "the language changed from English to German"


def test_unsupported_language_raises():
    with pytest.raises(SemdiffError, match=r"Finnish.*not trained"):
        compare(
            "Tilauksesi on lähetetty ja se saapuu kotiisi huomenna.",
            "Tilauksesi on peruttu eikä se saavu kotiisi huomenna.",
        )


@pytest.mark.models
def test_profile_option_selects_shipped_profile():
    [difference] = compare(
        "The shop is open.", "The shop is shut.", profile="multilingual"
    ).differences
    assert "mDeBERTa" in difference.scorer
