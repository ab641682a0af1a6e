"""What each column of a table holds, going by its header."""

import re
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from shared.banks.items import ImportOptions
from shared.errors import Invalid
from shared.text.forms import folded

# Without case, spaces or punctuation. Where a table has two names of one role, the earlier here wins.
_NAMES = {
    "question": """question questiontext questions 질문 문제 질문내용 문제내용 문항내용 발문 문항 prompt stem
        front term q text word 앞면 용어 단어 frage hauptfrage""",
    "key": """correctanswer correctanswers correctoption correctchoice rightanswer answerkey 정답 정답번호
        correct key richtig wahr""",
    "answer": """answer answers answertext modelanswer referenceanswer expectedanswer sampleanswer
        acceptedanswer acceptedanswers 모범답안 모범답 예시답안 답 답변 답안 해답 back definition a solution
        references reference response meaning 뒷면 정의 뜻 의미 antwort""",
    "alternative": "alternativeanswer alternativeanswers alternateanswer 유사정답 인정답안 복수정답",
    "option": "option options choice choices answeroption answerchoice 선택지 선지 보기 aussage",
    "distractor": """distractor distractors wronganswer wronganswers incorrectanswer incorrectanswers
        오답""",
    "topic": """topic 주제 category 단원 분류 카테고리 chapter unit theme deck section subject
        영역 과목 thema themenblock""",
    "id": "id 아이디 questionid qid 문항id 문제id 질문id",
    "never_skip": "neverskip alwaysask 건너뛰기금지 항상묻기",
    "tolerance": "tolerance 허용오차 오차",
    "source": "source 출처",
    "generated": "generated",
    "difficulty": "difficulty",
}
_ROLES = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_REPEATED = ("key", "answer", "alternative", "option", "distractor")
_REMARK = re.compile(r"(?<=.)[(\[][^()\[\]]*[)\]]| - .*")
_NUMBERED = re.compile(r"(.*?)(?:\d{1,2}번?|[a-z])")
_LABELS = ("abcdefghij", "123456789")

EXPORT_MARKS = frozenset({"never_skip", "tolerance", "generated", "difficulty"})
"""A table that has all these headers was written by nextq."""


class Layout(msgspec.Struct, frozen=True):
    columns: dict[str, list[int]]
    exported: bool = False
    id_is_certain: bool = True
    """False for a name like question_id, under which 1, 2, 3 only counts the rows."""


def layout_of(header: Sequence[str], options: ImportOptions) -> Layout | None:
    """None unless the header shows a question and an answer, and has every column that the options name."""
    names = [_name(cell) for cell in header]
    named = named_columns(header, options)
    if named is None:
        return None
    labelled = _labelled_options(names)
    columns = _usual_columns(names, {*labelled, *(n for found in named.values() for n in found)})
    if labelled:
        columns.setdefault("option", labelled)
    if "answer" in named:
        columns["key"] = named.pop("answer")
    _settle_answers(columns, names, only_key=bool(options.answer_column))
    columns |= named
    if "question" not in columns or not columns["answer"]:
        return None
    exported = EXPORT_MARKS.issubset(header)
    if not exported:
        # Other tables' "difficulty" is on a scale of their own.
        columns = {role: found for role, found in columns.items() if role not in ("generated", "difficulty")}
    _check_single(columns, header)
    return Layout(columns, exported, "id" in named or "id" in names or "아이디" in names)


def named_columns(header: Sequence[str], options: ImportOptions) -> dict[str, list[int]] | None:
    """The columns that the options give by name or number; None if the header lacks one."""
    columns = {}
    for role, wanted in wanted_columns(options).items():
        found = [n for n, cell in enumerate(header) if folded(cell) == folded(wanted)]
        if is_column_number(wanted):
            found = [int(wanted) - 1] if int(wanted) <= len(header) else found
        if not found:
            return None
        columns[role] = found
    return columns


def wanted_columns(options: ImportOptions) -> dict[str, str]:
    wanted = {
        role: getattr(options, f"{role}_column").strip() for role in ("question", "answer", "topic", "id")
    }
    return {role: name for role, name in wanted.items() if name}


def is_column_number(name: str) -> bool:
    return re.fullmatch(r"[1-9][0-9]{0,4}", name) is not None


def _name(cell: str) -> str:
    if len(cell) > 80 or "?" in cell:
        return ""
    return re.sub(r"[\W_]+", "", _REMARK.sub("", folded(cell)).replace("#", "no"))


def _labelled_options(names: list[str]) -> list[int]:
    """Columns headed just A, B, C or 1, 2, 3."""
    bare = [name.removesuffix("번") for name in names]
    for labels in _LABELS:
        if labels[0] in bare and labels[1] in bare:
            return [bare.index(label) for label in labels if label in bare]
    return []


def _usual_columns(names: list[str], taken: set[int]) -> dict[str, list[int]]:
    families: dict[str, list[int]] = defaultdict(list)
    for n, name in enumerate(names):
        if n not in taken and (family := _family(name)):
            families[family].append(n)
    columns: dict[str, list[int]] = {}
    for family in sorted(families, key=_ROLES.__getitem__):
        in_order = sorted(families[family], key=lambda n: (len(names[n]), names[n]))
        columns.setdefault(_ROLES[family][0], in_order)
    return columns


def _family(name: str) -> str:
    """The usual name that this is, perhaps with a number or a letter after it, as in "answer 2"."""
    if name in _ROLES:
        return name
    match = _NUMBERED.fullmatch(name)
    return match[1] if match and len(match[1]) > match[1].isascii() and _is_repeated(match[1]) else ""


def _is_repeated(name: str) -> bool:
    return name in _ROLES and _ROLES[name][0] in _REPEATED


def _settle_answers(columns: dict[str, list[int]], names: list[str], *, only_key: bool) -> None:
    """Beside a key, "answer 1" to "answer 4" are the options that it chooses from."""
    key, answers = columns.pop("key", []), columns.get("answer", [])
    if (
        not key
        and len(answers) > 2
        and names[answers[1]] in (names[answers[0]] + "a", names[answers[0]] + "1")
    ):
        columns["answer"], columns["option"] = answers[:1], answers[1:]
        return
    numbered = len(answers) > 1 and all(names[n] not in _ROLES for n in answers)
    if key and numbered and "option" not in columns and _family(names[key[0]]) != _family(names[answers[0]]):
        columns["option"] = answers
    elif answers and not only_key and key and names[key[0]] in ("key", "correct") and "option" not in columns:
        # With nothing to choose from, these are a database key and a tally.
        key = []
    columns["answer"] = (key or answers) + columns.pop("alternative", [])


def _check_single(columns: dict[str, list[int]], header: Sequence[str]) -> None:
    for role in ("question", "topic", "id"):
        if len(found := columns.get(role, [])) > 1:
            raise Invalid(
                f"Columns {found[0] + 1} and {found[1] + 1} are both headed “{header[found[0]]}”. "
                f"Give the {role} column by its number."
            )
