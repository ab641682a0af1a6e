"""The reader and the failure classifier, as the orchestrator's logic calls them."""

from collections.abc import Sequence

from nextq.v1.reader_failure_classifier_pb2 import AssessRequest
from nextq.v1.reader_failure_classifier_pb2_grpc import ReaderFailureClassifierServiceStub
from nextq.v1.reader_pb2 import ReadRequest
from nextq.v1.reader_pb2_grpc import ReaderServiceStub
from shared.readings import Assessment, Attempt, FailureMethod, Query, ReaderKind, Reading
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings


class Readers:
    def __init__(self, settings: Settings) -> None:
        self._reader = Peer(Service.READER, settings)
        self._classifier = Peer(Service.READER_FAILURE_CLASSIFIER, settings)
        self._read = ReaderServiceStub(self._reader.channel).Read
        self._assess = ReaderFailureClassifierServiceStub(self._classifier.channel).Assess

    async def read(self, query: Query, kind: ReaderKind, *, background: bool = False) -> Reading:
        request = to_message({"queries": [query], "reader": kind, "background": background}, ReadRequest)
        return from_message((await self._reader.call(self._read, request)).readings[0], Reading)

    async def assess(
        self, attempts: Sequence[Attempt], method: FailureMethod = "combined"
    ) -> list[Assessment]:
        request = to_message({"attempts": attempts, "method": method}, AssessRequest)
        reply = await self._classifier.call(self._assess, request)
        return [from_message(assessment, Assessment) for assessment in reply.assessments]
