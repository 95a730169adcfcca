import re
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.document import extract_claims


def test_context_includes_heading_introduction_and_antecedent():
    claims = extract_claims(
        "# Fees\nDr. Lee charges $3.50. It is due today.\n\nBring:\n• Cash", "en"
    )
    assert [claim.text_with_context for claim in claims if not claim.is_parent] == [
        "Fees: Dr. Lee charges $3.50.",
        "Fees: Dr. Lee charges $3.50. It is due today.",
        "Fees: Bring: Cash",
    ]


@given(st.data())
def test_claims_preserve_all_words(markdown_strategy, language_strategy, data):
    text = data.draw(markdown_strategy.filter(lambda text: "```" not in text))
    claims = extract_claims(text, data.draw(language_strategy))
    claim_text = " ".join(claim.text for claim in claims)
    word_pattern = re.compile("kiwi|Plum|mango|lychee")
    assert Counter(word_pattern.findall(text)) <= Counter(word_pattern.findall(claim_text))
