"""DeBERTa-v3's encoder, rearranged for export: the same function, with less work."""

import math
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

_MASKED = -1e4


@torch.no_grad()
def streamline(model: Any, *, first_token_only: bool = False) -> None:
    """Swap a transformers model's encoder for ours. A classifier needs only the first token's last state."""
    model.deberta = Encoder(model.deberta, first_token_only)


class Encoder(torch.nn.Module):
    def __init__(self, deberta: Any, first_token_only: bool) -> None:
        super().__init__()
        self.embeddings, self.original = deberta.embeddings, deberta.encoder
        positions, last = self.original.get_rel_embedding(), self.original.layer[-1]
        self.buckets, self.heads = len(positions), deberta.config.num_attention_heads
        self.layers = torch.nn.ModuleList(
            Layer(layer, positions, first_token_only and layer is last) for layer in self.original.layer
        )

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: object) -> BaseModelOutput:
        states = self.embeddings.LayerNorm(self.embeddings.word_embeddings(input_ids))
        padding = (1 - attention_mask[:, None, None].float()) * _MASKED
        buckets = (self.original.get_rel_pos(states) + self.buckets // 2).clamp(0, self.buckets - 1)
        # A short input has few distances, so only those are scored.
        reach = slice(buckets.min(), buckets.max() + 1)
        places = (buckets - reach.start).expand(states.size(0), self.heads, -1, -1)
        for layer in self.layers:
            states = layer(states, padding, reach, places)
        return BaseModelOutput(last_hidden_state=states)


class Layer(torch.nn.Module):
    def __init__(self, layer: Any, positions: Tensor, first_token_only: bool) -> None:
        super().__init__()
        self.layer, self.first_token_only = layer, first_token_only
        attention = layer.attention.self
        self.heads, self.width = attention.num_attention_heads, attention.attention_head_size
        for parameter in attention.query_proj.parameters():
            parameter /= math.sqrt(3 * self.width)
        self.position_queries = self._by_head(attention.query_proj(positions[None])).contiguous()
        self.position_keys = self._by_head(attention.key_proj(positions[None])).mT.contiguous()

    def forward(self, states: Tensor, padding: Tensor, reach: slice, places: Tensor) -> Tensor:
        attention = self.layer.attention.self
        keys, values = self._by_head(attention.key_proj(states)), self._by_head(attention.value_proj(states))
        if self.first_token_only:
            states, places = states[:, :1], places[:, :, :1]
        queries, keys = self._by_head(attention.query_proj(states)), keys.transpose(2, 3)
        to_position = (queries @ self.position_keys[..., reach]).gather(3, places)
        from_position = (self.position_queries[:, :, reach] @ keys).gather(2, places)
        weights = (queries @ keys + to_position + from_position + padding).softmax(-1)
        states = self.layer.attention.output((weights @ values).transpose(1, 2).flatten(2), states)
        result: Tensor = self.layer.output(self.layer.intermediate(states), states)
        return result

    def _by_head(self, states: Tensor) -> Tensor:
        return states.view(states.size(0), -1, self.heads, self.width).transpose(1, 2)
