"""The similarity scorer's gRPC methods."""

import asyncio

from nextq.v1 import similarity_scorer_pb2 as pb
from nextq.v1.similarity_scorer_pb2_grpc import SimilarityScorerServiceServicer
from services.similarity_scorer.judge import Judge
from shared.grades import Pair
from shared.rpc.calls import Context
from shared.rpc.server import serve
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings


class ScorerHandler(SimilarityScorerServiceServicer):
    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    async def JudgePairs(self, request: pb.JudgePairsRequest, context: Context) -> pb.JudgePairsResponse:
        pairs = [from_message(pair, Pair) for pair in request.pairs]
        grades = await asyncio.gather(
            *(self._judge.grade(pair, background=request.background) for pair in pairs)
        )
        return to_message({"grades": grades}, pb.JudgePairsResponse)

    async def LoadModels(self, request: pb.LoadModelsRequest, context: Context) -> pb.LoadModelsResponse:
        await self._judge.load("ko" if request.language == "ko" else "en")
        return pb.LoadModelsResponse()


async def run(settings: Settings) -> None:
    await serve(Service.SIMILARITY_SCORER, [ScorerHandler(Judge(settings))], settings)
