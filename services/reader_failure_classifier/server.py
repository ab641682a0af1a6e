"""Serves the failure classifier."""

import asyncio
from collections.abc import Sequence
from functools import partial

import msgspec

from nextq.v1 import reader_failure_classifier_pb2 as pb
from nextq.v1.reader_failure_classifier_pb2_grpc import ReaderFailureClassifierServiceServicer
from services.reader_failure_classifier.classifier import Classifier, load_classifier
from services.reader_failure_classifier.features import language_of_reading
from services.reader_failure_classifier.recalibration import CalibrationHandler
from shared.errors import Invalid
from shared.lazy import Lazy
from shared.models.results import RecentResults
from shared.readings import MAX_BATCH, Assessment, Attempt, FailureMethod
from shared.rpc.calls import Context
from shared.rpc.server import serve
from shared.rpc.translate import from_message, to_message
from shared.settings import Service, Settings
from shared.text.forms import Language


class Assessor:
    def __init__(self, settings: Settings) -> None:
        self._max_failure = settings.max_failure
        self._classifiers: Lazy[Language, Classifier] = Lazy(partial(load_classifier, settings=settings))
        self._recent: RecentResults[float] = RecentResults()

    async def assess(self, attempts: Sequence[Attempt], method: FailureMethod) -> list[Assessment]:
        if len(attempts) > MAX_BATCH:
            raise Invalid(f"The request has {len(attempts):,} attempts; the limit is {MAX_BATCH}.")
        assessments = []
        # One at a time, so that a learner's call gets its turn between those of a large batch.
        for attempt in attempts:
            classifier = await self._classifiers.get(language_of_reading(attempt.reading))
            work = partial(asyncio.to_thread, classifier.failure_probability, attempt, method)
            probability = await self._recent.get((method, attempt), work)
            assessments.append(Assessment(probability, trusted=probability <= self._max_failure))
        return assessments


class _Request(msgspec.Struct):
    attempts: list[Attempt]
    method: FailureMethod = "combined"


class ClassifierHandler(ReaderFailureClassifierServiceServicer):
    def __init__(self, assessor: Assessor) -> None:
        self._assessor = assessor

    async def Assess(self, request: pb.AssessRequest, context: Context) -> pb.AssessResponse:
        asked = from_message(request, _Request)
        assessments = await self._assessor.assess(asked.attempts, asked.method)
        return to_message({"assessments": assessments}, pb.AssessResponse)


async def run(settings: Settings) -> None:
    await serve(
        Service.READER_FAILURE_CLASSIFIER,
        [ClassifierHandler(Assessor(settings)), CalibrationHandler()],
        settings,
    )
