"""Drafts as a SQuAD 1.1 file, on which readers can be trained."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from shared.store.drafts import Draft


def squad_file(drafts: Iterable[Draft]) -> bytes:
    articles: defaultdict[str, defaultdict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    for draft in drafts:
        places = ((answer, _start(draft, answer)) for answer in draft.question.references)
        if answers := [{"text": answer, "answer_start": start} for answer, start in places if start >= 0]:
            pair = {"id": draft.id, "question": draft.question.text, "answers": answers}
            articles[draft.file][draft.passage].append(pair)
    data = [
        {"title": title, "paragraphs": [{"context": text, "qas": pairs} for text, pairs in passages.items()]}
        for title, passages in articles.items()
    ]
    return msgspec.json.encode({"version": "1.1", "data": data})


def _start(draft: Draft, answer: str) -> int:
    """A teacher's own answer is looked for in the draft's sentence first."""
    if answer == draft.answer:
        return draft.answer_start
    if answer in draft.sentence:
        return draft.passage.index(draft.sentence) + draft.sentence.index(answer)
    return draft.passage.find(answer)
