"""DeBERTa's classifier, optimized for inference: the same outputs from fewer operations.

In transformers, each layer projects all 512 relative positions on every call, and scores every
token against all of them. Here they are projected once, and only those that occur in the input are
scored. The last layer is computed only for the first token, since the classifier reads no other.
"""

from typing import Any

import torch
from torch import Tensor


def can_optimize(config: Any) -> bool:
    """Return whether `config` is of the DeBERTa-v3 family, which `OptimizedDeberta` supports."""
    return (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and config.relative_attention
        and set(config.pos_att_type) == {"c2p", "p2c"}
        and not getattr(config, "conv_kernel_size", 0)
    )


class OptimizedDeberta(torch.nn.Module):
    def __init__(self, network: Any, token_limit: int) -> None:
        super().__init__()
        encoder = network.deberta.encoder
        self.embeddings = network.deberta.embeddings
        self.head = torch.nn.Sequential(network.pooler, network.classifier)
        with torch.no_grad():
            position_embeddings = encoder.get_rel_embedding()
            self.layers = torch.nn.ModuleList(
                _OptimizedLayer(layer, position_embeddings) for layer in encoder.layer
            )
        position_count = len(position_embeddings)
        buckets = encoder.get_rel_pos(torch.empty(token_limit, 0))[0]
        positions = torch.cat([buckets[0, 1:].flip(0), buckets[:, 0]]) + position_count // 2
        self.position_by_distance = torch.nn.Buffer(positions.clamp(0, position_count - 1))
        self.zero_distance_index = token_limit - 1

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """Return the logits, and the hidden states before and after each layer."""
        states = [self.embeddings(input_ids, token_type_ids)]
        length, device = input_ids.shape[1], input_ids.device
        distances = torch.arange(1 - length, length, device=device)
        positions = self.position_by_distance[distances + self.zero_distance_index]
        token_indices = torch.arange(length, device=device)
        position_indices = token_indices[:, None] - token_indices + (length - 1)
        padding_bias = (1 - attention_mask[:, None, None, :]) * -1e30
        for layer in self.layers:
            query_slice = slice(1 if layer is self.layers[-1] else None)
            states.append(layer(states[-1], query_slice, positions, position_indices, padding_bias))
        return self.head(states[-1]), states


class _OptimizedLayer(torch.nn.Module):
    def __init__(self, layer: Any, position_embeddings: Tensor) -> None:
        super().__init__()
        self.layer = layer
        attention = layer.attention.self
        self.head_count = attention.num_attention_heads
        self.scale = (3 * attention.attention_head_size) ** -0.5
        self.position_keys, self.position_queries = (
            torch.nn.Buffer(self._split_heads(projection(position_embeddings)).contiguous())
            for projection in (attention.key_proj, attention.query_proj)
        )

    def forward(
        self,
        states: Tensor,
        query_slice: slice,
        positions: Tensor,
        position_indices: Tensor,
        padding_bias: Tensor,
    ) -> Tensor:
        """Return the output states of the tokens in `query_slice`.

        Args:
            positions: The relative position of each token distance that occurs in the input.
            position_indices: For each pair of tokens, the index of their distance in `positions`.
            padding_bias: The attention bias that masks padding tokens.
        """
        attention = self.layer.attention.self
        queries = self._split_heads(attention.query_proj(states[:, query_slice]))
        keys = self._split_heads(attention.key_proj(states))
        values = self._split_heads(attention.value_proj(states))
        content_to_position = queries @ self.position_keys.index_select(1, positions).mT
        position_to_content = keys @ self.position_queries.index_select(1, positions).mT
        shape = states.shape[0], self.head_count, -1, -1
        scores = (
            queries @ keys.mT
            + content_to_position.gather(-1, position_indices[query_slice].expand(shape))
            + position_to_content.gather(-1, position_indices[query_slice].T.expand(shape)).mT
        )
        context = (scores * self.scale + padding_bias).softmax(-1) @ values
        states = self.layer.attention.output(
            context.transpose(1, 2).flatten(2), states[:, query_slice]
        )
        output: Tensor = self.layer.output(self.layer.intermediate(states), states)
        return output

    def _split_heads(self, states: Tensor) -> Tensor:
        return torch.unflatten(states, -1, (self.head_count, -1)).transpose(-2, -3)
