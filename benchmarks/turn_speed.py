"""A turn through gRPC, Redis's sync included, against the stock turn on the same answers and cores."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median

from benchmarks.quizzing import in_parallel, load_bank, unseen_answers
from benchmarks.stock import Turn, stock_turn, tuned_turn
from benchmarks.timing import milliseconds_at, seconds
from nextq import Client, Quiz
from nextq.v1.bank_pb2 import SearchQuestionsRequest
from services.cli.suite import Suite
from shared.datasets import Row

_TURNS, _STOCK_TURNS, _WARM_UP = 100, 20, 3
_LEARNERS, _TURNS_EACH = 32, 6


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    answers = unseen_answers(data, "en", split)
    count = _WARM_UP + min(limit or _TURNS, _TURNS)
    with Client(suite.address, suite.key) as client:
        bank = load_bank(client, data, "en")
        quiz, asked, times = Quiz(client, "en", "alone"), [], []
        for answer in answers[:count]:
            asked.append(quiz.step.question.question_id)
            times.append(seconds(partial(quiz.answer, answer)))
        throughput = _turns_a_second(client, answers[count:])
        cases = [
            _stock_case(client, bank, *turn)
            for turn in zip(asked[: _WARM_UP + _STOCK_TURNS], answers, strict=False)
        ]
    stock, tuned = (_timed(make(len(bank), suite.settings), cases) for make in (stock_turn, tuned_turn))
    times = times[_WARM_UP:]
    return {
        "turn_ratio": median(stock) / median(times),
        "tuned_turn_ratio": median(tuned) / median(times),
        "throughput_ratio": throughput * fmean(stock),
        "turn_ms": milliseconds_at(50, times),
        "turn_p95_ms": milliseconds_at(95, times),
        "turn_p99_ms": milliseconds_at(99, times),
        "turns_per_second": throughput,
        "stock_turn_ms": 1000 * median(stock),
        "tuned_turn_ms": 1000 * median(tuned),
    }


def _turns_a_second(client: Client, answers: Sequence[str]) -> float:
    quizzes = [Quiz(client, "en", f"learner-{number}") for number in range(_LEARNERS)]
    shares = [answers[number::_LEARNERS][:_TURNS_EACH] for number in range(_LEARNERS)]

    def take(number: int) -> None:
        for answer in shares[number]:
            quizzes[number].answer(answer)

    return sum(map(len, shares)) / seconds(lambda: in_parallel(take, range(_LEARNERS), _LEARNERS))


def _stock_case(client: Client, bank: dict[str, Row], asked: str, answer: str) -> tuple[str, list[str]]:
    nearest = client.banks.SearchQuestions(SearchQuestionsRequest(course_id="en", text=answer)).matches
    return answer, [bank[key]["answer"] for key in (asked, *(match.question_id for match in nearest))]


def _timed(turn: Turn, cases: Sequence[tuple[str, list[str]]]) -> list[float]:
    return [seconds(partial(turn, *case)) for case in cases][_WARM_UP:]
