"""Fits the classifier's probabilities to one course, whose few examples support two numbers and no more."""

from collections.abc import Sequence

from nextq.v1 import ask_back_pb2 as pb
from nextq.v1.ask_back_pb2_grpc import CalibrationServiceServicer
from services.reader_failure_classifier.heads import Head, fit_head
from shared.calibrations import Calibration, logit
from shared.errors import Invalid
from shared.rpc.calls import Context
from shared.rpc.translate import to_message

_UNCHANGED = Head(weights={"logit": 1.0})
_MIN_SLOPE = 0.1


def fit_calibration(probabilities: Sequence[float], failed: Sequence[bool]) -> Calibration:
    if not probabilities or len(probabilities) != len(failed):
        raise Invalid("A calibration needs at least one probability, and an outcome for each.")
    head = fit_head([{"logit": logit(p)} for p in probabilities], failed, _UNCHANGED)
    # A slope below zero would trust most the readings that the classifier doubts most.
    return Calibration(max(head.weights["logit"], _MIN_SLOPE), head.bias, min(probabilities))


class CalibrationHandler(CalibrationServiceServicer):
    async def FitCalibration(
        self, request: pb.FitCalibrationRequest, context: Context
    ) -> pb.FitCalibrationResponse:
        calibration = fit_calibration(list(request.probabilities), list(request.failed))
        return to_message(calibration, pb.FitCalibrationResponse)
