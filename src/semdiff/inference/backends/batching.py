"""Groups tokenized inputs into batches of similar length, to reduce padding."""

from collections.abc import Iterator, Sequence

from semdiff.errors import SemdiffError

_CALL_OVERHEAD_TOKENS = 16  # one more model call costs about as much as this many tokens


def batch_by_length(
    lengths: Sequence[int], token_limit: int, max_batch_tokens: int
) -> Iterator[list[int]]:
    """Yield batches of indices into `lengths`, in ascending order of length.

    Args:
        lengths: The token count of each input.
        token_limit: The model's maximum input length.
        max_batch_tokens: The maximum token count of a padded batch. A longer input is alone.

    Raises:
        SemdiffError: An input exceeds `token_limit`. Every input of every backend is checked here,
            so none is ever truncated.
    """
    if lengths and max(lengths) > token_limit:
        raise SemdiffError(
            f"A claim came to {max(lengths)} tokens, but the model reads only {token_limit} and"
            " semdiff never truncates. If the text is not prose, compare it with"
            " policy='identical'."
        )
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        is_much_longer = batch and length > 1.15 * lengths[batch[0]] + 2
        is_padding_excessive = (
            is_much_longer
            and sum(length - lengths[member] for member in batch) > _CALL_OVERHEAD_TOKENS
        )
        if batch and (length * (len(batch) + 1) > max_batch_tokens or is_padding_excessive):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
