"""Shared loads, translation and the guard around calls."""

import asyncio
from datetime import UTC, datetime

import grpc
import pytest
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from nextq.v1 import quiz_pb2, similarity_scorer_pb2, similarity_scorer_pb2_grpc
from nextq.v1.question_pb2 import Question as QuestionMessage
from services.orchestrator.choosing import Steering
from shared.errors import Invalid, OutOfTime, Overloaded
from shared.events import Finished
from shared.keys import suite_keys
from shared.lazy import Lazy
from shared.questions import Question
from shared.rpc.calls import CallGuard, deadline, require_key
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service


async def test_a_load_is_shared_and_a_failed_one_is_tried_again():
    attempts = []

    def load(key):
        attempts.append(key)
        return 1 / (len(attempts) - 1)

    lazy = Lazy(load)
    with pytest.raises(ZeroDivisionError):
        await lazy.get("k")
    assert await asyncio.gather(lazy.get("k"), lazy.get("k")) == [1, 1]
    assert len(attempts) == 2


def test_translation_keeps_unset_apart_from_zero():
    for fields in ({}, {"never_skip": False, "tolerance": 0.0}):
        question = Question(id="q", text="?", references=("1",), **fields)
        assert from_message(to_message(question, QuestionMessage), Question) == question
    assert from_message(quiz_pb2.Steering(), Steering).strategy is None
    assert to_message(Finished(True, time=datetime.now(UTC)), quiz_pb2.Finished).at_length
    with pytest.raises(Invalid, match="strategy"):
        from_message(quiz_pb2.Steering(strategy=9), Steering)


async def test_deadlines_are_passed_on_overload_is_refused_and_bugs_stay_private(fresh_settings):
    settings, seen, arrived = fresh_settings(), [], asyncio.Event()

    class Handler(similarity_scorer_pb2_grpc.SimilarityScorerServiceServicer):
        async def LoadModels(self, request, context):
            seen.append(context.time_remaining())
            arrived.set()
            await asyncio.Event().wait()

        async def JudgePairs(self, request, context):
            raise ValueError("a learner's words")

    server = grpc.aio.server(interceptors=[CallGuard(require_key(suite_keys(settings)), max_calls=1)])
    similarity_scorer_pb2_grpc.add_SimilarityScorerServiceServicer_to_server(Handler(), server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    server.add_insecure_port(settings.address(Service.SIMILARITY_SCORER))
    await server.start()
    peer = Peer(Service.SIMILARITY_SCORER, settings)
    stub = similarity_scorer_pb2_grpc.SimilarityScorerServiceStub(peer.channel)

    with pytest.raises(RuntimeError, match=r"INTERNAL$"):
        await peer.call(stub.JudgePairs, similarity_scorer_pb2.JudgePairsRequest())
    deadline.set(asyncio.get_running_loop().time() + 3)
    slow = asyncio.create_task(peer.call(stub.LoadModels, similarity_scorer_pb2.LoadModelsRequest()))
    await asyncio.wait_for(arrived.wait(), 30)
    with pytest.raises(Overloaded):
        await peer.call(stub.LoadModels, similarity_scorer_pb2.LoadModelsRequest())
    checked = await health_pb2_grpc.HealthStub(peer.channel).Check(health_pb2.HealthCheckRequest())
    assert checked.status == health_pb2.HealthCheckResponse.SERVING
    with pytest.raises(OutOfTime):
        await slow
    assert 0 < seen[0] < 4
    await server.stop(None)
