"""What the exact layers pass, fail and leave to the models, by kind of difference."""

import pytest

from semdiff import compare
from support.exact_layers import get_exact_outcome

QUIZ = "Which metal is liquid at 25 °C? A) Iron B) Zinc C) Mercury D) Tin"
CITED = "Visas take 10 days [1]. Fees are waived [2].\n\nSources:\n[1] {}\n[2] {}"

SAME = {
    "citation marker": ("Owls hunt at night.", "Owls hunt at night [2][4]."),
    "other citation number": ("Owls hunt at night [1].", "Owls hunt at night [3]."),
    "citation styles": ("Owls hunt at night.[^a]", "Owls hunt at night【7:1†owls.pdf】."),
    "source list": ("Visas take 10 days. Fees are waived.", CITED.format("a.pdf", "Fee Guide")),
    "source spelling": (CITED.format("Visa Rules", "b.md"), CITED.format("visa_rules.pdf", "b.md")),
    "attribution": ("Owls hunt at night.", "Based on the retrieved context, owls hunt at night."),
    "leading emoji": ("🔔 The shop opens today.", "### 🛒 The shop opens today."),
    "trailing emoji": ("The shop opens today.", "The shop opens today! 🥳🥳"),
    "menu path": ("Open Tools > Options.", "Open **Tools** → **Options**."),
    "fraction": ("It is 0.75 full.", r"It is $\tfrac{3}{4}$ full."),
    "degrees": ("Turn by 45°.", r"Turn by \(45^{\circ}\)."),
    "display formula": ("(a + 1)/(b - 2) = 5", "$$\n\\frac{a+1}{b-2}\n= 5\n$$"),
    "power": ("Use 4x² + 1 here.", "Use $4 x^{2}+1$ here."),
    "redundant brackets": ("Take (2 * n) + 1 steps.", "Take 2n + 1 steps."),
    "boxed choice": ("Answer: (D)", r"The answer is $\boxed{\text{D}}$."),
    "choice with its text": ("C", "C) Mercury"),
    "UTC": ("Sent at 2029-01-05T17:30:00Z.", "Sent at 2029-01-05 17:30:00.000+00:00."),
    "one instant": ("Join at 4 pm EST.", "Join at 1 pm PST."),
    "digit groups": ("It weighs 3,750 kg.", "It weighs 3\u202f750 kg."),
    "fraction of a scale": ("We raised $250,000.", "We raised a quarter of a million dollars."),
    "midnight": ("It closes at midnight.", "It closes at 12 at night."),
    "nested bullets": (
        "1. Suite\n   - Two beds\n   - Sea view",
        "1. Suite\n- Sea view\n- Two beds",
    ),
    "independent sentences": (
        "Lunch is free. Buses run hourly.",
        "Buses run hourly. Lunch is free.",
    ),
    "sections": ("# Pros\n- Light\n# Cons\n- Loud", "# Cons\n- Loud\n# Pros\n- Light"),
    "repeated list number": ("1. Open it\n2. Shut it", "1. Open it\n1. Shut it"),
}
CHANGED = {
    "numbered answers": ("1. Pass\n2. Fail\n3. Pass", "1. Pass\n2. Pass\n3. Fail"),
    "inline answers": ("1. No 2. No 3. Yes", "1. Yes 2. No 3. No"),
    "numbered headings": ("## 1. Kim\n## 2. Raj", "## 1. Raj\n## 2. Kim"),
    "ranked bullets": ("Ranked by size:\n- Peru\n- Chile", "Ranked by size:\n- Chile\n- Peru"),
    "respectively": (
        "Tea and jam cost $2 and $5 respectively.",
        "Tea and jam cost $5 and $2 respectively.",
    ),
    "duplicate row": ("| A |\n|-|\n| Soup |", "| A |\n|-|\n| Soup |\n| Soup |"),
    "duplicate code": ("Run:\n```\nmake\n```", "Run:\n```\nmake\n```\n```\nmake\n```"),
    "reworded duplicate": ("We sent the invoice.", "The invoice went out. The invoice went out."),
    "code under other text": (
        "To keep it:\n```\nls\n```\nTo drop it:\n```\nrm x\n```",
        "To drop it:\n```\nls\n```\nTo keep it:\n```\nrm x\n```",
    ),
    "signs": ("+ €20\n+ €35", "- €20\n- €35"),
    "diff": ("- cache on\n+ cache off", "+ cache on\n- cache off"),
    "brackets": ("Compute (p - q) / 4.", "Compute p - q / 4."),
    "brackets around words": ("Use (net + tax) * rate.", "Use net + tax * rate."),
    "LaTeX grouping": (r"It is $2^{n+1}$.", r"It is $2^n + 1$."),
    "interval": ("Valid on [1, 7].", "Valid on [1, 7)."),
    "list": ("The call returns [1].", "The call returns [2]."),
    "index": ("The name is in fields[1].", "The name is in fields[2]."),
    "factorial": ("We have 9! seatings.", "We have 9 seatings."),
    "plus-minus": ("The error is ±2.", "The error is 2."),
    "rating": ("Service: ★★★☆☆", "Service: ★★☆☆☆"),
    "status": ("🟢 Payments", "🟠 Payments"),
    "emoji as a value": ("Reaction: 😍", "Reaction: 🤢"),
    "set operator": ("Take S ∪ T.", "Take S ∩ T."),
    "strikethrough": ("Bring ~~pens~~ paper.", "Bring pens ~~paper~~."),
    "meaningful emphasis": ("Winners are in bold: **Al**, Jo", "Winners are in bold: Al, **Jo**"),
    "flag": ("Run grep -v on it.", "Run grep -V on it."),
    "element": ("The sample has Co in it.", "The sample has CO in it."),
    "directory": ("Type cd ..", "Type cd ."),
    "version": ("Upgrade it to 5.10 now.", "Upgrade it to 5.1 now."),
    "precision": ("To two decimal places it is 7.50.", "To two decimal places it is 7.5."),
    "currency": ("Pay US$15.", "Pay CA$15."),
    "percent": ("Growth was 8%.", "Growth was 8."),
    "time zone": ("Join at 10:00 UTC.", "Join at 10:00 JST."),
    "source": (CITED.format("a.pdf", "b.pdf"), CITED.format("a.pdf", "c.pdf")),
    "swapped sources": (CITED.format("a.pdf", "b.pdf"), CITED.format("b.pdf", "a.pdf")),
    "placeholder": ("Dear Ines, it shipped.", "Dear {{ first_name }}, it shipped."),
}
UNDECIDED = {
    "unrelated numbers": ("Pack 3 shirts.", "Our office employs 40 engineers."),
    "equal formulas": ("Use x + y here.", "Use y + x here."),
    "rounded formula": ("It is 5/6 full.", "It is 0.83 full."),
    "reworded copy": ("1. Yes\n2. Yes", "1. Yes\n2. Yes, it is"),
    "counted copies": ("- Soup\n- Soup", "Two soups"),
    "second thanks": ("Thanks! It shipped on time. Thanks!", "Thanks! It shipped on time."),
    "capital": ("We sell Polish here.", "We sell polish here."),
    "footnote with content": ("Bags are free.", "Bags are free.[^1]\n\n[^1]: Not on light fares."),
    "prices": ("It costs $5 or $10.", "It costs 5 or 10."),
    "unknown command": (r"It is $\foo{2}$.", "It is 2."),
    "count and size": ("Buy 2 500 ml bottles.", "Buy two bottles of 500 ml."),
    "approximate zone": ("Join at 3 pm ET.", "Join at 3 pm EST."),
}
MOVED = {
    "questions": ("Is it vegan? Yes. Is it raw? No.", "Is it vegan? No. Is it raw? Yes."),
    "titles": ("Keep\n\nPhotos\n\nDelete\n\nLogs", "Keep\n\nLogs\n\nDelete\n\nPhotos"),
    "records": (
        "Name: Kim\nState: active\nName: Raj\nState: banned",
        "Name: Kim\nState: banned\nName: Raj\nState: active",
    ),
    "parallel sentences": (
        "Kim ordered a lamp. The parcel was lost. Raj ordered a rug. Delivery went well.",
        "Kim ordered a lamp. Delivery went well. Raj ordered a rug. The parcel was lost.",
    ),
    "unindented bullets": ("1. Kim\n- hired\n2. Raj\n- fired", "1. Kim\n- fired\n2. Raj\n- hired"),
    "table cell": (
        "| | Mon | Tue |\n|-|-|-|\n| Kim | x | |",
        "| | Mon | Tue |\n|-|-|-|\n| Kim | | x |",
    ),
}


