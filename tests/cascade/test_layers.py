"""Each built-in layer alone and as the final layer: what it detects, and what it misses."""

import pytest

from semdiff import SemdiffError, compare

BASE = "The insurer pays the clinic."
REWORDED = "The clinic is paid by the insurer."
NEGATED = "The insurer does not pay the clinic."
SWAPPED = "The clinic pays the insurer."
UNRELATED = "Ferns grow best in the shade."


def get_outcome(expected, actual, *layers, **options):
    verdict = compare(expected, actual, layers=layers or None, **options)
    return verdict.ok, (verdict.differences or verdict.decisions)[0].layer


class TestStructural:
    def test_compares_entities_by_value(self):
        assert get_outcome("Wait 2 hours.", "Wait 120 minutes.", "structural") == (
            True,
            "structural",
        )

    def test_names_changed_entity_within_paraphrase(self):
        [difference] = compare("The fine is $60.", "The fine comes to 80 dollars.").differences
        assert difference.reason == "a fact changed: $60 became 80 dollars"
        assert (difference.layer, difference.score, difference.scorer) == ("structural", None, None)

    @pytest.mark.parametrize(
        ("sentence", "expected_word", "actual_word", "reason"),
        [
            ("Tomorrow {} will ring.", "we", "they", '"we" became "they"'),
            ("Then {} signed.", "he", "she", '"he" became "she"'),
            ("You {} rest.", "should", "have to", '"should" became "have to"'),
            ("Pay {} Friday.", "on", "by", '"on" became "by"'),
            ("Bring {}2 pens.", "", "at least ", 'only one text has "at least"'),
            ("Bring {} 2 pens.", "over", "at least", '"over" became "at least"'),
            ("Ask for {}.", "Maria", "Mario", '"Maria" became "Mario"'),
            ("Louis {} built it.", "XIII", "XII", '"XIII" became "XII"'),
        ],
    )
    def test_detects_function_word_change(self, sentence, expected_word, actual_word, reason):
        [difference] = compare(
            sentence.format(expected_word), sentence.format(actual_word)
        ).differences
        assert (difference.layer, difference.reason) == ("structural", reason)

    def test_fails_unconfirmed_paraphrase_as_final_layer(self):
        assert get_outcome(BASE, REWORDED, "structural") == (False, "structural")


@pytest.mark.models
@pytest.mark.parametrize(
    ("sentence", "expected_word", "actual_word"),
    [
        ("Bake it at {}.", "350 °F", "180 °C"),
        ("Now {} can solve for x.", "we", "you"),
        ("You {} sign.", "must", "have to"),
        ("You {} not smoke.", "must", "may"),
        ("Bring {} 2 pens.", "at least", "no fewer than"),
        ("We ship to the {}.", "US", "USA"),
        ("We ship to {}.", "Holland", "Nederland"),
    ],
)
def test_structural_layer_abstains_on_possible_equivalents(sentence, expected_word, actual_word):
    assert get_outcome(sentence.format(expected_word), sentence.format(actual_word))[1] == "nli"


class TestLexical:
    def test_passes_spacing_emphasis_case_and_final_period(self):
        assert get_outcome(BASE, "the  **insurer** pays\nthe clinic", "lexical") == (
            True,
            "lexical",
        )

    @pytest.mark.parametrize(
        ("expected", "actual"),
        [
            ("Call US now.", "Call us now."),
            ("It uses 3 mW.", "It uses 3 MW."),
            ("Compute 2*3*4.", "Compute 234."),
            ("Edit __init__ now.", "Edit init now."),
            ("Run `Make` now.", "Run `make` now."),
            (BASE, SWAPPED),
        ],
    )
    def test_keeps_meaningful_characters(self, expected, actual):
        assert get_outcome(expected, actual, "lexical") == (False, "lexical")

    def test_fails_paraphrase_and_equal_values(self):
        assert get_outcome(BASE, REWORDED, "lexical") == (False, "lexical")
        assert get_outcome("Wait 2 hours.", "Wait 120 minutes.", "lexical") == (False, "lexical")


@pytest.mark.parametrize("layer", ["cosine", "bertscore"])
class TestSimilarity:
    @pytest.mark.models
    def test_separates_paraphrase_from_unrelated_text(self, layer):
        assert get_outcome(BASE, REWORDED, layer) == (True, layer)
        assert get_outcome(BASE, UNRELATED, layer) == (False, layer)

    @pytest.mark.models
    @pytest.mark.parametrize("changed", [NEGATED, SWAPPED])
    def test_misses_negation_and_role_swap(self, layer, changed):
        texts = [
            text.replace(".", " in Lisbon for a root canal or a crown.") for text in (BASE, changed)
        ]
        assert get_outcome(*texts, layer) == (True, layer)
        assert get_outcome(*texts) == (False, "nli")

    @pytest.mark.models
    def test_separates_dropped_from_added(self, layer):
        longer = f"{BASE} {UNRELATED}"
        assert compare(longer, BASE, layers=[layer]).differences[0].kind == "dropped"
        assert compare(BASE, longer, layers=[layer]).differences[0].kind == "added"

    def test_supports_only_equivalent_mode(self, layer):
        with pytest.raises(SemdiffError, match="only 'equivalent'"):
            compare(BASE, REWORDED, layers=[layer], policy="covers")


class TestNli:
    @pytest.mark.models
    def test_detects_negation_and_role_swap(self):
        assert get_outcome(BASE, REWORDED, "nli") == (True, "nli")
        assert get_outcome(BASE, NEGATED, "nli") == (False, "nli")
        assert get_outcome(BASE, SWAPPED, "nli") == (False, "nli")

    @pytest.mark.models
    def test_requires_entailment_in_both_directions(self):
        narrower = "The insurer pays the clinic by cheque."
        assert get_outcome(BASE, narrower, "nli") == (False, "nli")
        assert get_outcome(narrower, BASE, "nli") == (False, "nli")

    @pytest.mark.models
    def test_misses_unit_case_that_structural_detects(self):
        texts = "The link carries 10 Mb.", "The link carries 10 MB."
        assert get_outcome(*texts, "nli") == (True, "nli")
        assert get_outcome(*texts) == (False, "structural")


@pytest.mark.models
@pytest.mark.parametrize("layer", ["cosine", "bertscore", "nli"])
def test_threshold_option_replaces_final_threshold(layer):
    [passed] = compare(BASE, REWORDED, layers=[layer]).decisions
    assert compare(BASE, REWORDED, layers=[layer], threshold=passed.score).ok
    failed = compare(BASE, REWORDED, layers=[layer], threshold=passed.score + 0.0001).differences
    assert (failed[0].score, failed[0].threshold) == (passed.score, passed.score + 0.0001)
