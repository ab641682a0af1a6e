"""Brings a bank's index up to date from the store, analysing only the questions that changed."""

import asyncio

from services.retriever.encoder import Encoder
from services.retriever.entries import analyse_cached
from services.retriever.index import BankIndex
from services.retriever.revisions import Report, Revisions
from shared.lazy import Lazy
from shared.limits import MAX_BANK_QUESTIONS
from shared.store.banks import Banks, Placed
from shared.store.caches import Cache
from shared.store.connection import Store
from shared.store.keys import CoursePart, course_key
from shared.text.forms import Language

# Room for the largest bank and some more. A small bank counts as 100, for its fixed costs.
_QUESTIONS_IN_MEMORY = MAX_BANK_QUESTIONS * 5 // 4


def bank_indexes(store: Store, encoders: Lazy[Language, Encoder]) -> Revisions[BankIndex]:
    banks = Banks(store)

    async def update(uid: str, old: BankIndex | None, report: Report) -> BankIndex:
        revision, changes = await banks.changes(uid, old.revision if old else 0)
        kept = {e.question.id: e for e in (old.entries if old else ()) if e.question.id not in changes}
        changed = [item for item in changes.values() if item]
        # An English index holds no Korean, so there only the changes need a look.
        suspects = (*changed, *(kept.values() if old and old.encoder.language == "ko" else ()))
        korean = await asyncio.to_thread(any, (item.question.language == "ko" for item in suspects))
        encoder = await encoders.get("ko" if korean else "en")
        if old and old.encoder is not encoder:
            changed += [Placed(entry.position, entry.question) for entry in kept.values()]
        cache = Cache(store, course_key(uid, CoursePart.INDEX), course_key(uid, CoursePart.QUESTIONS))
        entries = kept | await analyse_cached(changed, encoder, cache, report)
        return await asyncio.to_thread(BankIndex, revision, encoder, entries, old)

    return Revisions(update, _QUESTIONS_IN_MEMORY, lambda index: max(len(index.rows), 100))
