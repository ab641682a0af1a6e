"""An Anki note as questions, whether it came from a package or from a text export."""

import re
from collections.abc import Iterator

import msgspec

from shared.banks.html_text import html_text
from shared.banks.ids import digest
from shared.banks.items import BLANK, GAP_COUNT, MAX_GAPS, MEDIA, NEEDS_MEDIA, Item, ReadItem, SkippedItem
from shared.questions import Question

_SOUND = re.compile(r"\[sound:[^\[\]]*+\]")
_CLOZE_PART = re.compile(r"(\{\{c\d{1,4}::|\}\})")
_CLOZE = re.compile(r"\{\{c(\d{1,4})::")


class Note(msgspec.Struct, frozen=True):
    front: str
    back: str
    deck: str = ""
    guid: str = ""
    """Anki's own id. It outlasts any edit to the note."""
    is_html: bool = True


def is_cloze(text: str) -> bool:
    return _CLOZE.search(text) is not None


def items_of(place: str, note: Note) -> Iterator[Item]:
    numbers = sorted(set(map(int, _CLOZE.findall(note.front))))
    if not numbers:
        yield ReadItem(place, _question(note, note.front, note.back))
    elif "::image-occlusion:" in note.front:
        yield SkippedItem(place, NEEDS_MEDIA)
    elif len(numbers) > MAX_GAPS:
        yield SkippedItem(place, GAP_COUNT)
    else:
        for number in numbers:
            yield ReadItem(
                f"{place}, gap {number}", _question(note, *_cloze(note.front, number), f"-{number}")
            )


def _question(note: Note, front: str, back: str, suffix: str = "") -> Question:
    return Question(
        id=f"anki-{digest(note.guid)}{suffix}" if note.guid else "",
        topic="" if note.deck == "Default" else " / ".join(re.split("::|\x1f", note.deck)),
        text=_text(front, note.is_html),
        references=(_text(back, note.is_html),),
    )


def _text(field: str, is_html: bool) -> str:
    # Beside text, a recording only says it aloud.
    silent = _SOUND.sub("", field)
    text = html_text(silent) if is_html else silent.strip()
    return text or (MEDIA if silent != field else "")


def _cloze(text: str, number: int) -> tuple[str, str]:
    """The text with one number's gaps left open, and what belongs in them. Gaps may nest."""
    hidden: list[str] = []
    stack: list[tuple[int, list[str]]] = [(-1, [])]
    for part in _CLOZE_PART.split(text):
        if (opening := _CLOZE.fullmatch(part)) and len(stack) < 10:
            stack.append((int(opening[1]), []))
        elif part == "}}" and len(stack) > 1:
            gap, parts = stack.pop()
            answer, _, hint = "".join(parts).partition("::")
            if gap == number:
                hidden.append(answer)
                answer = f"{BLANK} ({hint})" if hint else BLANK
            stack[-1][1].append(answer)
        else:
            stack[-1][1].append(part)
    return "".join(part for _, parts in stack for part in parts), ", ".join(dict.fromkeys(hidden))
