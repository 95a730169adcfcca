"""Long texts are never truncated: a change is detected at any position."""

from itertools import product

import pytest

from semdiff import SemdiffError, compare

WORKERS = ("The porter", "The chef", "Our gardener", "The night guard", "A cleaner", "The manager")
ACTS = ("checks", "sweeps", "unlocks", "airs", "paints", "inspects")
ROOMS = ("cellar", "attic", "lobby", "garage", "pantry", "laundry")
CHORES = [
    f"{worker} {act} the {room} when the hotel is quiet"
    for room, act, worker in product(ROOMS, ACTS, WORKERS)
]
LONG = ". ".join(CHORES) + "."
RUN_ON = " and ".join(chore.lower() for chore in CHORES[::3][:64])


@pytest.mark.models
def test_change_in_last_sentence_of_2000_words_fails():
    assert len(LONG.split()) > 2000
    expected, actual = "Visitors can enter the roof.", "Visitors are barred from the roof."
    [difference] = compare(f"{LONG} {expected}", f"{LONG} {actual}").differences
    assert (difference.expected, difference.actual, difference.layer) == (expected, actual, "nli")


@pytest.mark.models
def test_paraphrase_in_last_sentence_of_2000_words_passes():
    verdict = compare(f"{LONG} The roof is closed.", f"{LONG} The roof is not open.")
    assert verdict.differences == ()


@pytest.mark.models
@pytest.mark.parametrize("relative_position", [0, 0.3, 0.7, 1])
@pytest.mark.parametrize("change", ["the sauna is not open", "the sauna is closed"])
def test_change_in_700_unpunctuated_words_fails(relative_position, change):
    clauses = RUN_ON.split(" and ")
    index = round(relative_position * len(clauses))
    expected, actual = (
        " and ".join([*clauses[:index], clause, *clauses[index:]])
        for clause in ("the sauna is open", change)
    )
    assert len(expected.split()) > 700
    verdict = compare(expected, actual)
    assert any(
        "sauna" in f"{difference.expected} {difference.actual}"
        for difference in verdict.differences
    )


@pytest.mark.models
def test_field_reports_at_most_three_differences():
    verdict = compare(
        ". ".join(CHORES[:10]), ". ".join(f"Bus {line} is late" for line in "ABCDEFGH")
    )
    assert len(verdict.differences) == 3
    assert "stopped after 3 differences" in str(verdict)


def test_model_call_limit_is_checked_before_scoring():
    rows = [f"{chore} in wing {wing}." for chore in CHORES for wing in "ABCDEFG"]
    expected = " ".join(rows)
    with pytest.raises(SemdiffError, match="5,000 model calls"):
        compare(expected, expected.replace("quiet", "calm"))
