"""Ranks the questions that could come next for one learner."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from services.retriever.encoder import unit
from services.retriever.index import BankIndex
from services.retriever.memory import Evidence
from services.retriever.vectors import Vectors, best_first
from shared.errors import Invalid
from shared.models.tensors import Floats
from shared.proposals import Candidate, Wanted
from shared.text.forms import folded
from shared.text.words import content_words

Mask = NDArray[np.bool_]

_ANSWER_WEIGHT = 2.0
"""How much more the learner's words steer than the question that they replied to."""
_VISIT_PENALTY = 10.0
"""More than any difference in nearness, so that a less visited topic always wins."""
_UNTOUCHED_SEARCH, _UNTOUCHED_KEPT = 300, 20
_FOLLOWS = 0.25
"""The cosine below which a question cannot be said to follow on from the last."""


def propose(index: BankIndex, evidence: Evidence, wanted: Wanted) -> list[Candidate]:
    def candidate(row: int) -> Candidate:
        question = index.entries[row].question
        skippable = question.is_open and not question.never_skip
        vector = index.vectors.taken([row])
        statements = evidence.near(vector)
        unrelated = not statements and query is not None and vector.cosines(query)[0] < _FOLLOWS
        return Candidate(question, statements if skippable else [], bool(unrelated))

    if not index.rows:
        return []
    query = _query(index, evidence, wanted)
    in_topics = _in_topics(index, wanted)
    if wanted.only_ids:
        named = (row for row in map(index.rows.get, wanted.only_ids) if row is not None and in_topics[row])
        return [candidate(row) for row in islice(named, wanted.limit)]
    done = np.zeros(len(index.rows), bool)
    done[[row for row in map(index.rows.get, wanted.done_ids) if row is not None]] = True
    allowed = in_topics & ~done
    scores = _scores(index, query, wanted)

    if wanted.untouched:
        # Touched questions crowd the top, so they are passed over before the dearer search for duplicates.
        nearest = best_first(np.where(allowed, scores, -np.inf), _UNTOUCHED_SEARCH)
        untouched = (row for row in nearest if allowed[row] and not candidate(row).statements)
        allowed_near = list(islice(untouched, _UNTOUCHED_KEPT))
        allowed = np.isin(np.arange(len(allowed)), allowed_near) & ~_held_back(index, allowed)
    rows = _distinct(index, scores, allowed, done)
    return [candidate(row) for row in islice(rows, wanted.limit)]


def _in_topics(index: BankIndex, wanted: Wanted) -> Mask:
    if not (topics := wanted.topics):
        return np.ones(len(index.rows), bool)
    for topic in topics:
        if wanted.known_topics_only and folded(topic) not in index.topics:
            known = sorted({entry.question.topic for entry in index.entries})
            raise Invalid(f"The bank has no topic {topic!r}. Its topics are: {', '.join(known[:20])}.")
    return np.isin(index.topic_numbers, [index.topics.get(folded(topic), -1) for topic in topics])


def _query(index: BankIndex, evidence: Evidence, wanted: Wanted) -> Vectors | None:
    """Where the conversation is: the last question, and the learner's reply to it."""
    parts = []
    if (followed := index.rows.get(wanted.follow_id)) is not None:
        parts.append(index.vectors.taken([followed]).floats())
    if len(said := evidence.latest.vectors):
        parts.append(_ANSWER_WEIGHT * unit(said.floats().mean(axis=0, keepdims=True)))
    return Vectors.of(unit(np.sum(parts, axis=0))) if parts else None


def _scores(index: BankIndex, query: Vectors | None, wanted: Wanted) -> Floats:
    if query is None:
        scores = np.zeros(len(index.rows), np.float32)
    else:
        scores = index.scores(query, content_words(wanted.latest.text) if wanted.latest else [])
    if wanted.topic_visits:
        visits = np.array([wanted.topic_visits.get(topic, 0) for topic in index.topics], np.float32)
        scores -= _VISIT_PENALTY * visits[index.topic_numbers]
    return scores


def _held_back(index: BankIndex, allowed: Mask) -> Mask:
    """Generated questions wait until the teacher's own, in their topic, are used up."""
    if not index.generated.any():
        return index.generated
    waiting: Mask = np.isin(index.topic_numbers, index.topic_numbers[allowed & ~index.generated])
    waiting &= index.generated
    return waiting


def _distinct(index: BankIndex, scores: Floats, allowed: Mask, done: Mask) -> Iterator[int]:
    """Allowed rows, best first, leaving out duplicates of what is done and of each other."""
    allowed, taken = allowed.copy(), done.copy()
    while allowed.any():
        row = int(np.where(allowed & ~_held_back(index, allowed), scores, -np.inf).argmax())
        allowed[row] = False
        group = index.duplicates(row)
        # A question that must be asked stands in for its duplicates, and none of them stands in for it.
        required = [other for other in group if index.entries[other].question.never_skip]
        if row not in required and allowed[required].any():
            continue
        if not taken[required if row in required else group].any():
            taken[row] = True
            yield row
