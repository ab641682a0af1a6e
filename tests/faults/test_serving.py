"""Real servers that are full or stopping, and callers who give up."""

import asyncio
import socket
from contextlib import asynccontextmanager

import grpc
import httpx2
import uvicorn
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from nextq import Client
from nextq.v1 import grading_pb2, grading_pb2_grpc
from services.web.server import application
from shared.rpc import admission
from shared.rpc.admission import ALWAYS_ADMITTED
from shared.rpc.calls import CallGuard
from shared.rpc.peers import Peer
from shared.settings import LOOPBACK, Service


class Grader(grading_pb2_grpc.GradingServiceServicer):
    def __init__(self):
        self.may_finish, self.arrivals, self.departures = asyncio.Event(), asyncio.Queue(), asyncio.Queue()

    async def GradeAnswer(self, request, context):
        self.arrivals.put_nowait(request.answer)
        try:
            await self.may_finish.wait()
        finally:
            self.departures.put_nowait(request.answer)
        return grading_pb2.GradeAnswerResponse()


@asynccontextmanager
async def serving(grader, address):
    server = grpc.aio.server(interceptors=[CallGuard(lambda *_: asyncio.sleep(0), 256, public=True)])
    grading_pb2_grpc.add_GradingServiceServicer_to_server(grader, server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    server.add_insecure_port(address)
    await server.start()
    async with grpc.aio.insecure_channel(address) as channel:
        yield channel
    await server.stop(None)


async def test_a_full_server_refuses_stays_healthy_and_drops_abandoned_work(fresh_settings, monkeypatch):
    monkeypatch.setattr(admission, "LONGEST_SECONDS", -1)
    grader = Grader()
    async with serving(grader, fresh_settings().address(Service.ORCHESTRATOR)) as channel:

        def grade(answer):
            stub = grading_pb2_grpc.GradingServiceStub(channel)
            return stub.GradeAnswer(grading_pb2.GradeAnswerRequest(answer=answer))

        running = {answer: grade(answer) for answer in map(str, range(ALWAYS_ADMITTED))}
        assert {await grader.arrivals.get() for _ in running} == set(running)
        assert {await grade("excess").code() for _ in range(20)} == {grpc.StatusCode.RESOURCE_EXHAUSTED}
        checked = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert checked.status == health_pb2.HealthCheckResponse.SERVING

        running.pop("0").cancel()
        assert await grader.departures.get() == "0"
        running["next"] = grade("next")
        assert await grader.arrivals.get() == "next"
        grader.may_finish.set()
        assert {await call.code() for call in running.values()} == {grpc.StatusCode.OK}


async def test_an_http_caller_s_deadline_and_leaving_reach_the_service(fresh_settings):
    settings, grader = fresh_settings(), Grader()
    async with serving(grader, settings.address(Service.ORCHESTRATOR)) as channel:
        listener = socket.create_server((LOOPBACK, 0))
        web = uvicorn.Server(uvicorn.Config(application(settings, channel), lifespan="off", log_config=None))
        running = asyncio.create_task(web.serve([listener]))
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/api/nextq.v1.GradingService/GradeAnswer"
        async with httpx2.AsyncClient(trust_env=False, timeout=60) as client:
            leaving = asyncio.create_task(client.post(url, json={"answer": "leaving"}))
            assert await grader.arrivals.get() == "leaving"
            leaving.cancel()
            assert await asyncio.wait_for(grader.departures.get(), 60) == "leaving"
            for timeout, status in (("50", 504), ("0", 400), ("soon", 400)):
                assert (await client.post(url, headers={"timeout-ms": timeout})).status_code == status
            grader.may_finish.set()
            assert (await client.post(url, headers={"timeout-ms": "60000"})).status_code == 200
        web.should_exit = True
        await running


class Stopping(grading_pb2_grpc.GradingServiceServicer):
    """Answers every other call as gRPC does one that arrives just as the server stops."""

    calls = 0

    async def GradeAnswer(self, request, context):
        self.calls += 1
        if self.calls % 2:
            await context.abort(grpc.StatusCode.CANCELLED)
        return grading_pb2.GradeAnswerResponse()


async def test_a_call_that_a_stopping_server_cancels_is_sent_again(fresh_settings):
    settings, stopping, request = fresh_settings(), Stopping(), grading_pb2.GradeAnswerRequest()
    address, peer = settings.address(Service.ORCHESTRATOR), Peer(Service.ORCHESTRATOR, settings)
    server = grpc.aio.server()
    grading_pb2_grpc.add_GradingServiceServicer_to_server(stopping, server)
    server.add_insecure_port(address)
    await server.start()
    await peer.call(grading_pb2_grpc.GradingServiceStub(peer.channel).GradeAnswer, request)
    with Client(address, "key") as client:
        await asyncio.to_thread(client.grading.GradeAnswer, request)
    assert stopping.calls == 4
    await server.stop(None)
