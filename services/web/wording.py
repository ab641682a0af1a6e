"""The pages' words. They are written in English where they are used, and ko.toml has the Korean."""

import tomllib
from pathlib import Path

from starlette.requests import Request

from shared.text.forms import LANGUAGES, Language

LANGUAGE_COOKIE = "nextq_language"
KOREAN: dict[str, str] = tomllib.loads(Path(__file__).with_name("ko.toml").read_text("utf-8"))


def language_for(request: Request) -> Language:
    """The visitor's choice, or else the first of their browser's languages that we have."""
    accepted = [part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(",")]
    wanted = [request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), *accepted]
    return next((language for name in wanted for language in LANGUAGES if language == name), "en")


def worded(language: Language, english: str, **values: object) -> str:
    """English may give two forms, as "singular|plural", of which the value `n` picks one."""
    forms = (KOREAN.get(english, english) if language == "ko" else english).split("|")
    return forms[0 if values.get("n") == 1 else -1].format(**values)
