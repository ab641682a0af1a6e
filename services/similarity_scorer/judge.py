"""Grades one text against one question: cheap signals first, and the verifier on what is left."""

import asyncio
from collections.abc import Sequence
from functools import partial

import msgspec

from services.similarity_scorer.calibration import Calibration, load_calibrations, may_cover
from services.similarity_scorer.closed_answers import closed_verdict
from services.similarity_scorer.levels import LevelScorer, similarity
from services.similarity_scorer.rules import is_a_reference, is_keyword_list, is_no_attempt
from services.similarity_scorer.signals import Signals, signals
from services.similarity_scorer.verifier import Reading, Verifier
from shared.grades import Basis, Grade, Levels, Pair, Probabilities, Verdict
from shared.lazy import Lazy
from shared.models.tensors import Floats
from shared.settings import Settings
from shared.text.forms import Language, language_of
from shared.text.literals import conflict, literals
from shared.text.words import words

_REFERENCES_READ = 3
_SURELY_WRONG = 0.7
_MIN_SUBJECT = 0.7
_LONG_TEXT_CHARS = 1000
_NO_LEVELS = Levels()


class Finding(msgspec.Struct, frozen=True):
    """The window that decides a grade, with what is known of it and its best reference."""

    window: str
    logits: Floats
    signals: Signals


class Judge:
    def __init__(self, settings: Settings) -> None:
        self._calibrations = load_calibrations(settings)
        self._levels: Lazy[None, LevelScorer] = Lazy(lambda _: LevelScorer(settings))
        self._verifiers: Lazy[Language, Verifier] = Lazy(partial(_load_verifier, settings=settings))

    async def load(self, language: Language) -> None:
        await self._levels.get(None)
        await self._verifiers.get(language)

    async def grade(self, pair: Pair, *, background: bool = False) -> Grade:
        question, text = pair.question, pair.text
        matches = is_a_reference(question, text)
        if not matches and text not in question.choices and is_no_attempt(question, text):
            return _certain(Verdict.UNRELATED, Basis.NO_ATTEMPT, text)
        if not question.is_open:
            return _certain(closed_verdict(question, text), Basis.MATCH, text)

        await self.load(_language(pair))
        calibration = self._calibrations[_language(pair)]
        best, *_ = ranked = await self.signals(pair, question.references, text)
        if pair.replied_to:
            far = similarity(best.levels) < calibration.floor and len(text) < _LONG_TEXT_CHARS
            if far or best.subject_in_context < _MIN_SUBJECT:
                return _certain(Verdict.UNRELATED, Basis.SIMILARITY, text, best.levels)
        elif matches:
            return _certain(Verdict.RIGHT, Basis.MATCH, text, best.levels)
        return _graded(pair, await self.find(pair, ranked, background=background), calibration)

    async def signals(self, pair: Pair, references: Sequence[str], text: str) -> list[Signals]:
        work = partial(signals, await self._levels.get(None), pair, references, text)
        is_long = len(text) + sum(map(len, references)) > 2 * _LONG_TEXT_CHARS
        return await asyncio.to_thread(work) if is_long else work()

    async def find(self, pair: Pair, ranked: Sequence[Signals], *, background: bool = False) -> Finding:
        verifier = await self._verifiers.get(_language(pair))
        references = [item.reference for item in ranked[:_REFERENCES_READ]]
        readings = await verifier.read(pair.question.text, references, pair.text, background=background)
        reading, row = _deciding(readings, self._calibrations[_language(pair)])
        its = (
            ranked[row]
            if len(readings) == 1
            else (await self.signals(pair, [references[row]], reading.window))[0]
        )
        return Finding(reading.window, reading.logits[row], its)


def _language(pair: Pair) -> Language:
    return language_of(pair.question.text, *pair.question.references, pair.text)


def _load_verifier(language: Language, settings: Settings) -> Verifier:
    if language == "ko":
        words("준비")  # Loads the analyser here, off the event loop.
    return Verifier(language, settings)


def _deciding(readings: Sequence[Reading], calibration: Calibration) -> tuple[Reading, int]:
    """The window and reference that match best, unless a later window is surely wrong: the last word counts."""
    rows, chances = [], []
    for reading in readings:
        probabilities = calibration.probabilities(reading.logits)
        rows.append(int((probabilities[:, 0] + probabilities[:, 1] / 2).argmax()))
        chances.append(Probabilities(*probabilities[rows[-1]].tolist()))
    places = range(len(readings))
    place = max(places, key=lambda place: chances[place].right)
    if chances[place].right < 0.5:
        place = min(places, key=lambda place: chances[place].unrelated)
    else:
        place = next((later for later in places[place + 1 :] if chances[later].wrong >= _SURELY_WRONG), place)
    return readings[place], rows[place]


def _graded(pair: Pair, finding: Finding, calibration: Calibration) -> Grade:
    window, reference, levels = finding.window, finding.signals.reference, finding.signals.levels
    if may_cover(finding.logits):
        if conflict(reference, window, pair.question.text) and not _agrees_with_another(pair, window):
            return _certain(Verdict.WRONG, Basis.LITERAL_CONFLICT, window, levels)
        if is_keyword_list(reference, window):
            return _certain(Verdict.UNRELATED, Basis.KEYWORDS_ONLY, window, levels)
    right, partly_right, wrong, unrelated = calibration.probabilities(finding.logits).round(4).tolist()
    cover = calibration.cover_probability(finding.logits, finding.signals)
    covers = calibration.assurance(finding.logits, finding.signals) >= calibration.threshold
    if covers and right < partly_right:
        right, partly_right = partly_right, right
    probabilities = Probabilities(*(round(chance, 4) for chance in (right, partly_right, wrong, unrelated)))
    return Grade(
        verdict=max(Verdict, key=probabilities.of),
        basis=Basis.VERIFIER,
        probabilities=probabilities,
        score=round(right + partly_right / 2, 4),
        cover_probability=round(cover, 4),
        covers=covers,
        levels=levels,
        evidence=window,
    )


def _agrees_with_another(pair: Pair, window: str) -> bool:
    """Whether another accepted answer has the text's number or formula."""
    said = literals(window)
    return any(said) and said in map(literals, pair.question.references)


def _certain(verdict: Verdict, basis: Basis, text: str, levels: Levels = _NO_LEVELS) -> Grade:
    right = verdict is Verdict.RIGHT
    return Grade(
        verdict=verdict,
        basis=basis,
        probabilities=Probabilities(**{verdict.value: 1.0}),
        score=float(right),
        cover_probability=float(right),
        covers=right,
        levels=levels,
        evidence=text,
    )
