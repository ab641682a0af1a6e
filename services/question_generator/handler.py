"""The question generator's gRPC methods."""

import asyncio

from nextq.v1 import question_generator_pb2 as pb
from nextq.v1.question_generator_pb2_grpc import QuestionGeneratorServiceServicer
from services.question_generator.offering import Writers, offer, phrase
from services.question_generator.planning import plan
from shared.documents.passages import Passage
from shared.generation import AnswerPrompt, Target
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message


class GeneratorHandler(QuestionGeneratorServiceServicer):
    def __init__(self, writers: Writers) -> None:
        self._writers = writers

    async def PlanTargets(self, request: pb.PlanTargetsRequest, context: Context) -> pb.PlanTargetsResponse:
        passages = [from_message(passage, Passage) for passage in request.passages]
        return to_message(await asyncio.to_thread(plan, passages, request.answers), pb.PlanTargetsResponse)

    async def OfferQuestions(
        self, request: pb.OfferQuestionsRequest, context: Context
    ) -> pb.OfferQuestionsResponse:
        targets = [from_message(target, Target) for target in request.targets]
        offers = await asyncio.gather(*(offer(target, self._writers) for target in targets))
        return to_message({"offers": offers}, pb.OfferQuestionsResponse)

    async def PhraseQuestions(
        self, request: pb.PhraseQuestionsRequest, context: Context
    ) -> pb.PhraseQuestionsResponse:
        prompts = [from_message(prompt, AnswerPrompt) for prompt in request.prompts]
        return pb.PhraseQuestionsResponse(questions=await phrase(prompts, self._writers))
