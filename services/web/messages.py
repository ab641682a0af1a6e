"""The API's messages in Korean. They arrive as English text, so ko_messages.toml is matched against that."""

import re
import tomllib
from pathlib import Path

KOREAN_MESSAGES: dict[str, str] = tomllib.loads(
    Path(__file__).with_name("ko_messages.toml").read_text("utf-8")
)

_SENTENCE = re.compile(r"(?=\S)(?:“[^“”\n]*”|.)+?(?:\.(?= |$)|$)", re.MULTILINE)
_BLANK = re.compile(r"\{(\w+)\}")
_MAX_SENTENCE = 600


def _pattern(english: str) -> re.Pattern[str]:
    parts = _BLANK.split(english)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (
        rf"(?P<{name}>[\d,]+)" if name in ("n", "m") else f"(?P<{name}>.*?)" for name in parts[1::2]
    )
    return re.compile("".join(parts))


# The one with the most words of its own is the most exact.
_PATTERNS = [
    (_pattern(english), KOREAN_MESSAGES[english])
    for english in sorted(KOREAN_MESSAGES, key=lambda english: -len(_BLANK.sub("", english)))
]


def in_korean(message: str) -> str:
    """Sentence by sentence. One that has no translation stays as it is."""
    return _SENTENCE.sub(lambda sentence: _translated(sentence[0]) or sentence[0], message)


def _translated(english: str) -> str:
    """Empty unless the text is known, and so is its `part`, which may be a list."""
    for pattern, korean in _PATTERNS if len(english) <= _MAX_SENTENCE else ():
        if match := pattern.fullmatch(english):
            values = match.groupdict()
            parts = list(map(_translated, values["part"].split("; "))) if "part" in values else []
            if all(parts):
                return korean.format(**values | {"part": ", ".join(parts)})
    return ""