@pytest.mark.parametrize(
    ("texts", "outcome"),
    [
        pytest.param(texts, outcome, id=f"{outcome}: {name}")
        for outcome, cases in {"pass": SAME, "fail": CHANGED, "abstain": UNDECIDED}.items()
        for name, texts in cases.items()
    ],
)
def test_exact_outcome_in_both_directions(texts, outcome):
    assert get_exact_outcome(*texts) == get_exact_outcome(*reversed(texts)) == outcome


@pytest.mark.models
@pytest.mark.parametrize("texts", MOVED.values(), ids=MOVED)
def test_moved_answer_fails(texts):
    assert not compare(*texts).ok


@pytest.mark.models
def test_shuffled_sentences_pass():
    sentences = ["The pool is heated.", "Parking costs $6.", "Dogs are welcome.", "Wi-Fi is free."]
    assert compare(" ".join(sentences), " ".join(reversed(sentences))).differences == ()


@pytest.mark.parametrize(
    ("expected", "actual", "context", "outcome"),
    [
        ("C", "**C.** Mercury", QUIZ, "pass"),
        ("Mercury", "The answer is C.", QUIZ, "pass"),
        ("C", "Answer: B", QUIZ, "fail"),
        ("12", "12 feet", "How many metres is it?", "fail"),
        ("12", "12 metres", "How many metres is it?", "abstain"),
        ("12", "12%", "What percent is it?", "abstain"),
        ("- Mars\n- Venus", "- Venus\n- Mars", "List them from largest to smallest.", "fail"),
    ],
)
def test_context_supplies_options_units_and_order(expected, actual, context, outcome):
    assert get_exact_outcome(expected, actual, context=context) == outcome


