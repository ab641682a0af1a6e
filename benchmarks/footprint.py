"""What the suite uses: each service's memory, a turn's CPU time and bytes, and what a thousand courses add."""

import re
from itertools import islice
from pathlib import Path

import psutil
import redis

from benchmarks.quizzing import in_parallel, load_bank, unseen_answers
from nextq import Client, Quiz
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.draft_pb2 import GenerateDraftsRequest
from nextq.v1.question_pb2 import Question
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.courses import ensure_course
from services.cli.suite import QUIZ_SERVICES, Suite
from shared.datasets import Row, read_rows

_TURNS, _COURSES, _QUESTIONS_EACH, _PASSAGES = 100, 1000, 10, 30
_QUIZ_PATH = (*QUIZ_SERVICES, "redis")


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    with Client(suite.address, suite.key) as client, redis.Redis.from_url(suite.settings.redis_url) as store:
        bank = list(load_bank(client, data, "en").values())
        figures = {"redis_bytes_per_question": _stored(store, "nq:{en}:*") / len(bank)}
        figures |= _quiz(suite, client, "en", unseen_answers(data, "en", split))
        figures["redis_bytes_per_turn"] = _stored(store, "nq:{en:*") / _TURNS
        figures["english_quiz_path_mib"] = sum(_mebibytes(suite, name, "VmHWM") for name in _QUIZ_PATH)

        load_bank(client, data, "ko")
        figures |= _quiz(suite, client, "ko", unseen_answers(data, "ko", split))
        _read_and_generate(client, "en", read_rows(data, "new-wiki", split))
        _read_and_generate(client, "ko", read_rows(data, "korquad", split))
        peaks = {name: _mebibytes(suite, name, "VmHWM") for name in suite.processes}
        figures |= {f"{name.replace('-', '_')}_mib": peak for name, peak in peaks.items()}
        figures["suite_mib"] = sum(peaks.values())

        before, count = _mebibytes_now(suite), limit or _COURSES
        in_parallel(lambda number: _small_course(client, number, bank), range(count))
        figures["courses"], figures["courses_add_mib"] = count, _mebibytes_now(suite) - before
    return figures


def _quiz(suite: Suite, client: Client, language: str, answers: list[str]) -> dict[str, float]:
    """Each process's milliseconds of CPU time for a turn."""
    quiz = Quiz(client, language, "learner")
    before = {name: _cpu_seconds(suite, name) for name in _QUIZ_PATH}
    for answer in answers[:_TURNS]:
        quiz.answer(answer)
    spent = {name.replace("-", "_"): _cpu_seconds(suite, name) - before[name] for name in _QUIZ_PATH}
    return {f"{language}_turn_{name}_cpu_ms": 1000 * seconds / _TURNS for name, seconds in spent.items()}


def _cpu_seconds(suite: Suite, name: str) -> float:
    times = psutil.Process(suite.processes[name].pid).cpu_times()
    return times.user + times.system


def _read_and_generate(client: Client, course_id: str, rows: list[Row]) -> None:
    questions = dict(islice({row["context"]: row["question"] for row in rows}.items(), _PASSAGES))
    list(
        client.add_text(AddTextRequest(course_id=course_id, name="book.txt"), "\n\n".join(questions).encode())
    )
    in_parallel(client.asking.Ask, [AskRequest(course_id=course_id, question=q) for q in questions.values()])
    list(client.drafts.GenerateDrafts(GenerateDraftsRequest(course_id=course_id, count=10)))


def _small_course(client: Client, number: int, bank: list[Row]) -> None:
    """A bank, and a learner who has begun it."""
    course_id, start = f"course-{number}", number * _QUESTIONS_EACH % (len(bank) - _QUESTIONS_EACH)
    ensure_course(client, course_id)
    rows = bank[start : start + _QUESTIONS_EACH]
    client.upsert_questions(
        course_id, [Question(id=r["id"], text=r["question"], references=[r["answer"][:120]]) for r in rows]
    )
    Quiz(client, course_id, "learner").answer(rows[0]["answer"][:120])


def _stored(store: redis.Redis, pattern: str) -> float:
    return sum(int(str(store.memory_usage(key, samples=0))) for key in store.scan_iter(pattern))


def _mebibytes_now(suite: Suite) -> float:
    return sum(_mebibytes(suite, name, "VmRSS") for name in suite.processes if name != "redis")


def _mebibytes(suite: Suite, name: str, field: str) -> float:
    status = Path(f"/proc/{suite.processes[name].pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1024
