"""Properties of batching by token count."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semdiff import SemdiffError
from semdiff.inference.backends.batching import batch_by_length

TOKEN_LIMIT = 100
LENGTHS = st.lists(st.integers(1, TOKEN_LIMIT), max_size=40)
MAX_BATCH_TOKENS = st.integers(0, 1000)


@given(LENGTHS, MAX_BATCH_TOKENS)
def test_batches_contain_each_index_once_in_ascending_length(lengths, max_batch_tokens):
    batches = list(batch_by_length(lengths, TOKEN_LIMIT, max_batch_tokens))
    indices = [index for batch in batches for index in batch]
    assert all(batches)
    assert sorted(indices) == list(range(len(lengths)))
    assert [lengths[index] for index in indices] == sorted(lengths)


@given(LENGTHS, MAX_BATCH_TOKENS)
def test_padded_batch_fits_maximum_or_has_one_input(lengths, max_batch_tokens):
    for batch in batch_by_length(lengths, TOKEN_LIMIT, max_batch_tokens):
        padded_token_count = len(batch) * max(lengths[index] for index in batch)
        assert len(batch) == 1 or padded_token_count <= max_batch_tokens


def test_similar_lengths_share_batch_and_much_longer_input_does_not():
    assert list(batch_by_length([11, 90, 10, 12], TOKEN_LIMIT, 1000)) == [[2, 0, 3], [1]]


@given(LENGTHS, MAX_BATCH_TOKENS)
def test_input_over_token_limit_raises_before_first_batch(lengths, max_batch_tokens):
    with pytest.raises(SemdiffError, match="never truncates"):
        next(batch_by_length([*lengths, TOKEN_LIMIT + 1], TOKEN_LIMIT, max_batch_tokens))
