"""Which option a multiple-choice key means. It may be the option's text, its letter or its number."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from shared.banks.items import SEVERAL_TO_TICK
from shared.errors import Invalid
from shared.text.forms import folded

_LABEL = re.compile(r"(?:option |choice |answer |보기 ?)?\(?([a-z]|[0-9]{1,2})(?:\.0+|[.):]| ?번)?")
_LABEL_AND_TEXT = re.compile(r"\(?([a-z]|[0-9]{1,2})[.):]? (.+)")
_BETWEEN = re.compile(r" ?(?:[,;/&|]| and ) ?| ")


class KeyStyle(msgspec.Struct, frozen=True):
    """How a file writes its keys. Options 2, 4, 6 with the key 2 can only be read in that light."""

    texts: bool = False
    labels: bool = False
    first_number: int = 1


def style_of(questions: Iterable[tuple[str, Sequence[str]]]) -> KeyStyle:
    """The style shown by those (key, options) pairs that can be read in only one way."""
    texts = labels = zero = False
    for key, options in questions:
        is_text = _by_text(key, options) is not None
        zero |= key in ("0", "0.0") and not is_text
        is_label = key in ("0", "0.0") or _by_label(key, options, 1) is not None
        texts |= is_text and not is_label
        labels |= is_label and not is_text
    return KeyStyle(texts, labels, 0 if zero else 1)


def chosen(key: str, options: Sequence[str], style: KeyStyle) -> str:
    """The option that the key means. Empty options keep their letters and numbers."""
    text, label = _by_text(key, options), _by_label(key, options, style.first_number)
    if text and label and text != label:
        if style.texts == style.labels:
            raise Invalid(
                f"The answer “{key}” is one option's text and another's label. Add a bracket: {key})"
            )
        return text if style.texts else label
    if option := text or label:
        return option
    parts = _BETWEEN.split(folded(key))
    if len(parts) > 1 and all(_by_label(part, options, style.first_number) for part in parts):
        raise Invalid(SEVERAL_TO_TICK)
    raise Invalid(f"The answer “{key[:60]}” is not the text, letter or number of an option.")


def _by_text(key: str, options: Sequence[str]) -> str | None:
    if key in options:
        return key
    wanted = folded(key)
    # Folding turns ② into 2, but a circled number is a label.
    return None if "①" <= key <= "⑳" else next((text for text in options if folded(text) == wanted), None)


def _by_label(key: str, options: Sequence[str], first_number: int) -> str | None:
    key = folded(key)
    match = _LABEL.fullmatch(key) or _LABEL_AND_TEXT.fullmatch(key)
    if not match:
        return None
    index = int(match[1]) - first_number if match[1].isdigit() else ord(match[1]) - ord("a")
    if not 0 <= index < len(options) or (match.lastindex == 2 and folded(options[index]) != match[2]):
        return None
    return options[index] or None
