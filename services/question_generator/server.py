"""Puts the question generator together."""

import os

from services.question_generator.english.writer import EnglishWriter
from services.question_generator.handler import GeneratorHandler
from services.question_generator.korean.writer import KoreanWriter
from services.question_generator.offering import Writer
from services.question_generator.rewrites.handler import RewriteHandler
from shared.lazy import Lazy
from shared.models.priority import NICENESS
from shared.rpc.server import serve
from shared.settings import Service, Settings
from shared.text.forms import Language


async def run(settings: Settings) -> None:
    os.nice(NICENESS)

    def load(language: Language) -> Writer:
        return EnglishWriter(settings) if language == "en" else KoreanWriter(settings)

    await serve(Service.QUESTION_GENERATOR, [GeneratorHandler(Lazy(load)), RewriteHandler()], settings)
