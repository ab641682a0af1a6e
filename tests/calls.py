"""Shorthand for tests that call the API."""

from contextlib import contextmanager

import grpc
import pytest

from nextq import paged
from nextq.v1 import bank_pb2, learner_pb2


@contextmanager
def refused(status, saying=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == status, caught.value.details()
    assert saying in caught.value.details()


def log_of(client, course_id, learner_id, page_size=0):
    request = learner_pb2.ListLogRequest(course_id=course_id, learner_id=learner_id, page_size=page_size)
    return [entry for page in paged(client.learners.ListLog, request) for entry in page.entries]


def events(client, course_id, learner_id, kind):
    return [getattr(entry, kind) for entry in log_of(client, course_id, learner_id) if entry.HasField(kind)]


def bank_of(client, course_id):
    request = bank_pb2.ListQuestionsRequest(course_id=course_id, page_size=1000)
    return [question for page in paged(client.banks.ListQuestions, request) for question in page.questions]


def token_for(client, course_id, learner_id, **fields):
    request = learner_pb2.CreateTokenRequest(course_id=course_id, learner_id=learner_id, **fields)
    return client.learners.CreateToken(request).token


def pass_the_rest(quiz):
    """Pass every question that is left. Returns the ids asked, and those skipped."""
    asked, skipped = [], [skip.question_id for skip in quiz.step.skipped]
    while quiz.question:
        asked.append(quiz.question.question_id)
        quiz.pass_question()
        skipped += [skip.question_id for skip in quiz.step.skipped]
    return asked, skipped
