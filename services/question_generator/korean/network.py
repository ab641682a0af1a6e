"""Lee, Hwang and Lee's network: a BERT encoder, a Transformer decoder and a pointer-generator.

The decoder writes morphemes, as in the paper. It is small, because there are few questions to learn from,
and it knows few words: a copied word is known to it by the encoder's state at the place it came from.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from services.question_generator.korean.source import PAD, PLACES, TAGS, UNKNOWN

WIDTH, HEADS, LAYERS = 256, 4, 3
MAX_LENGTH = 72
_DROPOUT = 0.15
_NEVER = -1e4


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.key_value = nn.Linear(WIDTH, 2 * WIDTH)

    def forward(self, states: Tensor, keys_values: Tensor, bias: Tensor) -> Tensor:
        keys, values = keys_values[..., :WIDTH], keys_values[..., WIDTH:]
        query, keys, values = (
            x.reshape(x.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)
            for x in (self.query(states), keys, values)
        )
        weights = (query @ keys.transpose(2, 3) * (WIDTH // HEADS) ** -0.5 + bias).softmax(-1)
        mixed: Tensor = self.out((weights @ values).transpose(1, 2).flatten(2))
        return mixed


class Layer(nn.Module):
    def __init__(self, *, decodes: bool) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2 + decodes))
        self.own = Attention()
        if decodes:
            self.cross = Attention()
        self.feed = nn.Sequential(nn.Linear(WIDTH, 3 * WIDTH), nn.GELU(), nn.Linear(3 * WIDTH, WIDTH))
        self.drop = nn.Dropout(_DROPOUT)

    def forward(
        self, states: Tensor, bias: Tensor, past: Tensor, source: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """The new states, and `past` with their keys and values added."""
        normed = self.norms[0](states)
        fresh = self.own.key_value(normed)
        past = torch.cat([past.to(fresh.dtype), fresh], 1)
        states = states + self.drop(self.own(normed, past, bias))
        if source:
            states = states + self.drop(self.cross(self.norms[2](states), *source))
        return states + self.drop(self.feed(self.norms[1](states))), past


class Network(nn.Module):
    """Everything after BERT. With `copies` off it is the paper's plain Transformer decoder."""

    def __init__(self, bert_width: int, words: int, *, copies: bool) -> None:
        super().__init__()
        self.copies = copies
        self.from_bert = nn.Linear(2 * bert_width, WIDTH)
        self.words, self.tags = nn.Embedding(words, WIDTH), nn.Embedding(len(TAGS) + 1, WIDTH)
        self.places, self.steps = nn.Embedding(PLACES, WIDTH), nn.Embedding(MAX_LENGTH, WIDTH)
        for table in (self.words, self.tags, self.places, self.steps):
            nn.init.normal_(table.weight, std=0.3)
        self.encoder = nn.ModuleList(Layer(decodes=False) for _ in range(2))
        self.decoder = nn.ModuleList(Layer(decodes=True) for _ in range(LAYERS))
        self.encoded, self.decoded = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.drop = nn.Dropout(_DROPOUT)
        self.prior = nn.Parameter(torch.zeros(words))
        if copies:
            self.copied, self.pointer = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
            self.trail, self.gate = nn.Linear(WIDTH, 4), nn.Linear(2 * WIDTH, 1)

    def encode(
        self, bert: Tensor, first: Tensor, last: Tensor, source: Tensor, tags: Tensor, places: Tensor
    ) -> tuple[Tensor, Tensor]:
        """A state for each morpheme of the source, and each decoder layer's keys and values for them."""
        ends = [bert.gather(1, at[..., None].expand(-1, -1, bert.shape[2])) for at in (first, last)]
        states = self.from_bert(self.drop(torch.cat(ends, 2)))
        states = self.drop(states + self._embed(source) + self.tags(tags) + self.places(places))
        empty = torch.cat([states, states], 2)[:, :0]
        for layer in self.encoder:
            states, _ = layer(states, _padding(source)[:, None], empty)
        memory = self.encoded(states)
        return memory, torch.stack([layer.cross.key_value(memory) for layer in self.decoder])  # type: ignore[union-attr, operator]

    def decode(
        self, written: Tensor, past: Tensor, source: Tensor, memory: Tensor, cross: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The next morpheme's probabilities after each step that `past` does not cover, and the new past."""
        done = past.shape[2]
        steps = torch.arange(written.shape[1], device=written.device)
        causal = (steps[None] > steps[done:, None]) * _NEVER
        matches = (written[:, :, None] == source[:, None]).float()
        states = self._embed(written[:, done:]) + self.steps(steps[done:])
        if self.copies:
            fresh = matches[:, done:]
            states = states + self.copied(fresh / fresh.sum(2, keepdim=True).clamp(min=1) @ memory)
        states, pasts = self.drop(states), []
        for number, layer in enumerate(self.decoder):
            states, kept = layer(states, causal, past[number], (cross[number], _padding(source)[:, None]))
            pasts.append(kept)
        states = self.decoded(states)
        generated = (states @ self.words.weight.T * 0.2 + self.prior).float().softmax(2)
        if self.copies:
            generated = self._mix(generated, states, source, memory, _trails(matches)[:, done:])
        return generated, torch.stack(pasts)

    def _mix(
        self, generated: Tensor, states: Tensor, source: Tensor, memory: Tensor, trails: Tensor
    ) -> Tensor:
        """P(w) = p_gen P_vocab(w) + (1 - p_gen) times the attention on the places that hold w."""
        scores = self.pointer(states) @ memory.transpose(1, 2) * WIDTH**-0.5
        scores = scores + (trails * self.trail(states)[:, :, None]).sum(3) * 2 + _padding(source)
        attention = scores.float().softmax(2)
        generating = self.gate(torch.cat([states, attention @ memory], 2)).float().sigmoid()
        widened = torch.cat([generating * generated, torch.zeros_like(attention)], 2)
        return widened.scatter_add(2, source[:, None].expand_as(attention), (1 - generating) * attention)

    def _embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.words(ids.masked_fill(ids >= self.words.num_embeddings, UNKNOWN))
        return vectors


def _padding(source: Tensor) -> Tensor:
    return (source == PAD)[:, None] * _NEVER


def _trails(matches: Tensor) -> Tensor:
    """Hints for the pointer: a place follows the last morpheme, or two, or skips one, or is used already."""

    def shifted(grid: Tensor, steps: int, places: int) -> Tensor:
        return functional.pad(grid, (places, 0, steps, 0))[:, : grid.shape[1], : grid.shape[2]]

    follows = shifted(matches, 0, 1)
    used = matches.cumsum(1).clamp(max=1)
    return torch.stack([follows, follows * shifted(matches, 1, 2), shifted(matches, 0, 2), used], 3)
