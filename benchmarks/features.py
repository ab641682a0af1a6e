"""Every feature through every interface, in both languages, on a small course and on a very large one.

Each interface has a course of its own, and no answer or question is sent twice, so no cache flatters a figure.
"""

import csv
import io
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.asking import sample
from benchmarks.interfaces import INTERFACES, Interfaces, Job
from benchmarks.quizzing import in_parallel, unseen_answers
from benchmarks.timing import seconds
from nextq import Client, Quiz
from nextq.v1 import ask_pb2, bank_pb2, draft_pb2, quiz_pb2, report_pb2, review_pb2, text_pb2
from services.cli.suite import Suite
from shared.datasets import Row, read_rows
from shared.text.forms import LANGUAGES


class Size(NamedTuple):
    questions: int
    passages: int
    learners: int


SIZES = {"small": Size(50, 20, 10), "large": Size(2000, 400, 300)}
_TURNS, _QUESTIONS_ASKED, _DRAFTS, _TURNS_OF_CLASS = 20, 7, 5, 10


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    """With a limit, only the small course is timed."""
    figures: dict[str, float] = {}
    with Client(suite.address, suite.key) as client:
        interfaces = Interfaces(suite, client)
        for language in LANGUAGES:
            bank = read_rows(data, f"similar-{language}", "bank")
            texts = read_rows(data, *(("new-wiki", split) if language == "en" else ("korquad", "train")))
            answers = iter(unseen_answers(data, language, split))
            sizes = {"warm-up": SIZES["small"], **dict(islice(SIZES.items(), 1 if limit else None))}
            for (name, size), interface in product(sizes.items(), INTERFACES):
                if name == "warm-up" and interface != "grpc":
                    continue
                course = Course(
                    interfaces, interface, client, f"{language}-{name}", size, bank, texts, answers
                )
                timed = course.timings()
                print(course.id, {key: round(s, 3) for key, s in timed.items()}, file=sys.stderr)
                if name in SIZES:
                    figures |= {
                        f"{key}_{language}_{name}_{interface}_ms": 1000 * s for key, s in timed.items()
                    }
        start = Job([], ["course", "list"])
        figures["start_up_cli_ms"] = 1000 * median(
            seconds(partial(interfaces.carry_out, "cli", start)) for _ in range(5)
        )
        return figures | _restart(suite, client, [f"{language}-{name}-grpc" for language in LANGUAGES])


@dataclass
class Course:
    interfaces: Interfaces
    interface: str
    client: Client
    name: str
    size: Size
    bank: list[Row]
    texts: list[Row]
    answers: Iterator[str]

    @property
    def id(self) -> str:
        return f"{self.name}-{self.interface}"

    def timings(self) -> dict[str, float]:
        timed = {"import": self._import(), "turn": self._turn(), "add_text": self._add_text()}
        timed |= {"ask": self._ask(), "generate": self._generate()}
        # Reading changes nothing, so the three interfaces share the first one's class.
        shared = f"{self.name}-{INTERFACES[0]}"
        if shared == self.id:
            in_parallel(self._take_part, range(self.size.learners))
        review = Job(
            [review_pb2.ListReviewItemsRequest(course_id=shared, page_size=1000)], ["review", "--list"]
        )
        report = [
            report_pb2.ListMasteryRequest(course_id=shared, page_size=1000),
            report_pb2.ListMissedQuestionsRequest(course_id=shared),
        ]
        return timed | {
            "review": self._time(review, shared),
            "report": self._time(Job(report, ["report"]), shared),
        }

    def _time(self, job: Job, course_id: str = "") -> float:
        job = job._replace(command=[*job.command, "--course", course_id or self.id])
        return seconds(partial(self.interfaces.carry_out, self.interface, job))

    def _import(self) -> float:
        file = io.StringIO()
        rows = ((r["topic"], r["question"], r["answer"]) for r in sample(self.bank, self.size.questions))
        csv.writer(file).writerows([("topic", "question", "answer"), *rows])
        request = bank_pb2.ImportBankRequest(course_id=self.id, file_name="bank.csv", create_course=True)
        return self._time(Job([request], ["import", "-", "--format", "csv"], file.getvalue().encode()))

    def _turn(self) -> float:
        """The mean, since the command takes its answers in one run. Its start-up is taken off."""
        answers = [" ".join(answer.split()) for answer in islice(self.answers, _TURNS)]
        Quiz(self.client, self.id, "timed")
        requests = [
            quiz_pb2.SubmitAnswerRequest(course_id=self.id, learner_id="timed", turn=turn, answer=answer)
            for turn, answer in enumerate(answers, 1)
        ]
        command = ["quiz", "--learner", "timed"]
        whole = self._time(Job(requests, command, "\n".join(answers).encode()))
        return (whole - self._time(Job([], command))) / len(answers)

    def _passages(self) -> dict[str, Row]:
        """Each with one question about it. The first ones differ from course to course."""
        passages = list({row["context"]: row for row in self.texts}.items())
        start = random.Random(self.id).randrange(len(passages))
        return dict((passages[start:] + passages[:start])[: self.size.passages])

    def _add_text(self) -> float:
        request = text_pb2.AddTextRequest(course_id=self.id, name="book.txt")
        return self._time(
            Job([request], ["add", "-", "--name", "book.txt"], "\n\n".join(self._passages()).encode())
        )

    def _ask(self) -> float:
        questions = [row["question"] for row in islice(self._passages().values(), _QUESTIONS_ASKED)]
        jobs = [Job([ask_pb2.AskRequest(course_id=self.id, question=q)], ["ask", q]) for q in questions]
        return median(map(self._time, jobs))

    def _generate(self) -> float:
        request = draft_pb2.GenerateDraftsRequest(course_id=self.id, count=_DRAFTS)
        return self._time(Job([request], ["generate", "--count", str(_DRAFTS)]))

    def _take_part(self, number: int) -> None:
        """One learner's share of the report and of the queue."""
        quiz = Quiz(self.client, self.id, f"learner-{number}")
        for _ in range(_TURNS_OF_CLASS - 1):
            quiz.pass_question()
        turn = quiz.answer(f"It is number {number} on the list.").turn
        self.client.referrals.DisputeVerdict(
            review_pb2.DisputeVerdictRequest(course_id=self.id, learner_id=f"learner-{number}", turn=turn)
        )


def _restart(suite: Suite, client: Client, course_ids: list[str]) -> dict[str, float]:
    """Every process is killed. The first answer in each language then waits for its models and its index."""
    for process in suite.processes.values():
        process.kill()
        process.wait()
    figures = {"restart_ms": 1000 * seconds(suite.revive)}
    for language, course_id in zip(LANGUAGES, course_ids, strict=True):
        first = seconds(lambda: Quiz(client, course_id, "timed").answer("It is a kind of list."))  # noqa: B023
        figures[f"first_turn_{language}_ms"] = 1000 * first
    return figures
