"""Puts the orchestrator together."""

from services.orchestrator.handlers.ask import AskHandler
from services.orchestrator.handlers.backup import BackupHandler
from services.orchestrator.handlers.bank import BankHandler
from services.orchestrator.handlers.course import CourseHandler
from services.orchestrator.handlers.draft import DraftHandler
from services.orchestrator.handlers.grading import GradingHandler
from services.orchestrator.handlers.key import KeyHandler
from services.orchestrator.handlers.learner import LearnerHandler
from services.orchestrator.handlers.progress import ProgressHandler
from services.orchestrator.handlers.quiz import QuizHandler
from services.orchestrator.handlers.report import ReportHandler
from services.orchestrator.handlers.review import ReferralHandler, ReviewHandler
from services.orchestrator.handlers.text import TextHandler
from services.orchestrator.parts import Parts
from shared.rpc.server import serve
from shared.settings import Service, Settings

HANDLERS = (
    QuizHandler,
    CourseHandler,
    BankHandler,
    LearnerHandler,
    GradingHandler,
    TextHandler,
    AskHandler,
    DraftHandler,
    ReviewHandler,
    ReferralHandler,
    ReportHandler,
    ProgressHandler,
    KeyHandler,
    BackupHandler,
)


async def run(settings: Settings) -> None:
    parts = Parts(settings)
    await serve(
        Service.ORCHESTRATOR, [handler(parts) for handler in HANDLERS], settings, parts.access.authorize
    )
    await parts.store.close()
