"""Learns paraphrases: align words, extract a phrase table, and pivot through the other language."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from thot import alignment

from services.similarity_scorer.paraphrases import MAX_PHRASE_WORDS, Paraphrases
from shared.datasets import read_rows
from shared.settings import Settings
from shared.text.words import words

Sentence = list[str]

_MAX_SENTENCE_WORDS = 70
_MAX_PIVOT_WORDS = 4
_ITERATIONS = 5
_MIN_COUNT, _MIN_SCORE = 2, 0.04


def train(data: Path, output: Path, settings: Settings) -> None:
    rows = read_rows(data, "parallel", "train")
    pairs = [
        ([word.form for word in words(row["en"])], [word.form for word in words(row["ko"])]) for row in rows
    ]
    pairs = [pair for pair in pairs if all(0 < len(side) <= _MAX_SENTENCE_WORDS for side in pair)]
    aligned = zip(pairs, _links(pairs), strict=True)
    counts = Counter(
        pair for (english, korean), links in aligned for pair in phrase_pairs(english, korean, links)
    )
    table = {pair: count for pair, count in counts.items() if count >= _MIN_COUNT}
    flipped = {(korean, english): count for (english, korean), count in table.items()}
    Paraphrases(pivot(flipped) | pivot(table)).save(output)


def _links(pairs: Sequence[tuple[Sentence, Sentence]]) -> Iterator[list[tuple[int, int]]]:
    """Word links by fast_align in both directions, joined by grow-diag-final-and."""
    models = alignment.FastAlignModel(), alignment.FastAlignModel()
    for model, order in zip(models, (1, -1), strict=True):
        for pair in pairs:
            source, target = pair[::order]
            model.add_sentence_pair(source, target)
        model.start_training()
        for _ in range(_ITERATIONS):
            model.train()
        model.end_training()
    aligner = alignment.SymmetrizedAligner(*models)
    aligner.heuristic = alignment.SymmetrizationHeuristic.GROW_DIAG_FINAL_AND
    for english, korean in pairs:
        rows, columns = aligner.get_best_alignment(english, korean)[1].to_numpy().nonzero()
        yield list(zip(rows.tolist(), columns.tolist(), strict=True))


def phrase_pairs(
    source: Sentence, target: Sentence, links: Iterable[tuple[int, int]]
) -> Iterator[tuple[str, str]]:
    """Pairs of spans whose words link only to each other, and whose end words are linked."""
    targets_of, sources_of = defaultdict(list), defaultdict(list)
    for i, j in links:
        targets_of[i].append(j)
        sources_of[j].append(i)
    for start in list(targets_of):
        for end in range(start, start + _MAX_PIVOT_WORDS):
            if end not in targets_of:
                continue
            linked = [j for i in range(start, end + 1) for j in targets_of.get(i, ())]
            span = range(min(linked), max(linked) + 1)
            if len(span) <= _MAX_PIVOT_WORDS and all(
                start <= i <= end for j in span for i in sources_of.get(j, ())
            ):
                yield " ".join(source[start : end + 1]), " ".join(target[span.start : span.stop])


def pivot(counts: dict[tuple[str, str], int]) -> dict[tuple[str, str], float]:
    """score(b; a) = sum over translations t of p(t | a) p(b | t), for phrases short enough to be looked up."""
    totals: Counter[str] = Counter()
    by_translation: dict[str, dict[str, int]] = defaultdict(dict)
    for (phrase, translation), count in counts.items():
        totals[phrase] += count
        by_translation[translation][phrase] = count
    scores: dict[tuple[str, str], float] = defaultdict(float)
    for sources in by_translation.values():
        total = sum(sources.values())
        short = [(phrase, count) for phrase, count in sources.items() if phrase.count(" ") < MAX_PHRASE_WORDS]
        for a, count_a in short:
            for b, count_b in short:
                scores[a, b] += count_a / totals[a] * count_b / total
    return {(a, b): score for (a, b), score in scores.items() if a != b and score >= _MIN_SCORE}
