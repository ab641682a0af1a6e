"""The suite's secrets: given as settings, or made at first start and kept in private files."""

import hmac
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from shared.errors import Invalid
from shared.settings import Settings

TEACHER_KEY_FILE = "teacher.key"
MIN_KEY_LENGTH = 16


class KeyRing:
    """One key, or several while it is being replaced. All are accepted, and the first is the one to send."""

    def __init__(self, kind: str, listed: str) -> None:
        self._keys = [key.strip() for key in re.split(r"[,\n]+", listed.strip())]
        if not all(len(key) >= MIN_KEY_LENGTH and key.isascii() and key.isprintable() for key in self._keys):
            raise Invalid(
                f"Each {kind} key must be at least {MIN_KEY_LENGTH} printable ASCII characters, with no comma."
            )
        self.first = self._keys[0]

    def accepts(self, credential: str) -> bool:
        return any(hmac.compare_digest(credential.encode(), key.encode()) for key in self._keys)


def teacher_keys(settings: Settings) -> KeyRing:
    return KeyRing("teacher", settings.teacher_key or _stored(Path(settings.data_dir, TEACHER_KEY_FILE)))


def suite_keys(settings: Settings) -> KeyRing:
    return KeyRing("suite", settings.suite_key or _stored(Path(settings.data_dir, "suite.key")))


def suite_key(settings: Settings) -> str:
    """The key that this service shows to the others."""
    return suite_keys(settings).first


def _stored(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file means that services which start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(f"nqk_{secrets.token_urlsafe(32)}", file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text()
