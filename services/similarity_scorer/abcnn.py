"""The sentence level: an attention-based convolutional network (Yin et al. 2016), as Choi and Lee use it."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from services.similarity_scorer.levels import FEATURES, SENTENCE_WORDS, WORD_DIMENSIONS
from shared.models.export import trace
from shared.models.model import GRAPH_FILE
from shared.models.tensors import load_tensors

_FILTER, _CHANNELS, _LAYERS = 4, 50, 2


class _Block(nn.Module):
    """Attention feature maps, a wide convolution, and pooling back to the input's length."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(SENTENCE_WORDS, width, bias=False)
        self.convolution = nn.Conv1d(2 * width, _CHANNELS, _FILTER, padding=_FILTER - 1)

    def forward(self, a: Tensor, b: Tensor, mask_a: Tensor, mask_b: Tensor) -> tuple[Tensor, Tensor]:
        squares = a.pow(2).sum(2, keepdim=True) + b.pow(2).sum(2).unsqueeze(1) - 2 * a @ b.transpose(1, 2)
        match = mask_a * mask_b.transpose(1, 2) / (1 + squares.clamp(min=1e-4).sqrt())
        return self._convolved(a, match) * mask_a, self._convolved(b, match.transpose(1, 2)) * mask_b

    def _convolved(self, words: Tensor, match: Tensor) -> Tensor:
        maps = torch.cat([words, self.attention(match)], dim=2).transpose(1, 2)
        return functional.avg_pool1d(torch.tanh(self.convolution(maps)), _FILTER, stride=1).transpose(1, 2)


class Abcnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            _Block(_CHANNELS if layer else WORD_DIMENSIONS) for layer in range(_LAYERS)
        )
        self.output = nn.Linear(2 * _CHANNELS + _LAYERS + 1 + FEATURES, 1)

    def forward(self, a: Tensor, b: Tensor, features: Tensor) -> Tensor:
        """The logit that two texts answer one question. `a` and `b` hold word vectors, padded with zeros."""
        mask_a, mask_b = ((words.abs().sum(2, keepdim=True) > 0).float() for words in (a, b))
        # A linear layer cannot compare two vectors, so each layer's cosine is given too, as in Yin et al.
        cosines = [_cosine(a, b)]
        for block in self.blocks:
            a, b = block(a, b, mask_a, mask_b)
            cosines.append(_cosine(a, b))
        pooled = [words.sum(1) / mask.sum(1).clamp(min=1) for words, mask in ((a, mask_a), (b, mask_b))]
        logits: Tensor = self.output(torch.cat([*pooled, *cosines, features], dim=1))
        return logits.squeeze(1)


def _cosine(a: Tensor, b: Tensor) -> Tensor:
    """Scaled up, so that its one weight learns as fast as the many beside it."""
    return 5 * functional.cosine_similarity(a.sum(1), b.sum(1)).unsqueeze(1)


def build(_base: Path, weights: Path, output: Path) -> None:
    model = Abcnn().eval()
    model.load_state_dict({name: torch.from_numpy(tensor) for name, tensor in load_tensors(weights).items()})
    words = torch.ones(2, SENTENCE_WORDS, WORD_DIMENSIONS)
    inputs = {"a": words, "b": words.clone(), "features": torch.ones(2, FEATURES)}
    trace(model, inputs, {name: {0: "batch"} for name in inputs}, output / GRAPH_FILE)
