"""Grades one text against one question: cheap signals first, and the verifier on what is left."""

import asyncio
from collections.abc import Sequence
from functools import partial

import msgspec

from services.similarity_scorer.calibration import Calibration, load_calibrations
from services.similarity_scorer.closed_answers import closed_verdict
from services.similarity_scorer.levels import LevelScorer, similarity
from services.similarity_scorer.rules import is_a_reference, is_keyword_list, is_no_attempt
from services.similarity_scorer.subjects import is_on_subject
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
_LONG_TEXT_CHARS = 1000


class Finding(msgspec.Struct, frozen=True):
    """The window and reference that decide a grade, with the verifier's logits for them."""

    window: str
    reference: str
    logits: Floats


class Judge:
    def __init__(self, settings: Settings) -> None:
        self._calibrations = load_calibrations(settings)
        self._levels: Lazy[None, LevelScorer] = Lazy(lambda _: LevelScorer(settings))
        self._verifiers: Lazy[Language, Verifier] = Lazy(partial(_load_verifier, settings=settings))

    async def load(self, language: Language) -> tuple[LevelScorer, Verifier]:
        return await self._levels.get(None), await self._verifiers.get(language)

    async def grade(self, pair: Pair, *, background: bool = False) -> Grade:
        question, text = pair.question, pair.text
        if (
            not is_a_reference(question, text)
            and is_no_attempt(question, text)
            and text not in question.choices
        ):
            return _certain(Verdict.UNRELATED, Basis.NO_ATTEMPT, text)
        if not question.is_open:
            return _certain(closed_verdict(question, text), Basis.MATCH, text)

        language = language_of(question.text, *question.references, text)
        scorer, _ = await self.load(language)
        calibration = self._calibrations[language]
        levels = await _levels_by_reference(scorer, question.references, text)
        best = next(iter(levels.values()))
        if pair.replied_to:
            far = similarity(best) < calibration.floor and len(text) < _LONG_TEXT_CHARS
            if far or not is_on_subject(pair, scorer.lexicon):
                return _certain(Verdict.UNRELATED, Basis.SIMILARITY, text, best)
        elif is_a_reference(question, text):
            return _certain(Verdict.RIGHT, Basis.MATCH, text, best)

        finding = await self.find(question.text, list(levels)[:_REFERENCES_READ], text, background=background)
        if finding.window != text:
            levels = await _levels_by_reference(scorer, [finding.reference], finding.window)
        return _graded(pair, finding, levels[finding.reference], calibration)

    async def find(
        self, question: str, references: Sequence[str], text: str, *, background: bool = False
    ) -> Finding:
        language = language_of(question, *references, text)
        verifier = await self._verifiers.get(language)
        readings = await verifier.read(question, references, text, background=background)
        return _deciding(readings, references, self._calibrations[language])


def _load_verifier(language: Language, settings: Settings) -> Verifier:
    if language == "ko":
        words("준비")  # Loads the analyser here, off the event loop.
    return Verifier(language, settings)


async def _levels_by_reference(
    scorer: LevelScorer, references: Sequence[str], text: str
) -> dict[str, Levels]:
    """The most similar reference first."""

    def compare() -> dict[str, Levels]:
        levels = scorer.compare(scorer.prepare(text), [scorer.prepare(reference) for reference in references])
        return dict(sorted(zip(references, levels, strict=True), key=lambda item: -similarity(item[1])))

    is_long = len(text) + sum(map(len, references)) > 2 * _LONG_TEXT_CHARS
    return await asyncio.to_thread(compare) if is_long else compare()


def _deciding(readings: Sequence[Reading], references: Sequence[str], calibration: Calibration) -> Finding:
    """The window that answers best, unless a later one is surely wrong: the learner's last word counts."""
    findings, chances = [], []
    for reading in readings:
        probabilities = calibration.probabilities(reading.logits)
        row = int((probabilities[:, 0] + probabilities[:, 1] / 2).argmax())
        findings.append(Finding(reading.window, references[row], reading.logits[row]))
        chances.append(Probabilities(*probabilities[row].tolist()))
    places = range(len(findings))
    best = max(places, key=lambda place: chances[place].right)
    if chances[best].right < 0.5:
        return findings[min(places, key=lambda place: chances[place].unrelated)]
    return findings[
        next((place for place in places[best + 1 :] if chances[place].wrong >= _SURELY_WRONG), best)
    ]


def _graded(pair: Pair, finding: Finding, levels: Levels, calibration: Calibration) -> Grade:
    question, window = pair.question, finding.window
    probabilities = Probabilities(*(round(p, 4) for p in calibration.probabilities(finding.logits).tolist()))
    verdict = max(Verdict, key=probabilities.of)
    if verdict in (Verdict.RIGHT, Verdict.PARTLY_RIGHT):
        if conflict(finding.reference, window, question.text) and not _agrees_with_another(pair, finding):
            return _certain(Verdict.WRONG, Basis.LITERAL_CONFLICT, window, levels)
        if is_keyword_list(finding.reference, window):
            return _certain(Verdict.UNRELATED, Basis.KEYWORDS_ONLY, window, levels)
    cover = calibration.cover_probability(finding.logits, levels)
    return Grade(
        verdict=verdict,
        basis=Basis.VERIFIER,
        probabilities=probabilities,
        score=round(probabilities.right + probabilities.partly_right / 2, 4),
        cover_probability=round(cover, 4),
        covers=verdict is Verdict.RIGHT and cover >= calibration.threshold,
        levels=levels,
        evidence=window,
    )


def _agrees_with_another(pair: Pair, finding: Finding) -> bool:
    """Whether another accepted answer has the text's number or formula."""
    said = literals(finding.window)
    return any(any(mine) and mine == said for mine in map(literals, pair.question.references))


def _certain(verdict: Verdict, basis: Basis, text: str, levels: Levels = Levels()) -> Grade:  # noqa: B008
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
