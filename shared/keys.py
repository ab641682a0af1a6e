"""The suite's secrets: given as settings, or made at first start and kept in private files."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from shared.errors import Invalid
from shared.settings import Settings

TEACHER_KEY_FILE = "teacher.key"
MIN_KEY_LENGTH = 16


def teacher_key(settings: Settings) -> str:
    return _checked("teacher", settings.teacher_key or _stored(Path(settings.data_dir, TEACHER_KEY_FILE)))


def suite_key(settings: Settings) -> str:
    return _checked("suite", settings.suite_key or _stored(Path(settings.data_dir, "suite.key")))


def _checked(kind: str, key: str) -> str:
    if len(key) < MIN_KEY_LENGTH or not (key.isascii() and key.isprintable()):
        raise Invalid(f"The {kind} key must be at least {MIN_KEY_LENGTH} printable ASCII characters.")
    return key


def _stored(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file means that services which start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(f"nqk_{secrets.token_urlsafe(32)}", file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text().strip()
