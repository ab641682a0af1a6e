"""The retriever, as the orchestrator's logic calls it."""

from collections.abc import AsyncIterator, Sequence

import numpy as np

from nextq.v1 import retriever_pb2 as pb
from nextq.v1.retriever_pb2_grpc import RetrieverServiceStub
from shared.models.tensors import Floats
from shared.proposals import BankVersion, Candidate, Match, Wanted
from shared.questions import Question
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings


class Retriever:
    def __init__(self, settings: Settings) -> None:
        self.peer = Peer(Service.RETRIEVER, settings)
        self._stub = RetrieverServiceStub(self.peer.channel)

    async def index(self, bank: BankVersion) -> AsyncIterator[tuple[int, int]]:
        async for reply in self.peer.stream(
            self._stub.IndexBank, to_message({"bank": bank}, pb.IndexBankRequest)
        ):
            yield reply.progress.done, reply.progress.total

    async def propose(self, wanted: Wanted) -> list[Candidate]:
        reply = await self.peer.call(
            self._stub.ProposeQuestions, to_message(wanted, pb.ProposeQuestionsRequest)
        )
        return [from_message(candidate, Candidate) for candidate in reply.candidates]

    async def rank(self, bank: BankVersion, text: str, limit: int) -> list[Match]:
        request = to_message({"bank": bank, "text": text, "limit": limit}, pb.RankQuestionsRequest)
        reply = await self.peer.call(self._stub.RankQuestions, request)
        return [Match(match.question_id, match.score) for match in reply.matches]

    async def duplicates(self, bank: BankVersion, questions: Sequence[Question]) -> list[list[str]]:
        """For each question, the ids of those in the bank that ask the same, in bank order."""
        request = to_message({"bank": bank, "questions": questions}, pb.FindDuplicatesRequest)
        reply = await self.peer.call(self._stub.FindDuplicates, request)
        return [list(group.question_ids) for group in reply.groups]

    async def is_near(self, question: Question, text: str) -> bool:
        request = to_message({"question": question, "text": text}, pb.CheckNearnessRequest)
        return (await self.peer.call(self._stub.CheckNearness, request)).near

    async def embed(
        self, texts: Sequence[str], language: str = "", *, background: bool = False
    ) -> tuple[Floats, str]:
        """Unit vectors of one or more texts, and the id of the model that made them."""
        request = pb.EmbedTextsRequest(texts=texts, language=language, background=background)
        reply = await self.peer.call(self._stub.EmbedTexts, request)
        return np.frombuffer(b"".join(reply.vectors), "<f4").reshape(len(texts), -1), reply.model
