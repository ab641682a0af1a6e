"""Plain text with one card a line, as Quizlet exports it and as a spreadsheet pastes it."""

import re
from collections import Counter
from collections.abc import Iterator

from shared.banks.anki_notes import Note, is_cloze, items_of
from shared.banks.delimited import rows_of, table_items, top_rows
from shared.banks.headers import wanted_columns
from shared.banks.items import Aside, ImportOptions, Item, SkippedItem
from shared.banks.tables import Row, header_in
from shared.errors import Invalid
from shared.uploads import decoded

_MARK = re.compile(r"(?<= )[-–—:=|/~](?= )|[-/\\|:;=>#*@~+%$^&_]{2,10}")
_SAMPLE_LINES = 200


def read(data: bytes, options: ImportOptions) -> Iterator[Item]:
    text = _one_card_a_line(decoded(data), options.separator)
    separator = options.separator or _separator(text, options)
    if len(separator) == 1 and _is_table(text, separator, options):
        yield from table_items(text, separator, options)
        return
    for place, cells in _rows(text, separator):
        if len(cells) > 1 or (cells and is_cloze(cells[0])):
            if any(cells):
                yield from items_of(place, Note(cells[0], "".join(cells[1:2]), is_html=False))
        elif cells and cells[0].startswith("# "):
            yield Aside(place, "It is a comment.")
        elif any(cells):
            yield SkippedItem(place, f"It has no {_shown(separator)} between a question and an answer.")


def _one_card_a_line(text: str, separator: str) -> str:
    """On request, Quizlet puts a semicolon between cards, and the whole set is one line."""
    if "\n" in text.strip() or separator == ";":
        return text
    cards = text.strip().rstrip(";").split(";")
    marks = [separator] if separator else ["\t", ","]
    is_set = any(sum(mark in card for card in cards) > max(1, len(cards) // 2) for mark in marks)
    return "\n".join(cards) if is_set else text


def _is_table(text: str, separator: str, options: ImportOptions) -> bool:
    rows = [row for row in top_rows(text, separator) if sum(map(bool, row[1])) > 1]
    wide = separator == "\t" and 2 * sum(sum(map(bool, cells)) > 2 for _, cells in rows) > len(rows)
    return wide or bool(wanted_columns(options)) or header_in(rows[:1], options) is not None


def _separator(text: str, options: ImportOptions) -> str:
    lines = [line for line in text[:100_000].split("\n") if line.strip()][:_SAMPLE_LINES]
    if 3 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    for separator in ",;|":
        if header_in(top_rows(text, separator)[:1], options):
            return separator
    marks = Counter(mark for line in lines for mark in dict.fromkeys(_MARK.findall(line)))
    likely = [mark if len(mark) > 1 else f" {mark} " for mark, n in marks.items() if n >= 0.7 * len(lines)]
    # Commas and the like are in ordinary prose too, so they must stand exactly once in a card.
    cards = [card for _, card in _cards(text[:100_000], ",")]
    likely = likely or [
        mark for mark in ",;|:=" if sum(c.count(mark) == 1 for c in cards) >= 0.7 * len(cards)
    ]
    if len(likely) != 1:
        could = f" It could be {' or '.join(map(_shown, likely[:4]))}." if likely else ""
        raise Invalid(
            f"It is not clear what separates each question from its answer.{could} Give the separator."
        )
    return likely[0]


def _rows(text: str, separator: str) -> Iterator[Row]:
    cards = _cards(text, separator)
    is_plain = all(place.startswith("line") and "\n" not in card for place, card in cards)
    if (
        len(separator) == 1
        and is_plain
        and (separator == "\t" or f'{separator}"' in text or '\n"' in f"\n{text}")
    ):
        # Anki and spreadsheets put a cell in quotes if it holds a line break or the separator.
        rows = rows_of(text, separator)
        return rows if separator == "\t" else ((at, _two(cells, separator)) for at, cells in rows)
    return ((place, [side.strip() for side in card.split(separator, 1)]) for place, card in cards)


def _two(cells: list[str], separator: str) -> list[str]:
    return [cells[0], f"{separator} ".join(filter(None, cells[1:]))] if len(cells) > 2 else cells


def _cards(text: str, separator: str) -> list[tuple[str, str]]:
    """Quizlet puts a line break between cards, or on request a blank line."""
    lines = [(f"line {n}", line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    blocks = [block for block in text.split("\n\n") if block.strip()]
    if 1 < len(blocks) < len(lines) and '"' not in text and all(b.count(separator) == 1 for b in blocks):
        return [(f"card {n}", block) for n, block in enumerate(blocks, 1)]
    return lines


def _shown(separator: str) -> str:
    return "tab" if separator == "\t" else f"“{separator}”"
