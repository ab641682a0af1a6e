"""The real scorer behind gRPC. No known text makes its model raise, so one word is given a token that it lacks."""

import asyncio
import threading

import grpc
from prometheus_client import REGISTRY

from nextq.v1.similarity_scorer_pb2_grpc import add_SimilarityScorerServiceServicer_to_server
from services.orchestrator.scorer import Scorer
from services.similarity_scorer.judge import Judge
from services.similarity_scorer.server import ScorerHandler
from services.similarity_scorer.verifier_inputs import VerifierInputs
from shared.grades import Pair
from shared.keys import suite_keys
from shared.models.model import Model
from shared.questions import Question
from shared.rpc.calls import CallGuard, require_key
from shared.settings import Service

QUESTION = Question(text="Why is ice slippery?", references=("Its surface melts.",))
UNKNOWN_TOKEN = 10**9


async def until_waiting(count):
    while (REGISTRY.get_sample_value("nextq_model_queue_depth", {"model": "verifier-en"}) or 0) != count:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def test_a_bad_input_fails_alone_and_an_abandoned_one_is_never_run(fresh_settings, monkeypatch):
    settings, batches, busy, may_run = fresh_settings(threads=1), [], threading.Event(), threading.Event()
    sequence, run_now = VerifierInputs.sequence, Model.run_now

    def poisoned(self, question, reference, text):
        return sequence(self, question, reference, text) + [UNKNOWN_TOKEN] * ("poison" in text)

    def held(self, sequences):
        if self.id.startswith("verifier"):
            batches.append(len(sequences))
            busy.set()
            may_run.wait(60)
        return run_now(self, sequences)

    monkeypatch.setattr(VerifierInputs, "sequence", poisoned)
    monkeypatch.setattr(Model, "run_now", held)
    server = grpc.aio.server(interceptors=[CallGuard(require_key(suite_keys(settings)), settings.max_calls)])
    add_SimilarityScorerServiceServicer_to_server(ScorerHandler(Judge(settings)), server)
    server.add_insecure_port(settings.address(Service.SIMILARITY_SCORER))
    await server.start()
    scorer = Scorer(settings)

    def judging(text):
        return asyncio.create_task(scorer.judge([Pair(QUESTION, text)]))

    await scorer.load("en")
    first = judging("It is cold.")
    assert await asyncio.to_thread(busy.wait, 60)
    good, bad, other, abandoned = map(
        judging, ["The top melts.", "It is poison.", "It is wet.", "It is hard."]
    )
    await asyncio.wait_for(until_waiting(4), 60)
    abandoned.cancel()
    # A later call on the same connection is answered only after the server has seen the cancellation.
    await scorer.load("en")
    may_run.set()

    *grades, failure = await asyncio.gather(first, good, other, bad, return_exceptions=True)
    assert [grade.evidence for [grade] in grades] == ["It is cold.", "The top melts.", "It is wet."]
    assert str(failure) == "similarity-scorer: INTERNAL"
    assert batches == [1, 3, 1, 1, 1]
    await server.stop(None)
