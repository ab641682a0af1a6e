"""The similarity scorer, as the orchestrator's logic calls it."""

from collections.abc import Sequence

from nextq.v1 import similarity_scorer_pb2 as pb
from nextq.v1.similarity_scorer_pb2_grpc import SimilarityScorerServiceStub
from shared.grades import Grade, Pair
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings
from shared.text.forms import Language


class Scorer:
    def __init__(self, settings: Settings) -> None:
        self._peer = Peer(Service.SIMILARITY_SCORER, settings)
        self._stub = SimilarityScorerServiceStub(self._peer.channel)

    async def judge(self, pairs: Sequence[Pair], *, background: bool = False) -> list[Grade]:
        if not pairs:
            return []
        request = to_message({"pairs": pairs, "background": background}, pb.JudgePairsRequest)
        return [
            from_message(grade, Grade)
            for grade in (await self._peer.call(self._stub.JudgePairs, request)).grades
        ]

    async def load(self, language: Language) -> None:
        await self._peer.call(self._stub.LoadModels, pb.LoadModelsRequest(language=language))
