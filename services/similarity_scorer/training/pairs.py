"""The verifier's training pairs: labelled ones, and unlabelled ones for a larger model to label."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from services.similarity_scorer.training.variations import Variations
from shared.datasets import read_rows
from shared.grades import Verdict
from shared.text.forms import Language
from shared.text.sentences import sentences
from shared.training.examples import Item, bank_items, is_held_out, neighbours, written_clusters

RIGHT, PARTLY_RIGHT, WRONG, UNRELATED = Verdict

GRADED_SETS = {
    "scientsbank": {"correct": (RIGHT,), "contradictory": (WRONG,), "incorrect": (PARTLY_RIGHT, UNRELATED)},
    "beetle": {"correct": (RIGHT,), "contradictory": (WRONG,), "incorrect": (PARTLY_RIGHT, UNRELATED)},
    "saf": {"correct": (RIGHT,), "partially correct": (PARTLY_RIGHT,), "incorrect": (WRONG, UNRELATED)},
}
_ASKING = re.compile(r"\b(?:what|is|are|an?|the|explain|define)\b|에 ?대해서?|설명.*|무엇.*|이?란|[^\w+#]")
_SPAN_SETS = {"en": ("new-wiki", 1200), "ko": ("tydi-ko", 1200)}


class Example(msgspec.Struct, frozen=True):
    question: str
    reference: str
    text: str
    verdicts: tuple[Verdict, ...] = ()
    """The verdict is one of these. None at all means that it is not labelled."""


class Pairs:
    """Each call draws fresh variations, so no two epochs are the same."""

    def __init__(self, data: Path, language: Language, seed: int = 0) -> None:
        self._data, self._language = data, language
        self._rng = random.Random(seed)
        self._vary = Variations(language, self._rng)
        self._clusters = written_clusters(language)

    def labelled(self) -> list[Example]:
        written = [
            example for cluster in self._clusters for item in cluster for example in self._of_item(item)
        ]
        public = self._graded() if self._language == "en" else [*self._paraphrases(), *self._other_authors()]
        return [*written, *public, *self._short_answers()]

    def held_out(self, count: int = 600) -> list[Example]:
        """Examples on questions that training never sees."""
        items = [item for cluster in written_clusters(self._language, held_out=True) for item in cluster]
        written = [
            Example(i.question, i.reference, text, (verdict,)) for i in items for text, verdict in i.answers
        ]
        examples = [*written, *(self._graded(held_out=True) if self._language == "en" else [])]
        return random.Random(0).sample(examples, min(count, len(examples)))

    def unlabelled(self) -> list[Example]:
        """Texts against the questions near them, as a quiz meets them, and texts that were tampered with."""
        rng, examples = self._rng, []
        items = [item for cluster in self._clusters for item in cluster] + bank_items(
            self._data, self._language
        )
        for item, nearest in zip(items, neighbours(items, 6), strict=True):
            near = [items[place] for place in nearest]
            texts = [self._some_answer(other) for other in (*near[:2], *near)]
            texts += [
                self._vary.tampered(self._some_answer(other), near[2].question)
                for other in (item, item, near[0])
            ]
            examples += [Example(item.question, item.reference, text) for text in dict.fromkeys(texts)]
            if len(parts := sentences(item.reference)) > 1:
                text = parts.pop(rng.randrange(len(parts)))
                examples += [
                    Example(item.question, " ".join(parts), text),
                    Example(item.question, item.reference, text),
                ]
        return examples

    def _other_authors(self) -> Iterator[Example]:
        """Where a bank has one question twice, each answer's opening is a real second author's right answer."""
        rng, by_subject = self._rng, defaultdict(list)
        for item in bank_items(self._data, self._language):
            by_subject[_ASKING.sub("", item.question.lower())].append(item)
        for items in by_subject.values():
            for item in items:
                other = rng.choice([other for other in items if other is not item] or [item])
                parts = sentences(other.reference)
                opening = " ".join(parts[: 1 if len(parts[0]) > 90 else 2])
                if len(opening) < 40 or (other is item and rng.random() < 0.75):
                    continue
                yield Example(item.question, item.reference, opening, (RIGHT,))
                if reversed_ := self._vary.reversed(opening):
                    yield Example(item.question, item.reference, reversed_, (WRONG,))

    def _some_answer(self, item: Item) -> str:
        if item.answers and self._rng.random() < 0.8:
            return self._rng.choice(item.texts(RIGHT, WRONG) or [item.reference])
        parts = sentences(item.reference)
        start = 0 if self._rng.random() < 0.6 else self._rng.randrange(len(parts))
        return " ".join(parts[start : start + self._rng.randint(1, 2)])

    def _of_item(self, item: Item) -> Iterator[Example]:
        rng, vary = self._rng, self._vary
        rights, wrongs, asides = item.texts(RIGHT), item.texts(WRONG), item.texts(UNRELATED)
        for text, verdict in item.answers:
            reference = item.reference
            if verdict in (RIGHT, WRONG) and rng.random() < 0.4:
                # Another author's reference, or one that wanders off into side details.
                others = [other for other in rights if other != text and len(other) > 40]
                reference = rng.choice([*others, " ".join([reference, *asides])])
            if rng.random() < 0.12:
                far = rng.choice(rng.choice(self._clusters))
                text = vary.surrounded(
                    text, [far.reference, *rng.sample(asides, min(len(asides), verdict is not UNRELATED))]
                )
            yield Example(item.question, reference, vary.restyled(text), (verdict,))
        if not (rights and wrongs):
            return
        right, wrong = rng.choice(rights), rng.choice(wrongs)
        stranger = rng.choice(rng.choice(self._clusters))
        special = [
            (item.reference, (RIGHT,)),
            (item.reference, (RIGHT,)),
            (vary.corrected(wrong, right), (RIGHT,)),
            (vary.corrected(right, wrong), (WRONG,)),
            (vary.withdrawn(right), (WRONG,)),
            (vary.non_answer(), (UNRELATED,)),
            (item.question, (UNRELATED,)),
            (self._some_answer(stranger) if stranger is not item else None, (UNRELATED,)),
            (vary.keywords(item.reference), (UNRELATED, PARTLY_RIGHT)),
        ]
        for made, verdicts in rng.sample(special, 2):
            if made:
                yield Example(item.question, item.reference, vary.restyled(made), verdicts)
        if len(item.reference) < 30:
            yield from self._of_short_answer(item.question, item.reference)

    def _of_short_answer(self, question: str, answer: str) -> Iterator[Example]:
        vary = self._vary
        yield Example(question, answer, vary.restyled(vary.framed(answer)), (RIGHT,))
        if changed := vary.renumbered(answer):
            yield Example(question, answer, vary.framed(changed), (WRONG,))
        elif self._rng.random() < 0.3:
            yield Example(question, answer, vary.denied(answer), (WRONG,))

    def _short_answers(self) -> Iterator[Example]:
        """Reading-comprehension questions: the answer, its sentence, or the answer to another question."""
        name, count = _SPAN_SETS[self._language]
        rows = read_rows(self._data, name, "train")
        by_title = defaultdict(list)
        for row in rows:
            by_title[row["title"]].append(row["answers"][0])
        for row in self._rng.sample(rows, count):
            question, answer = row["question"], row["answers"][0]
            stated = [
                sentence
                for sentence in sentences(row["context"])
                if answer in sentence and len(sentence) < 250
            ]
            other = self._rng.choice(by_title[row["title"]] + self._rng.choice(rows)["answers"][:1])
            kind = self._rng.random()
            if kind < 0.3:
                yield from self._of_short_answer(question, answer)
            elif kind < 0.6 and len(stated) == 1:
                reference, text = self._rng.sample([answer, stated[0]], 2)
                yield Example(question, reference, text, (RIGHT,))
            elif (
                not set(other.lower().split()) & set(answer.lower().split())
                and other not in answer
                and answer not in other
            ):
                yield Example(question, answer, self._vary.framed(other), (WRONG, UNRELATED))

    def _graded(self, *, held_out: bool = False) -> Iterator[Example]:
        for name, labels in GRADED_SETS.items():
            rows = [
                row
                for row in read_rows(self._data, name, "train")
                if is_held_out(row["question_id"]) == held_out
            ]
            # The other two sets have few questions and many answers to each, so a sample of them will do.
            for row in rows if name == "scientsbank" else self._rng.sample(rows, len(rows) // 3):
                if len(row["text"]) < 600:
                    yield Example(
                        row["question"],
                        self._rng.choice(row["references"]),
                        row["text"],
                        labels[row["label"]],
                    )

    def _paraphrases(self) -> Iterator[Example]:
        for row in self._rng.sample(read_rows(self._data, "sts-ko", "train"), 3000):
            if row["score"] >= 0.84:
                yield Example("", row["a"], row["b"], (RIGHT,))
            elif row["score"] <= 0.4:
                yield Example("", row["a"], row["b"], (WRONG, UNRELATED))