@pytest.mark.parametrize("mode", ["equivalent", "covers", "consistent"])
@pytest.mark.parametrize(
    "loop", [" Have a nice day." * 9, " It is very" + " very" * 30, "好的" * 20]
)
def test_loop_fails_in_every_mode(mode, loop):
    [difference, *_] = compare("We shipped it.", f"We shipped it.{loop}", policy=mode).differences
    assert "loop" in difference.reason


@pytest.mark.models
@pytest.mark.parametrize(
    ("actual", "layer"),
    [("You will be travelling for 12 hours.", "structural"), ("Bake it for 2 hours.", "nli")],
)
def test_entities_are_compared_only_between_related_sentences(actual, layer):
    assert compare("The trip takes 11 hours.", actual).differences[0].layer == layer


def test_decision_lists_ignored_spans():
    [decision] = compare("🔔 Owls hunt at night.", "Owls hunt at night [2].").decisions
    assert decision.ignored == (
        ("expected", "🔔", "decorative emoji"),
        ("actual", "[2]", "citation"),
    )


@pytest.mark.models
def test_decision_lists_boilerplate():
    [decision] = compare("The gate is open.", "The gate is open. Have a nice day!").decisions
    assert decision.ignored == (("actual", "Have a nice day!", "boilerplate"),)
