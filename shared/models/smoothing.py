"""Readies a model for 8 bits, after Xiao et al., "SmoothQuant".

A few of a layer's inputs reach thirty times the rest, and one 8-bit scale for all would erase the rest.
So those inputs are scaled down, and their weights up. In 32 bits the model's outputs do not change.
"""

from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoTokenizer

_PROBES = (
    (
        "등대는 언제 세워졌는가?",
        "등대는 1908년 3월에 김도윤(金道允)이 세웠다. 높이는 26m이며, '첫 불빛'이라 불린다.",
    ),
    (
        "식물은 왜 빛이 필요한가?",
        "잎은 빛, 물, 이산화탄소로 양분을 만든다. 그 때문에 어두운 곳에서는 자라지 못한다.",
    ),
    (
        "캐시는 자주 쓰는 값을 가까이 두는 곳입니다. 그래서 두 번째 요청부터는 DB를 읽지 않아도 됩니다.",
        "Q: 캐시(cache)란 무엇인가요? A: 한 번 구한 결과를 저장해 두었다가 다시 사용하는 임시 저장소.",
    ),
    (
        "Who wrote the library?",
        "이 library는 Ada Holt가 C로 작성했다. It was released in 2004, and is still in use.",
    ),
    (
        "When did the bridge over the Teal open?",
        "Work began in 1871 under Maud Ferrier. The bridge (410 m long) opened on 3 May 1876; it cost "
        '$2.5 million, and the town called it "the long folly" because few carts used it.',
    ),
    (
        "no, a stack is not a queue: it gives back the last thing you put in",
        "Q: How does a stack differ from a queue? A: A stack is last in, first out. A queue keeps the order.",
    ),
)
_USUAL_QUANTILE = 0.8


@torch.no_grad()
def smooth(module: torch.nn.Module, base: Path) -> None:
    """Change every linear layer of `module(input_ids, attention_mask)` in place."""
    for layer, peaks in _input_peaks(module, base).items():
        # The square root shares the unevenness equally between the inputs and the weights.
        scales = (peaks / peaks.quantile(_USUAL_QUANTILE)).clamp(min=1).sqrt()
        layer.weight *= scales
        layer.register_forward_pre_hook(partial(_scaled, 1 / scales))


def _scaled(factors: Tensor, _layer: torch.nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0] * factors


def _input_peaks(module: torch.nn.Module, base: Path) -> dict[torch.nn.Linear, Tensor]:
    """The large inputs are the same few whatever the text, so a handful of sentences finds them."""
    peaks: dict[torch.nn.Linear, Tensor] = {}

    def note(layer: torch.nn.Linear, inputs: tuple[Tensor]) -> None:
        found = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[layer] = found.maximum(peaks.get(layer, found))

    layers = [layer for layer in module.modules() if isinstance(layer, torch.nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    tokenizer = AutoTokenizer.from_pretrained(base)
    for pair in _PROBES:
        probe = tokenizer(*pair, return_tensors="pt")
        module.eval()(probe["input_ids"], probe["attention_mask"])
    for hook in hooks:
        hook.remove()
    return peaks
