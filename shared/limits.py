"""The limits on what callers send (docs/api.md lists them), and the checks that name what is past one."""

import unicodedata

from shared.errors import Invalid
from shared.text.forms import clean

MAX_ID_CHARS = 128
MAX_LABEL_CHARS = 300
MAX_TEXT_CHARS = 10_000
MAX_REFERENCES = 20
MAX_CHOICES = 26
MAX_TOPICS = 1000
MAX_QUESTION_CHARS = 50_000
MAX_BANK_QUESTIONS = 200_000
MAX_UPLOAD_BYTES = 64 << 20


def checked_id(name: str, value: str) -> str:
    """The id in composed form, so that one typed on macOS equals one typed elsewhere."""
    if not value:
        raise Invalid(f"{name} is required.")
    value = unicodedata.normalize("NFC", value)
    if len(value) > MAX_ID_CHARS:
        raise Invalid(f"{name} has {len(value):,} characters; the limit is {MAX_ID_CHARS}.")
    if not value.isprintable() or value != value.strip():
        raise Invalid(f"{name} {value!r} has an unprintable character, or a space at one end.")
    return value


def checked_text(name: str, value: str, limit: int = MAX_TEXT_CHARS, *, required: bool = True) -> str:
    """The text as it is stored."""
    # Decomposed Hangul is up to three times as long as what it stands for.
    text = clean(value) if len(value) <= 3 * limit else value
    if len(text) > limit:
        raise Invalid(f"{name} has {len(text):,} characters; the limit is {limit:,}.")
    if required and not text:
        raise Invalid(f"{name} is empty.")
    return text
