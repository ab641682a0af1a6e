"""How often passage search finds the answer."""

import asyncio
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.asking import sample
from nextq import Client
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import Suite
from services.cli.texts import send_text
from services.orchestrator.passage_search import PassageSearch
from shared.datasets import Row, read_rows
from shared.rpc.peers import Peer
from shared.settings import Service, Settings
from shared.store.connection import Store
from shared.store.courses import Courses

_TOP = 5
_OPENING = 60


class Case(NamedTuple):
    question: str
    context: str
    answers: list[str]
    file: str = ""

    def is_answered_by(self, passage: str) -> bool:
        """Whether the passage comes from the right context and holds an answer."""
        context, lines = _solid(self.context), [line for line in passage.split("\n") if len(line) > 25]
        in_context = any(_solid(line)[:_OPENING] in context for line in lines)
        return in_context and any(_solid(answer) in _solid(passage) for answer in self.answers)


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    figures = {}
    for name, prepare in (("new-wiki", _articles), ("korquad", _articles), ("fairytaleqa", _tales)):
        texts, cases = prepare(read_rows(data, name, split))
        cases = sample(cases, limit)
        with Client(suite.address, suite.key) as client:
            for file, text in texts.items():
                send_text(client, AddTextRequest(course_id=name, name=file, format="text"), text.encode())
        ranks, key = asyncio.run(_ranks(suite.settings, name, cases)), name.replace("-", "_")
        figures[f"{key}_questions"] = float(len(ranks))
        figures |= {
            f"{key}_top{n}": round(sum(rank < n for rank in ranks) / len(ranks), 3) for n in (1, _TOP)
        }
    return figures


def _articles(rows: list[Row]) -> tuple[dict[str, str], list[Case]]:
    articles: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        articles[row["title"]][row["context"]] = None
    cases = [Case(row["question"], row["context"], row["answers"]) for row in rows]
    return {f"{title}.txt": "\n\n".join(contexts) for title, contexts in articles.items()}, cases


def _tales(rows: list[Row]) -> tuple[dict[str, str], list[Case]]:
    """Answers are not spans here, so any passage of the right section counts. A question names its tale."""
    cases = [
        Case(q["question"], " ".join(row["sections"][n - 1] for n in q["sections"]), [""], row["story"])
        for row in rows
        for q in row["questions"]
    ]
    return {row["story"]: "\n\n".join(row["sections"]) for row in rows}, cases


async def _ranks(settings: Settings, course_id: str, cases: list[Case]) -> list[int]:
    store, peer = Store(settings), Peer(Service.RETRIEVER, settings)
    course, ranks = await Courses(store).get(course_id), []
    for case in cases:
        matches = await PassageSearch(peer).search(course, case.question, _TOP, case.file)
        ranks.append(next((n for n, m in enumerate(matches) if case.is_answered_by(m.passage.text)), _TOP))
    await asyncio.gather(store.close(), peer.channel.close())
    return ranks


def _solid(text: str) -> str:
    return "".join(text.split())
