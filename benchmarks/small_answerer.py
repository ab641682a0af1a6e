"""A small LSTM sequence-to-sequence answerer (Sutskever et al.), trained from nothing."""

import math
import random
import re
from collections import Counter
from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

Exchange = tuple[str, str]
Encoded = tuple[torch.Tensor, torch.Tensor]

CHECKS, BATCH = 5, 64

_PAD, _UNKNOWN, _EDGE = range(3)
_SIZE, _MIN_COUNT, _MAX_WORDS = 64, 5, 20


class Answerer(torch.nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(words, _SIZE, _PAD)
        self.encoder, self.decoder = (torch.nn.LSTM(_SIZE, _SIZE, batch_first=True) for _ in range(2))
        self.output = torch.nn.Linear(_SIZE, words)

    def forward(self, batch: Sequence[Encoded]) -> torch.Tensor:
        """The loss on each word of the answers."""
        questions = pad_sequence([question for question, _ in batch], True, _PAD, "left")
        answers = pad_sequence([answer for _, answer in batch], True, _PAD)
        _, state = self.encoder(self.embedding(questions))
        hidden, _ = self.decoder(self.embedding(answers[:, :-1]), state)
        real = answers[:, 1:] != _PAD
        return torch.nn.functional.cross_entropy(
            self.output(hidden[real]), answers[:, 1:][real], reduction="none"
        )


def best_perplexity(
    train: Sequence[Exchange], added: Sequence[Exchange], test: Sequence[Exchange], seed: int, steps: int
) -> float:
    """The lowest of the checks, as in the paper. The vocabulary ignores `added`, so that runs compare."""
    counts = Counter(word for exchange in train for text in exchange for word in _words(text))
    ids = {
        word: n for n, word in enumerate((w for w, count in counts.items() if count >= _MIN_COUNT), _EDGE + 1)
    }
    lessons, checks = ([_encoded(e, ids) for e in exchanges] for exchanges in ([*train, *added], test))
    torch.manual_seed(seed)
    model, chance = Answerer(len(ids) + _EDGE + 1), random.Random(seed)
    order = [
        lesson
        for _ in range(steps * BATCH // len(lessons) + 1)
        for lesson in chance.sample(lessons, len(lessons))
    ]
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    schedule, best = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps), math.inf
    for step in range(1, steps + 1):
        optimizer.zero_grad()
        model(order[(step - 1) * BATCH : step * BATCH]).mean().backward()
        optimizer.step()
        schedule.step()
        if step % max(steps // CHECKS, 1) == 0:
            best = min(best, _perplexity(model, checks))
    return best


def _perplexity(model: Answerer, checks: Sequence[Encoded]) -> float:
    with torch.no_grad():
        losses = [model(checks[first : first + BATCH]) for first in range(0, len(checks), BATCH)]
    return math.exp(torch.cat(losses).mean())


def _encoded(exchange: Exchange, ids: dict[str, int]) -> Encoded:
    """The question is reversed, which puts its opening next to the answer's."""
    question, answer = ([ids.get(word, _UNKNOWN) for word in _words(text)] for text in exchange)
    return torch.tensor([_EDGE, *question[::-1]]), torch.tensor([_EDGE, *answer, _EDGE])


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z\d']+", text.lower())[:_MAX_WORDS]
