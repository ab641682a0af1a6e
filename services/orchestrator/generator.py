"""The question generator, as the orchestrator's logic calls it."""

from collections.abc import Sequence

from nextq.v1 import question_generator_pb2 as pb
from nextq.v1.question_generator_pb2_grpc import QuestionGeneratorServiceStub
from shared.documents.passages import Passage
from shared.generation import AnswerPrompt, Offer, Plan, Target
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings


class Generator:
    def __init__(self, settings: Settings) -> None:
        self._peer = Peer(Service.QUESTION_GENERATOR, settings)
        self._stub = QuestionGeneratorServiceStub(self._peer.channel)

    async def plan(self, passages: Sequence[Passage], answers: Sequence[str]) -> Plan:
        request = to_message({"passages": passages, "answers": answers}, pb.PlanTargetsRequest)
        return from_message(await self._peer.call(self._stub.PlanTargets, request), Plan)

    async def offer(self, targets: Sequence[Target]) -> list[Offer]:
        request = to_message({"targets": targets}, pb.OfferQuestionsRequest)
        reply = await self._peer.call(self._stub.OfferQuestions, request)
        return [from_message(offer, Offer) for offer in reply.offers]

    async def phrase(self, prompts: Sequence[AnswerPrompt]) -> list[str]:
        request = to_message({"prompts": prompts}, pb.PhraseQuestionsRequest)
        return list((await self._peer.call(self._stub.PhraseQuestions, request)).questions)
