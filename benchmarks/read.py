"""How well the routed readers answer, with no abstaining: their best guess counts, however doubtful."""

from pathlib import Path
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer

from benchmarks.asking import ask, ask_with_passage, sample
from nextq import Client
from nextq.v1.ask_pb2 import ASK_OUTCOME_ANSWERED, AskRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import Suite
from services.cli.texts import send_text
from shared.datasets import Row, read_rows
from shared.text.forms import Language
from shared.text.overlap import answer_f1

_SPAN_SETS: dict[str, Language] = {"new-wiki": "en", "korquad": "ko"}


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    figures: dict[str, float] = {}
    for name, language in _SPAN_SETS.items():
        rows, key = sample(read_rows(data, name, split), limit), name.replace("-", "_")
        pairs = zip(ask_with_passage(suite, rows), rows, strict=True)
        figures[f"{key}_f1"] = fmean(answer_f1(reply.guess, row["answers"], language) for reply, row in pairs)
        figures[f"{key}_questions"] = len(rows)
    return figures | _tales(suite, read_rows(data, "fairytaleqa", split), limit)


def _tales(suite: Suite, tales: list[Row], limit: int | None) -> dict[str, float]:
    """Each tale is a course, uploaded as plain text. The question does not say which section to read."""
    with Client(suite.address, suite.key) as client:
        for tale in tales:
            first = AddTextRequest(course_id=tale["story"], name="tale.txt")
            send_text(client, first, "\n\n".join(tale["sections"]).encode())
    rows = sample([row | {"story": tale["story"]} for tale in tales for row in tale["questions"]], limit)
    replies = ask(suite, [AskRequest(course_id=row["story"], question=row["question"]) for row in rows])
    rouge = RougeScorer(["rougeL"], use_stemmer=True)
    scores = [
        rouge.score_multi(row["answers"], reply.guess)["rougeL"].fmeasure
        for row, reply in zip(rows, replies, strict=True)
    ]
    shown = [s for s, reply in zip(scores, replies, strict=True) if reply.outcome == ASK_OUTCOME_ANSWERED]
    return {
        "fairytale_rouge_l": fmean(scores),
        "fairytale_shown_share": len(shown) / len(rows),
        "fairytale_shown_rouge_l": fmean(shown or [0]),
        "fairytale_questions": len(rows),
    }
