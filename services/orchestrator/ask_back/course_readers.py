"""The reader and the failure classifier as one course's trained version has them."""

from collections.abc import Sequence

from nextq.v1 import ask_back_pb2 as pb
from nextq.v1.ask_back_pb2_grpc import CalibrationServiceStub, CourseMemoryServiceStub
from services.orchestrator.readers import Readers
from shared.calibrations import Calibration
from shared.readings import Assessment, Attempt, FailureMethod, Query, ReaderKind, Reading
from shared.reviews import TaughtExample, TrainedMemory
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings
from shared.store.courses import Course
from shared.store.versions import Version, Versions


class CourseModels:
    """The live version is looked up for each question, so a change reaches every replica at once."""

    def __init__(self, settings: Settings, versions: Versions) -> None:
        self.versions, self.shipped, self.max_failure = versions, Readers(settings), settings.max_failure
        self._reader = Peer(Service.READER, settings)
        self._classifier = Peer(Service.READER_FAILURE_CLASSIFIER, settings)
        self._memory = CourseMemoryServiceStub(self._reader.channel)
        self._fit = CalibrationServiceStub(self._classifier.channel).FitCalibration

    async def readers(self, course: Course, taught_answers: Sequence[str] = ()) -> "CourseReaders":
        history = await self.versions.history(course)
        return CourseReaders(self, course, history.find(history.live), taught_answers)

    async def recall(self, query: Query, weights: bytes) -> Reading:
        request = to_message({"query": query, "weights": weights}, pb.RecallRequest)
        return from_message((await self._reader.call(self._memory.Recall, request)).reading, Reading)

    async def train_memory(self, examples: Sequence[TaughtExample], live_weights: bytes) -> TrainedMemory:
        request = to_message({"examples": examples, "live_weights": live_weights}, pb.TrainMemoryRequest)
        return from_message(await self._reader.call(self._memory.TrainMemory, request), TrainedMemory)

    async def fit_calibration(self, probabilities: Sequence[float], failed: Sequence[bool]) -> Calibration:
        request = pb.FitCalibrationRequest(probabilities=probabilities, failed=failed)
        return from_message(await self._classifier.call(self._fit, request), Calibration)


class CourseReaders(Readers):
    """For the length of one call, so that all its readings and assessments are by one version."""

    def __init__(
        self, models: CourseModels, course: Course, version: Version | None, taught_answers: Sequence[str]
    ) -> None:
        self.version = version
        self._models, self._course, self._taught = models, course, list(taught_answers)

    async def read(self, query: Query, kind: ReaderKind, *, background: bool = False) -> Reading:
        if kind == "memory":
            weights = await self._models.versions.memory(
                self._course, self.version.number if self.version else 0
            )
            return await self._models.recall(Query(query.question, query.passages, self._taught), weights)
        return await self._models.shipped.read(query, kind, background=background)

    async def assess(
        self, attempts: Sequence[Attempt], method: FailureMethod = "combined"
    ) -> list[Assessment]:
        assessments = await self._models.shipped.assess(attempts, method)
        return [self._corrected(*pair) for pair in zip(attempts, assessments, strict=True)]

    def _corrected(self, attempt: Attempt, assessment: Assessment) -> Assessment:
        if not (self.version and (calibration := self.version.calibrations.get(attempt.reading.model))):
            return assessment
        probability = calibration.corrected(assessment.failure_probability)
        return Assessment(probability, trusted=probability <= self._models.max_failure)
