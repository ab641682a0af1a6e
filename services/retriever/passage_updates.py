"""Makes a course's current passage index, computing only what neither the last index nor Redis has."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from services.retriever.encoder import Encoder
from services.retriever.passage_entries import (
    PassageAnalysis,
    PassageEntry,
    analyse_passages,
    stored_analysis,
)
from services.retriever.passage_index import PassageIndex
from services.retriever.revisions import Report
from shared.documents.passages import Passage
from shared.errors import Conflict
from shared.lazy import Lazy
from shared.store.connection import Store
from shared.store.texts import CourseText, Texts
from shared.text.forms import Language

_CHUNK = 32


class PassageUpdates:
    def __init__(self, store: Store, encoders: Lazy[Language, Encoder]) -> None:
        self._texts, self._encoders = Texts(store), encoders

    async def update(self, uid: str, old: PassageIndex | None, report: Report) -> PassageIndex:
        while True:
            # A text that is replaced while it is being read means starting again. Stored work is kept.
            with suppress(Conflict):
                return await self._attempt(uid, old, report)

    async def _attempt(self, uid: str, old: PassageIndex | None, report: Report) -> PassageIndex:
        revision, texts = await self._texts.listing(uid)
        if not texts:
            return PassageIndex(revision, None, {})
        encoder = await self._encoders.get("ko" if any(text.language == "ko" for text in texts) else "en")
        kept = dict(old.texts) if old and old.encoder is encoder else {}
        known = {entry.passage.id: entry.analysis for entries in kept.values() for entry in entries}
        new = [text for text in texts if text.digest not in kept]
        done, total = 0, sum(text.passage_count for text in new)
        for text in new:
            entries = kept[text.digest] = list[PassageEntry]()
            for after in range(0, text.passage_count, _CHUNK):
                report(done + after, total)
                passages = await self._texts.read(uid, text, after, _CHUNK)
                entries += await self._entries(uid, text, passages, encoder, known)
            done += text.passage_count
        return await asyncio.to_thread(
            PassageIndex, revision, encoder, {t.digest: kept[t.digest] for t in texts}
        )

    async def _entries(
        self,
        uid: str,
        text: CourseText,
        passages: list[Passage],
        encoder: Encoder,
        known: Mapping[str, PassageAnalysis],
    ) -> list[PassageEntry]:
        passages = [passage for passage in passages if passage.kind.is_searched]
        values = await self._texts.analyses(uid, text, [passage.number for passage in passages])
        stored = {
            p: analysis
            for p, v in zip(passages, values, strict=True)
            if (analysis := stored_analysis(v, encoder))
        }
        made = {p: known[p.id] for p in passages if p not in stored and p.id in known}
        missing = [p for p in passages if p not in stored and p not in made]
        made |= zip(missing, await analyse_passages(missing, encoder), strict=True)
        if made:
            await self._texts.keep_analyses(
                uid, text, {p.number: msgspec.msgpack.encode(a) for p, a in made.items()}
            )
        return [PassageEntry(passage, stored.get(passage) or made[passage]) for passage in passages]
