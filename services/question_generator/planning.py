"""Orders a text's sentences so that the first few are both what it is about and spread over all of it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec
import numpy as np

from services.question_generator import statements
from shared.documents.passages import Kind, Passage
from shared.generation import Cause, Plan, Target
from shared.text.overlap import terms
from shared.text.sentences import sentence_spans

_TEACHES = re.compile(
    r"\b(?:called|known as|termed|refers? to|defined as|because|in order to|purpose|function|role"
    r"|(?:is|are) (?:an?|the) \w+ (?:\w+ )?(?:that|which|of|where)|takes? place|consists? of|results? in)\b"
    r"|란 |라고 (?:한|합|부)|(?:말|의미)(?:한|합니)다|때문|므로|위해|구분"
    r"|[는한은] \S+(?: \S+)?(?:입니다|이다)"
)
_LEANS_BACK = re.compile(
    r"^(?:\w+, )?(?:This|That|These|Those|It|They|Their|Its|He|She|Such|Both|Others?|Each|Here|There|Now)\b"
    r"|\b(?:this|these|those|such(?! as))\b|(?:^| )(?:이는|이것|그것|이러한|이런|그런|이|그|여기서) "
)
_ASIDE = re.compile(
    r"\b(?:[Ff]or (?:example|instance)|[Ii]magine|seems?|perhaps|might|like an?|similar to|just as"
    r"|thought of as|you|your|we|our)\b|예를 들|예로|예시"
)
_LONG_WORDS = 32
_SENTENCES_PER_ANSWER = 4
_SPREAD = 0.4
"""The share of its weight that a sentence loses by standing next to one that is already chosen."""


def plan(passages: Sequence[Passage], answers: Sequence[str] = ()) -> Plan:
    dropped: Counter[str] = Counter()
    targets = [target for passage in passages for target in _targets(passage, dropped)]
    weights = _weights(targets)
    if answers:
        ranked = [targets[row] for row in np.argsort(-weights, kind="stable")]
        return Plan([target for answer in answers for target in _holding(answer, ranked)], {})
    return Plan([targets[row] for row in spread(weights)], dict(dropped))


def _holding(answer: str, targets: Sequence[Target]) -> Iterator[Target]:
    found = (target for target in targets if find_words(answer, target.sentence))
    return (msgspec.structs.replace(target, answer=answer) for target in islice(found, _SENTENCES_PER_ANSWER))


def find_words(words: str, sentence: str) -> re.Match[str] | None:
    """Where the words stand whole: "ice" is not in "price". A Korean particle may follow them."""
    return re.search(rf"(?<!\w){re.escape(words)}(?![A-Za-z0-9])", sentence) if words in sentence else None


def spread(weights: np.ndarray) -> Iterator[int]:
    """Every position once. Each is the weightiest left, less a penalty for nearness to those before it."""
    positions = np.arange(len(weights))
    distances = np.full(len(weights), float(len(weights)))
    for _ in positions:
        scores = weights * (1 - _SPREAD + _SPREAD * distances / distances.max())
        chosen = int(np.where(distances > 0, scores, -np.inf).argmax())
        distances = np.minimum(distances, np.abs(positions - chosen))
        yield chosen


def _targets(passage: Passage, dropped: Counter[str]) -> Iterator[Target]:
    language = statements.language(passage.text)
    for start, end in sentence_spans(passage.text):
        target = Target(passage, start, end)
        if passage.kind is not Kind.PROSE:
            dropped[Cause.NOT_PROSE.value] += 1
        elif language is None:
            dropped[Cause.UNSUPPORTED_LANGUAGE.value] += 1
        elif cause := statements.fault(target.sentence, language, is_entry=bool(glossary_entry(target))):
            dropped[cause.value] += 1
        else:
            yield target


def glossary_entry(target: Target) -> re.Match[str] | None:
    entry = statements.GLOSSARY.fullmatch(target.sentence)
    return entry if entry and entry["term"] in target.passage.terms else None


def introduced(target: Target) -> list[str]:
    """The author's terms that this sentence is the first in its passage to use."""
    text = target.passage.text
    return [term for term in target.passage.terms if target.start <= text.find(term) < target.end]


def is_incidental(sentence: str) -> bool:
    """Whether it is an example or a comparison, or only carries on from the sentence before."""
    return bool(_LEANS_BACK.search(sentence) or _ASIDE.search(sentence))


def _weights(targets: Sequence[Target]) -> np.ndarray:
    own = [frozenset(terms(target.sentence)) for target in targets]
    counts = Counter(
        (target.passage.file, unit) for target, some in zip(targets, own, strict=True) for unit in some
    )
    # A sentence is central if its words come back elsewhere in its text.
    central = np.array(
        [
            sum(math.log(counts[target.passage.file, unit]) for unit in some) / (len(some) + 2)
            for target, some in zip(targets, own, strict=True)
        ]
    )
    central = central / max(central.max(initial=0), 1e-9)
    weights: np.ndarray = (0.6 + 0.4 * central) * np.array(
        [_merit(t, some) for t, some in zip(targets, own, strict=True)]
    )
    return weights


def _merit(target: Target, own: frozenset[str]) -> float:
    sentence, passage = target.sentence, target.passage
    factors = (
        (1.4, introduced(target) and not glossary_entry(target)),
        (1.5, _TEACHES.search(sentence) or glossary_entry(target)),
        (1.15, own.intersection(terms(passage.topic))),
        (0.55, _LEANS_BACK.search(sentence)),
        (0.6, _ASIDE.search(sentence)),
        (0.75, len(sentence.split()) > _LONG_WORDS),
    )
    return math.prod(factor for factor, applies in factors if applies)
