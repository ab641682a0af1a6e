import asyncio

from nextq.v1 import ask_back_pb2 as pb
from nextq.v1.ask_back_pb2_grpc import RewriteServiceServicer
from services.question_generator.rewrites.rules import rewrites
from shared.questions import Question
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message


class RewriteHandler(RewriteServiceServicer):
    async def RewriteQuestions(
        self, request: pb.RewriteQuestionsRequest, context: Context
    ) -> pb.RewriteQuestionsResponse:
        questions = [from_message(question, Question) for question in request.questions]
        made = await asyncio.to_thread(
            lambda: [each for question in questions for each in rewrites(question)]
        )
        return to_message({"rewrites": made}, pb.RewriteQuestionsResponse)
