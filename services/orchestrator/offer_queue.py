"""Which written questions to vet next. Sure ones go first; the rest wait until those run short."""

import hashlib
from collections import Counter, deque
from collections.abc import Sequence

import msgspec

from services.orchestrator.generator import Generator
from shared.documents.passages import Passage
from shared.generation import Cause, Offer, Target
from shared.text.forms import folded

SURE = 0.93
"""The confidence from which a question is taken without looking for a better one."""

_SENTENCES_PER_QUESTION = 5
"""After this many sentences for each question wanted, less sure questions are taken too."""
_PLANNED_AT_ONCE = 400
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 3, 12


class Order(msgspec.Struct, frozen=True):
    passages: Sequence[Passage]
    count: int
    answers: Sequence[str] = ()
    topic: str | None = None
    """The topic to file the questions under, if not each passage's own."""


def draft_id(target: Target) -> str:
    content = f"{folded(target.sentence)}\n{target.answer}"
    return "g-" + hashlib.blake2b(content.encode(), digest_size=5).hexdigest()


class OfferQueue:
    def __init__(self, generator: Generator, order: Order, used_ids: set[str]) -> None:
        self._generator, self._order, self._used = generator, order, used_ids
        # A long book is planned in interleaved parts, each of which spans the whole of it.
        parts = -(-len(order.passages) // _PLANNED_AT_ONCE)
        self._unplanned = deque(order.passages[part::parts] for part in range(parts))
        self._planned: deque[Target] = deque()
        self._ready: deque[tuple[Target, Offer]] = deque()
        self._reserve: dict[Target, Offer] = {}
        self._answered: set[str] = set()
        self.made = self.tried = 0
        self.dropped: Counter[str] = Counter()
        self.missing_answers = list(order.answers)

    async def next(self) -> tuple[Target, Offer] | None:
        """None once there are enough questions, or no more sentences. Call `settle` with each outcome."""
        while self.made < self._order.count:
            patient = self.tried < _SENTENCES_PER_QUESTION * self._order.count
            if self._ready:
                target, offer = self._ready.popleft()
            elif self._reserve and not (patient and (self._planned or self._unplanned)):
                target = max(self._reserve, key=lambda one: self._reserve[one].wordings[0].confidence)
                offer = self._reserve.pop(target)
            elif self._planned or self._unplanned:
                await (self._write() if self._planned else self._plan())
                continue
            else:
                break
            if target.answer not in self._answered:
                return target, offer
        return None

    def settle(self, target: Target, failure: Cause | None) -> None:
        if failure in (None, Cause.DUPLICATE):
            self._reserve.pop(target, None)
        if failure is None:
            self.made += 1
            self._answered.update(filter(None, [target.answer]))
        elif target not in self._reserve:
            self.dropped[failure.value] += 1

    async def _plan(self) -> None:
        plan = await self._generator.plan(self._unplanned.popleft(), self._order.answers)
        self.dropped.update(plan.dropped)
        found = {target.answer for target in plan.targets}
        self.missing_answers = [answer for answer in self.missing_answers if answer not in found]
        for target in plan.targets:
            if draft_id(target) in self._used:
                self.dropped[Cause.ALREADY_USED.value] += 1
            else:
                self._planned.append(target)

    async def _write(self) -> None:
        size = min(_FEWEST_AT_ONCE + self._order.count - self.made, _MOST_AT_ONCE, len(self._planned))
        taken = [self._planned.popleft() for _ in range(size)]
        targets = [target for target in taken if target.answer not in self._answered]
        self.tried += len(targets)
        for target, offer in zip(targets, await self._generator.offer(targets), strict=True):
            sure = [wording for wording in offer.wordings if wording.confidence >= SURE]
            if unsure := [wording for wording in offer.wordings if wording.confidence < SURE]:
                self._reserve[target] = Offer(unsure)
            if sure or not unsure:
                self._ready.append((target, Offer(sure, offer.fault)))
