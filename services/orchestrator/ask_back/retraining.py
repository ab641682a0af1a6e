"""Retrains a course's story memory and recalibrates its failure classifier, from its taught answers.

Nothing is stored until the last step, so a crash on the way leaves the live version as it was.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from services.orchestrator.ask_back.course_readers import CourseModels
from services.orchestrator.ask_back.rewriting import REWRITE_SHARE
from services.orchestrator.asking import PASSAGES_READ
from services.orchestrator.learners import now
from services.orchestrator.passage_search import PassageSearch
from services.orchestrator.scorer import Scorer
from shared.calibrations import Calibration
from shared.errors import WrongState
from shared.grades import Pair
from shared.limits import checked_id
from shared.questions import Question
from shared.readings import Attempt, Query, Reading
from shared.reviews import Item, Kind, TaughtExample
from shared.store.courses import Course
from shared.store.reviews import Reviews
from shared.store.versions import Scores, Version

SET_ASIDE_EVERY = 4
MIN_TRAINED_ON, MIN_SET_ASIDE, MAX_EXAMPLES = 6, 2, 400

_RIGHT_FROM = 0.4
"""A reader's sentence seldom has all that a teacher's answer does, so partly right counts."""


class Outcome(NamedTuple):
    """What the shipped classifier said of a reading, and what was true of it."""

    model: str
    probability: float
    failed: bool


@dataclass
class Retraining:
    reviews: Reviews
    models: CourseModels
    search: PassageSearch
    scorer: Scorer

    async def retrain(self, course: Course, request_id: str = "") -> Version:
        request_id = request_id and checked_id("request_id", request_id)
        history = await self.models.versions.history(course)
        if repeated := history.made_by(request_id):
            return repeated
        live, examples = history.find(history.live), await self._examples(course)
        memory = await self.models.train_memory(
            examples, await self.models.versions.memory(course, history.live)
        )
        training: list[Outcome] = []
        checking: list[Outcome] = []
        for example in examples:
            outcomes = await self._outcomes(example, memory.weights)
            (checking if example.set_aside else training).extend(outcomes)
        calibrations = await self._calibrations(training)
        before = Scores(memory.mrr_before, brier(checking, live.calibrations if live else {}))
        after = Scores(memory.mrr_after, brier(checking, calibrations))
        set_aside = sum(example.set_aside for example in examples)
        version = Version(
            time=now(),
            previous=history.live,
            accepted=is_no_worse(before, after),
            trained_on=len(examples) - set_aside,
            set_aside=set_aside,
            before=before,
            after=after,
            calibrations=calibrations,
            request_id=request_id,
        )
        return await self.models.versions.add(course, version, memory.weights)

    async def _examples(self, course: Course) -> list[TaughtExample]:
        examples = []
        for item in chosen((await self.reviews.items(course)).values()):
            matches = await self.search.search(course, item.question, PASSAGES_READ)
            if not matches:
                raise WrongState(
                    f"The course {course.id!r} has no text, so its readers have nothing to learn."
                )
            passages = [match.passage.text for match in matches]
            examples.append(TaughtExample(item.question, passages, item.answer, _is_set_aside(item)))
        return examples

    async def _outcomes(self, example: TaughtExample, memory: bytes) -> list[Outcome]:
        """Each judgement that routing may ask of the classifier. The scorer says which readings failed."""
        question, readers = example.question, self.models.shipped
        query = Query(question, example.passages)
        fast = await readers.read(query, "fast", background=True)
        others = [
            await readers.read(query, "careful", background=True),
            await self.models.recall(query, memory),
        ]
        attempts = [Attempt(question, fast)]
        attempts += [Attempt(question, *pair) for other in others for pair in ((other, fast), (fast, other))]
        attempts = [attempt for attempt in attempts if attempt.reading.answer]
        answers = list(dict.fromkeys(_shown(attempt.reading) for attempt in attempts))
        taught = Question(text=question, references=(example.answer,))
        grades = await self.scorer.judge([Pair(taught, answer) for answer in answers], background=True)
        failed = {answer: grade.score < _RIGHT_FROM for answer, grade in zip(answers, grades, strict=True)}
        return [
            Outcome(attempt.reading.model, assessment.failure_probability, failed[_shown(attempt.reading)])
            for attempt, assessment in zip(attempts, await readers.assess(attempts), strict=True)
        ]

    async def _calibrations(self, outcomes: Sequence[Outcome]) -> dict[str, Calibration]:
        calibrations = {}
        for model in sorted({outcome.model for outcome in outcomes}):
            own = [outcome for outcome in outcomes if outcome.model == model]
            probabilities, failed = [o.probability for o in own], [o.failed for o in own]
            calibrations[model] = await self.models.fit_calibration(probabilities, failed)
        return calibrations


def chosen(items: Iterable[Item]) -> list[Item]:
    """The latest taught answers, with those to rule-made questions held to their share."""
    # Another wording of a question that is set aside would give its answer away.
    taught = sorted((i for i in items if i.is_taught and not i.same_as), key=lambda item: -item.serial)
    asked = [item for item in taught if item.kind is not Kind.REWRITE]
    rewrites = [item for item in taught if item.kind is Kind.REWRITE]
    asked = asked[: int(MAX_EXAMPLES / (1 + REWRITE_SHARE))]
    examples = asked + rewrites[: int(REWRITE_SHARE * len(asked))]
    set_aside = sum(map(_is_set_aside, examples))
    if set_aside < MIN_SET_ASIDE or len(examples) - set_aside < MIN_TRAINED_ON:
        raise WrongState(
            f"Retraining needs {MIN_TRAINED_ON} taught answers to learn from and {MIN_SET_ASIDE} to check; "
            f"the course has {len(examples) - set_aside} and {set_aside}. Answer more of its queue first."
        )
    return examples


def brier(outcomes: Sequence[Outcome], calibrations: Mapping[str, Calibration]) -> float:
    errors = [
        (calibrations[o.model].corrected(o.probability) if o.model in calibrations else o.probability)
        - o.failed
        for o in outcomes
    ]
    return fmean([error**2 for error in errors] or [0])


def is_no_worse(before: Scores, after: Scores) -> bool:
    return after.memory_mrr >= before.memory_mrr and after.failure_brier <= before.failure_brier


def _shown(reading: Reading) -> str:
    """A teacher answers in a sentence, so a bare span would look wrong beside it."""
    return ". ".join(dict.fromkeys([reading.answer, reading.sentence]))


def _is_set_aside(item: Item) -> bool:
    return item.serial % SET_ASIDE_EVERY == 0
