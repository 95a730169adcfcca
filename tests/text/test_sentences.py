import unicodedata
from collections import Counter
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from semdiff.text.document import extract_claims
from semdiff.text.sentences import MAX_CLAIM_TOKENS, estimate_token_count, split_into_chunks

SENTENCES = [f"Runner {number} crosses the line!" for number in range(40)]


def test_quoted_passage_is_split_into_sentences():
    text = '"' + " ".join(SENTENCES[:4]) + '"'
    assert [claim.text for claim in extract_claims(text, "en")] == SENTENCES[:4]


def test_long_parenthetical_is_split_at_sentence_boundaries():
    text = "(" + " ".join(SENTENCES) + ")"
    chunks = [claim.text for claim in extract_claims(text, "en")]
    assert len(chunks) > 1
    assert " ".join(chunks) == text


@given(st.lists(st.sampled_from(["fig ", "quince, ", "苹果", "x" * 300]), min_size=1, max_size=400))
def test_chunks_fit_token_limit_and_cover_sentence(parts):
    sentence = "".join(parts).strip()
    chunks = split_into_chunks(sentence)
    assert max(map(estimate_token_count, chunks)) <= MAX_CLAIM_TOKENS
    assert Counter(sentence.replace(" ", "")) <= Counter("".join(chunks))


def test_unicode_normalization_input_length_is_bounded():
    # Normalization takes quadratic time on a long run of combining characters.
    with mock.patch("unicodedata.normalize", wraps=unicodedata.normalize) as normalize:
        assert extract_claims("a" + "\u0316\u0301" * 5000, "en")
    assert max(len(call.args[1]) for call in normalize.call_args_list) <= 1000
