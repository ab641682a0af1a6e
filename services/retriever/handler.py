"""The retriever's gRPC methods."""

import asyncio
from collections.abc import AsyncIterator

from nextq.v1 import retriever_pb2 as pb
from nextq.v1.retriever_pb2_grpc import RetrieverServiceServicer
from services.retriever.encoder import Encoder
from services.retriever.entries import analyse, entry_vectors
from services.retriever.index import BankIndex
from services.retriever.indexes import bank_indexes
from services.retriever.memory import NEAR, Memories, statement_windows
from services.retriever.proposing import propose
from services.retriever.vectors import Vectors, best_first
from shared.lazy import Lazy
from shared.proposals import Match, Wanted
from shared.questions import Question
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message
from shared.store.connection import Store
from shared.text.forms import Language, language_of
from shared.text.words import content_words


class RetrieverHandler(RetrieverServiceServicer):
    def __init__(self, store: Store, encoders: Lazy[Language, Encoder]) -> None:
        self._encoders = encoders
        self._indexes, self._memories = bank_indexes(store, encoders), Memories(store)

    async def IndexBank(
        self, request: pb.IndexBankRequest, context: Context
    ) -> AsyncIterator[pb.IndexBankResponse]:
        async for done, total in self._indexes.progress(request.bank.course_uid, request.bank.revision):
            yield to_message({"progress": {"done": done, "total": total}}, pb.IndexBankResponse)

    async def ProposeQuestions(
        self, request: pb.ProposeQuestionsRequest, context: Context
    ) -> pb.ProposeQuestionsResponse:
        wanted = from_message(request, Wanted)
        index = await self._index(request.bank)
        evidence = await self._memories.evidence(wanted, index.encoder)
        candidates = await asyncio.to_thread(propose, index, evidence, wanted)
        return to_message({"candidates": candidates}, pb.ProposeQuestionsResponse)

    async def RankQuestions(
        self, request: pb.RankQuestionsRequest, context: Context
    ) -> pb.RankQuestionsResponse:
        index = await self._index(request.bank)
        vectors = await index.encoder.embed(statement_windows(request.text))

        def rank() -> pb.RankQuestionsResponse:
            scores = index.scores(Vectors.of(vectors), content_words(request.text))
            rows = best_first(scores, request.limit)
            matches = [Match(index.entries[row].question.id, float(scores[row])) for row in rows]
            return to_message({"matches": matches}, pb.RankQuestionsResponse)

        return await asyncio.to_thread(rank)

    async def FindDuplicates(
        self, request: pb.FindDuplicatesRequest, context: Context
    ) -> pb.FindDuplicatesResponse:
        index = await self._index(request.bank)
        groups = await index.duplicate_ids(
            [from_message(question, Question) for question in request.questions]
        )
        return to_message({"groups": [{"question_ids": ids} for ids in groups]}, pb.FindDuplicatesResponse)

    async def CheckNearness(
        self, request: pb.CheckNearnessRequest, context: Context
    ) -> pb.CheckNearnessResponse:
        question = from_message(request.question, Question)
        encoder = await self._encoders.get(question.language)
        [entry], said = await asyncio.gather(
            analyse([question], encoder), encoder.embed(statement_windows(request.text))
        )
        return pb.CheckNearnessResponse(near=bool((said @ entry_vectors(*entry.vectors)).max() >= NEAR))

    async def EmbedTexts(self, request: pb.EmbedTextsRequest, context: Context) -> pb.EmbedTextsResponse:
        korean = request.language == "ko" if request.language else language_of(*request.texts) == "ko"
        encoder = await self._encoders.get("ko" if korean else "en")
        vectors = await encoder.embed(request.texts, background=request.background)
        return pb.EmbedTextsResponse(
            vectors=[row.astype("<f4").tobytes() for row in vectors], model=encoder.id
        )

    async def _index(self, bank: pb.BankVersion) -> BankIndex:
        return await self._indexes.at(bank.course_uid, bank.revision)
