"""Normal forms, so that texts which look the same compare the same."""

import re
import unicodedata
from typing import Literal

Language = Literal["en", "ko"]
LANGUAGES: tuple[Language, ...] = ("en", "ko")

_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7a3]")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u00ad\u200b\u2060\ufeff]")
_QUOTES = str.maketrans("‘’“”−", "''\"\"-")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+")


def clean(text: str) -> str:
    """The text as it is stored and shown: composed, trimmed, and without control characters."""
    return unicodedata.normalize(
        "NFC", _INVISIBLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    ).strip()


def folded(text: str) -> str:
    """The text as it is compared: one case, one width, one kind of quote and of space."""
    # Compatibility folding alone would turn n² into n2.
    powered = _SUPERSCRIPTS.sub(r"^\g<0>", clean(text))
    return " ".join(unicodedata.normalize("NFKC", powered).casefold().translate(_QUOTES).split())


def language_of(*texts: str) -> Language:
    """Korean if any text holds Hangul: the Korean models read English too, but not the reverse."""
    return "ko" if any(_HANGUL.search(text) for text in texts) else "en"
