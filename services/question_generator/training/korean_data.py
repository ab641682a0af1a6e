"""The Korean writer's lessons: people's questions, and many more made by rule from plain text."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
from tokenizers import Tokenizer

from services.question_generator.cues import Cue, cue_at
from services.question_generator.korean.answers import noun_phrases, pick_answers
from services.question_generator.korean.morphemes import analyse, tag
from services.question_generator.korean.rules import rule_questions
from services.question_generator.korean.source import RESERVED, Source, parts_of, source_of
from services.question_generator.training.examples import Example, from_rows, textbook
from shared.datasets import Row, read_rows
from shared.text.sentences import sentence_spans

FULL_KORQUAD = "KorQuAD_v1.0_train.json"
_MAX_MORPHEMES = 64
_FACTS_PER_SENTENCE = 2
_MARKUP = re.compile(r"</?\w+>|\[\d+\]|\\|\([, ]*\)")


class Lesson(msgspec.Struct, array_like=True):
    source: Source
    question: list[str]
    topic: str


class Lessons(msgspec.Struct):
    people: list[Lesson]
    textbook: list[Lesson]
    ruled: list[Lesson]


def lessons(data: Path, tokenizer: Tokenizer) -> Lessons:
    korquad, tydi = korquad_rows(data), read_rows(data, "tydi-ko", "train")
    rng = random.Random(0)

    def taught(examples: Iterator[Example]) -> Iterator[Lesson]:
        for cue, question in examples:
            keys = [morpheme.key for morpheme in analyse(question)][:_MAX_MORPHEMES]
            yield Lesson(source_of(cue, parts_of(cue), tokenizer), keys, cue.heading)
            # Not every text has headings.
            bare = msgspec.structs.replace(cue, heading="")
            if rng.random() < 0.3:
                yield Lesson(source_of(bare, parts_of(bare), tokenizer), keys, cue.heading)

    texts = {row["context"]: row["title"].replace("_", " ") for row in [*korquad, *tydi]}
    texts |= {row["ko"]: "" for row in read_rows(data, "parallel", "train") if row["source"] != "tatoeba"}
    return Lessons(
        people=[*taught(from_rows(korquad)), *filter(_follows_source, taught(from_rows(tydi)))],
        textbook=list(taught(textbook("ko"))),
        ruled=[lesson for text, title in texts.items() for lesson in _ruled(text, title, tokenizer, rng)],
    )


def vocabulary(taught: Lessons, *, copies: bool) -> list[str]:
    """With copying, only the words that questions on many topics add to their sources."""
    topics: defaultdict[str, set[str]] = defaultdict(set)
    for lesson in [*taught.people, *taught.textbook]:
        for key in lesson.question:
            if not copies or key not in lesson.source.keys or tag(key)[0] in "JEX":
                topics[key].add(lesson.topic)
    ruled = Counter(key for one in taught.ruled for key in set(one.question) - set(one.source.keys))
    known = {key for key, seen in topics.items() if len(seen) >= (3 if copies else 1)}
    return [*RESERVED, *sorted(known | {key for key, count in ruled.items() if count >= 20})]


def korquad_rows(data: Path) -> list[Row]:
    """KorQuAD's own training file, as published, is used in place of the sample if it is there."""
    path = data / "korquad" / FULL_KORQUAD
    if not path.exists():
        return read_rows(data, "korquad", "train")
    return [
        {
            "title": article["title"],
            "context": paragraph["context"],
            "question": asked["question"],
            "answers": [asked["answers"][0]["text"]],
            "answer_start": asked["answers"][0]["answer_start"],
        }
        for article in json.loads(path.read_text(encoding="utf-8"))["data"]
        for paragraph in article["paragraphs"]
        for asked in paragraph["qas"]
    ]


def _follows_source(lesson: Lesson) -> bool:
    """TyDi's questions were written without the passage. The rest of them would teach the model to invent."""
    nouns = [key for key in lesson.question if tag(key) == "NNG"]
    return sum(key not in lesson.source.keys for key in nouns) <= 1


def _ruled(text: str, title: str, tokenizer: Tokenizer, rng: random.Random) -> Iterator[Lesson]:
    text = _MARKUP.sub("", text)
    for start, end in sentence_spans(text):
        if not 20 <= end - start <= 200 or len(re.findall("[가-힣]", text[start:end])) < (end - start) / 2:
            continue
        picks = pick_answers(text[start:end])
        facts = noun_phrases(text[start:end])
        facts = rng.sample(facts, min(len(facts), _FACTS_PER_SENTENCE * 2 if title else 1))
        for pick in [*facts, *(pick for pick in picks if pick.kind != "fact")]:
            cue: Cue = cue_at(text, start + pick.start, start + pick.end, title)
            parts = parts_of(cue)
            made = rule_questions(parts.left, parts.answer, parts.right)
            if questions := [question for question in made if 6 <= len(question) <= 44]:
                lesson = Lesson(source_of(cue, parts, tokenizer), rng.choice(questions), title)
                yield from [lesson] * (1 if pick.kind == "fact" else 3)
