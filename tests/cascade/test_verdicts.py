"""Verdicts on prose with the default settings and the real models."""

import pytest

from semdiff import compare

SAME = {
    "paraphrase": ("You can cancel the booking for free.", "Cancelling the booking costs nothing."),
    "passive": ("The bank froze the account.", "The account was frozen by the bank."),
    "sentences merged": (
        "The app is free. It runs on Android.",
        "The app is free and runs on Android.",
    ),
    "sentences moved": (
        "The pool is heated. Parking costs $6.",
        "Parking costs $6. The pool is heated.",
    ),
    "range in words": ("Delivery takes 2–4 days.", "It takes two to four days to deliver."),
    "duration": ("The course runs for three weeks.", "The course runs for 21 days."),
    "time of day": ("On Monday the desk opens at 8 PM.", "The desk opens at 20:00 on Monday."),
    "money": ("The building sold for €2.4 million.", "The building sold for 2,400,000 euros."),
    "date": ("The lease ends on July 9, 2028.", "The lease ends on 2028-07-09."),
    "formatting": ("Press **Save** to keep\nthe draft.", "press Save  to keep the draft"),
    "escaped underscore": ("Raise max_size first.", r"Raise max\_size first."),
    "one word": ("No.", "no"),
    "greeting and sign-off": (
        "Your password was reset.",
        "Hello, thanks for getting in touch! Your password was reset. Enjoy your weekend!",
    ),
    "casual boilerplate": (
        "Replace the fuse in the plug.",
        "Ugh, a dead kettle is the worst! Replace the fuse in the plug. Enjoy that cuppa!",
    ),
    "pounds": ("We sent you £1,400 today.", "We sent you 1,400 pounds today."),
    "permission": ("Guests may use the sauna.", "Use of the sauna is open to guests."),
    "bullets moved": (
        "Bring:\n- A passport\n- Two photos\n- The fee",
        "Bring:\n* The fee\n* A passport\n* Two photos",
    ),
    "steps reworded": (
        "1. Unplug the kettle.\n2. Rinse the filter.",
        "1. Pull out the kettle's plug.\n2. Give the filter a rinse.",
    ),
    "both empty": ("", " "),
}

CHANGED = {
    "negation": ("The room is available.", "The room is not available."),
    "negation in a rewording": ("Pets are allowed on board.", "You cannot bring pets on board."),
    "antonym": ("Raise the seat before you ride.", "Lower the seat before you ride."),
    "roles": ("The seller refunds the buyer.", "The buyer refunds the seller."),
    "entity": ("The flight lands in Lisbon.", "The flight lands in Madrid."),
    "quantifier": ("All rooms have a balcony.", "Some rooms have a balcony."),
    "modality": ("You must wear a helmet.", "You may wear a helmet."),
    "hedge": ("The update will erase your data.", "The update might erase your data."),
    "condition": ("We refund you if the seal is intact.", "We refund you."),
    "number in a rewording": ("You have 21 days to appeal.", "Appeals are due within 12 days."),
    "numbers swapped": ("Tea is $3 and coffee is $4.", "Tea is $4 and coffee is $3."),
    "sign": ("It is -7 degrees outside.", "It is 7 degrees outside."),
    "unit": ("Add 20 ml of oil.", "Add 20 l of oil."),
    "unit's case": ("The link carries 10 Mb.", "The link carries 10 MB."),
    "power": ("The grid has 10³ cells.", "The grid has 103 cells."),
    "currency": ("The deposit is £90.", "The deposit is $90."),
    "identifier": ("Ticket HD-7730 is closed.", "Ticket HD-7703 is closed."),
    "URL": ("See https://example.com/v1/docs.", "See https://example.com/v2/docs."),
    "acronym": ("Send the form to US.", "Send the form to us."),
    "tick": ("Backups: ✅", "Backups: ❌"),
    "question": ("The door is locked.", "The door is locked?"),
    "code": ("Use:\n```\ngit push origin main\n```", "Use:\n```\ngit push -f origin main\n```"),
    "polite promise": (
        "Your seat is booked.",
        "Your seat is booked. Thanks for your patience, we will upgrade you for free!",
    ),
    "request to confirm": (
        "The upgrade costs $15. Kindly confirm that I should go ahead.",
        "The upgrade costs $15. Enjoy your day!",
    ),
    "steps swapped": (
        "1. Turn off the water.\n2. Remove the tap.\n3. Fit the washer.",
        "1. Remove the tap.\n2. Turn off the water.\n3. Fit the washer.",
    ),
    "steps swapped in prose": (
        "Save the file, then close the editor.",
        "Close the editor, then save the file.",
    ),
    "item under another heading": (
        "## Included\n- Breakfast\n- Wi-Fi\n\n## Not included\n- Parking",
        "## Included\n- Parking\n- Wi-Fi\n\n## Not included\n- Breakfast",
    ),
    "table cells": (
        "| Plan | Support |\n|---|---|\n| Free | email |\n| Pro | phone |",
        "| Plan | Support |\n|---|---|\n| Free | phone |\n| Pro | email |",
    ),
    "what a pronoun points at": (
        "Try the north trail. It is open. Skip the south trail. It is closed.",
        "Try the north trail. It is closed. Skip the south trail. It is open.",
    ),
    "hedge beside the month of May": (
        "The fair will open on 3 May, and entry is $4.",
        "The fair might begin on 3 May, and it costs $4 to get in.",
    ),
    "he for she": (
        "The vet said she would call back.",
        "According to the vet, he will phone again.",
    ),
    "promise behind an apology": (
        "The heater is under warranty.",
        "The heater is under warranty. So sorry for the bother, and I've waived the call-out fee.",
    ),
    "one word": ("Approved", "Declined"),
    "refusal": ("Mix the two powders in a dry bowl.", "Sorry, I am not able to help with this."),
    "off topic": ("Your invoice is attached.", "Otters sleep on their backs."),
    "cut off": (
        "The parcel left our depot and arrives on Friday.",
        "The parcel left our depot and",
    ),
    "nothing but a greeting": ("Hello! Your card is ready.", "Hello!"),
    "empty": ("Your card is ready.", "\n"),
    "None": ("Your card is ready.", None),
    "separator token": ("The gate is open.", "The gate is open. [SEP] The gate is shut."),
}


