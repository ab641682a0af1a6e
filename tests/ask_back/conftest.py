import pytest

from nextq import Client
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.learner_pb2 import CreateTokenRequest
from nextq.v1.quiz_pb2 import GetCurrentQuestionRequest, SubmitAnswerRequest
from nextq.v1.review_pb2 import (
    CollectRepliesRequest,
    DisputeVerdictRequest,
    ListReviewItemsRequest,
    TeachAnswerRequest,
)


class Pupil:
    """A learner with a token of their own."""

    def __init__(self, client):
        self.client = client

    def ask(self, question):
        return self.client.asking.Ask(AskRequest(question=question))

    def answer(self, text):
        turn = self.client.quizzes.GetCurrentQuestion(GetCurrentQuestionRequest()).next.question.turn
        return self.client.quizzes.SubmitAnswer(SubmitAnswerRequest(turn=turn, answer=text)).result

    def dispute(self, turn, comment=""):
        return self.client.referrals.DisputeVerdict(
            DisputeVerdictRequest(turn=turn, comment=comment)
        ).referral

    def collect(self):
        return list(self.client.referrals.CollectReplies(CollectRepliesRequest()).referrals)

    def mark(self):
        return self.client.quizzes.GetCurrentQuestion(GetCurrentQuestionRequest()).next.progress.mark


class Classroom:
    def __init__(self, suite, teacher, course_id):
        self.suite, self.teacher, self.id, self.clients = suite, teacher, course_id, []

    def pupil(self, name):
        token = self.teacher.learners.CreateToken(
            CreateTokenRequest(course_id=self.id, learner_id=name)
        ).token
        self.clients.append(Client(self.suite.address, token))
        return Pupil(self.clients[-1])

    def queue(self, state=None):
        request = ListReviewItemsRequest(course_id=self.id, state=state)
        return list(self.teacher.reviews.ListReviewItems(request).items)

    def teach(self, answer, **fields):
        return self.teacher.reviews.TeachAnswer(
            TeachAnswerRequest(course_id=self.id, answer=answer, **fields)
        ).item


@pytest.fixture
def classroom(suite, teacher, new_course):
    rooms = []

    def make(questions=(), **settings):
        rooms.append(Classroom(suite, teacher, new_course(questions, **settings)))
        return rooms[-1]

    yield make
    for client in (client for room in rooms for client in room.clients):
        client.close()