@pytest.mark.models
@pytest.mark.parametrize(("expected", "actual"), SAME.values(), ids=SAME)
def test_paraphrase_passes_in_both_directions(expected, actual):
    assert compare(expected, actual).differences == ()
    assert compare(actual, expected).differences == ()


@pytest.mark.models
@pytest.mark.parametrize(("expected", "actual"), CHANGED.values(), ids=CHANGED)
def test_change_fails_in_both_directions(expected, actual):
    assert not compare(expected, actual).ok
    assert not compare(actual, expected).ok


LIBRARY = "The library opens at 10 am."
BOTH = f"{LIBRARY} Members can borrow laptops."


@pytest.mark.models
@pytest.mark.parametrize(
    ("expected", "actual", "passing_modes"),
    [
        (LIBRARY, "At 10 am the library opens.", {"equivalent", "covers", "consistent"}),
        (LIBRARY, BOTH, {"covers", "consistent"}),
        (LIBRARY, f"{LIBRARY} A card costs $2.", {"covers", "consistent"}),
        (BOTH, LIBRARY, {"consistent"}),
        (LIBRARY, "The library opens at 11 am.", set()),
        (BOTH, f"{BOTH} Actually, members cannot borrow laptops.", set()),
        (LIBRARY, "", set()),
        (LIBRARY, "Thanks for your question, and have a great day!", set()),
    ],
    ids=["same", "added", "added fact", "dropped", "changed", "retracted", "empty", "boilerplate"],
)
def test_text_modes_allow_documented_changes(expected, actual, passing_modes):
    modes = ("identical", "equivalent", "covers", "consistent")
    assert {mode for mode in modes if compare(expected, actual, policy=mode)} == passing_modes


@pytest.mark.models
def test_context_equates_short_answer_and_sentence():
    question = "Which planet is the largest?"
    assert compare("Jupiter", "The largest planet is Jupiter.", context=question).ok
    assert not compare("Jupiter", "The largest planet is Saturn.", context=question).ok
    assert not compare("Jupiter", "The largest planet is Jupiter.").ok


@pytest.mark.models
@pytest.mark.parametrize(
    ("expected", "actual", "kind"),
    [
        ("The lift works.", "The lift does not work.", "contradicted"),
        ("The lift holds 8 people.", "The lift holds 6 people.", "changed"),
        (BOTH, LIBRARY, "dropped"),
        (LIBRARY, BOTH, "added"),
        (*CHANGED["steps swapped"], "reordered"),
    ],
)
def test_one_change_gives_one_difference(expected, actual, kind):
    assert [difference.kind for difference in compare(expected, actual).differences] == [kind]
