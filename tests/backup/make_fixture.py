"""Makes the stored fixture of the current format: `.venv/bin/python -m tests.backup.make_fixture`.

Its two courses, which are model-written, hold every kind of fact. The JSON file beside the backup has what the API
showed of them, and the credentials and requests that must still work after a restore.
"""

import asyncio
import json
import tempfile
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import replace
from safetensors.numpy import save

from nextq import Client, Quiz
from nextq.v1 import ask_pb2, bank_pb2, course_pb2, draft_pb2, grade_pb2, key_pb2, learner_pb2, quiz_pb2
from nextq.v1 import review_pb2 as review
from nextq.v1.backup_pb2 import ExportBackupRequest
from nextq.v1.question_pb2 import Question
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import Suite, on_free_ports
from services.reader.story_memory import weights_file
from shared import questions
from shared.calibrations import Calibration
from shared.models.tensors import load_tensors
from shared.settings import Settings
from shared.store.connection import FORMAT, Store
from shared.store.courses import Courses
from shared.store.drafts import Draft, Drafts
from shared.store.tokens import Tokens
from shared.store.versions import Scores, Version, Versions
from tests.backup.stores import FIXTURES
from tests.backup.views import view_of
from tests.calls import events, pass_the_rest

COURSES = {
    "bees": {
        "language": "en",
        "learners": ("ada", "o'neil: {2}"),
        "text": "A hive has one queen, who lays all the eggs. Workers gather nectar and turn it into honey.",
        "bank": [
            ("Who lays the eggs in a hive?", "The queen lays the eggs."),
            ("What do worker bees make from nectar?", "Worker bees make honey from nectar."),
            ("Why do bees dance?", "To show the others where the flowers are."),
            ("What is honeycomb made of?", "Wax."),
        ],
        "said": "The queen lays the eggs. Worker bees make honey from nectar.",
        "wrong": "They hold a race to choose the next queen.",
        "asks": ("Who lays all the eggs?", "How long does a drone live?", "How cold is a hive in winter?"),
        "lesson": (
            "Why does a hive have one queen?",
            "Because two queens would fight.",
            "Why not two queens?",
        ),
    },
    "갯벌": {
        "language": "ko",
        "learners": ("민지", "서준"),
        "text": "갯벌은 썰물 때 드러나는 평평한 땅이다. 갯벌에 사는 조개는 바닷물을 깨끗하게 거른다.",
        "bank": [
            ("갯벌은 언제 드러나나요?", "갯벌은 썰물 때 드러납니다."),
            ("갯벌의 조개는 어떤 일을 하나요?", "갯벌의 조개는 바닷물을 깨끗하게 거릅니다."),
            ("철새가 갯벌에 들르는 까닭은 무엇인가요?", "먹이가 많아 쉬어 가기 좋기 때문입니다."),
            ("밀물과 썰물은 무엇 때문에 생기나요?", "달과 태양의 인력 때문에 생깁니다."),
        ],
        "said": "갯벌은 썰물 때 드러납니다. 갯벌의 조개는 바닷물을 깨끗하게 거릅니다.",
        "wrong": "철새는 갯벌에서 겨울잠을 자기 때문입니다.",
        "asks": ("조개는 무엇을 거르나요?", "짱뚱어는 몇 년을 사나요?", "염전은 누가 처음 만들었나요?"),
        "lesson": (
            "갯벌에서 장화를 신는 까닭은 무엇인가요?",
            "발을 다치지 않기 위해서입니다.",
            "맨발은 왜 안 되나요?",
        ),
    },
}
VERSION = Version(
    time=datetime(2027, 1, 1, tzinfo=UTC),
    previous=0,
    accepted=True,
    trained_on=6,
    set_aside=2,
    before=Scores(0.5, 0.25),
    after=Scores(0.75, 0.125),
    calibrations={"fast-en": Calibration(slope=1, bias=0.25, floor=0)},
)


def fill_bank(client, course_id, content):
    settings = course_pb2.CourseSettings(title=course_id.title(), retakes=3, single_try=True)
    client.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=course_id, settings=settings))
    bank = [
        Question(id=f"q{n}", text=q, references=[a], topic=course_id)
        for n, (q, a) in enumerate(content["bank"])
    ]
    sums = Question(id="sum", text="2 + 4 = ?", references=["6"], tolerance=0.5, never_skip=True, topic="+")
    choice = Question(id="choice", text="3 × 3 = ?", references=["9"], choices=["6", "9"], topic="×")
    client.upsert_questions(course_id, [*bank, sums, choice])
    list(client.add_text(AddTextRequest(course_id=course_id, name="notes.txt"), content["text"].encode()))


def take_quizzes(client, course_id, content):
    """Returns the first answer's request."""
    first, second = content["learners"]
    who, quiz = {"course_id": course_id, "learner_id": first}, Quiz(client, course_id, first)
    request = {**who, "request_id": "first", "turn": 1, "answer": content["said"]}
    client.quizzes.SubmitAnswer(quiz_pb2.SubmitAnswerRequest(**request))
    quiz.refresh()
    turn = quiz.answer(content["wrong"]).turn
    client.referrals.DisputeVerdict(review.DisputeVerdictRequest(**who, turn=turn, comment="?"))
    verdict = grade_pb2.VERDICT_PARTLY_RIGHT
    client.learners.OverruleVerdict(learner_pb2.OverruleVerdictRequest(**who, turn=1, verdict=verdict))
    pass_the_rest(quiz)
    for skip in events(client, course_id, first, "skipped"):
        client.learners.OverruleSkip(learner_pb2.OverruleSkipRequest(**who, question_id=skip.question_id))
    quiz.refresh()
    pass_the_rest(quiz)
    quiz.retake()

    quiz = Quiz(client, course_id, second)
    quiz.pass_question()
    quiz.pass_question()
    gone = bank_pb2.DeleteQuestionsRequest(course_id=course_id, question_ids=[quiz.question.question_id])
    client.banks.DeleteQuestions(iter([gone]))
    quiz.refresh()
    for question in content["asks"]:
        client.asking.Ask(ask_pb2.AskRequest(course_id=course_id, learner_id=second, question=question))
    return request


def teach(client, course_id, content):
    def taught(**fields):
        return client.reviews.TeachAnswer(review.TeachAnswerRequest(course_id=course_id, **fields)).item

    waiting = client.reviews.ListReviewItems(review.ListReviewItemsRequest(course_id=course_id)).items
    item_id = next(item.id for item in waiting if item.kind == review.ITEM_KIND_QUESTION)
    client.reviews.DismissItem(review.DismissItemRequest(course_id=course_id, item_id=item_id))
    question, answer, reworded = content["lesson"]
    taught(question=reworded, same_as=taught(question=question, answer=answer).id)


def plain_weights(language):
    shipped = load_tensors(weights_file(language))
    return save(
        {f"{language}/{name}": np.full_like(value, 1 / value.size) for name, value in shipped.items()}
    )


async def add_to_store(settings, course_id, content):
    """Written to the store, for drafts in our own words, weights that pack small, and a token that lasts."""
    store, passage = Store(settings), content["text"]
    course = await Courses(store).get(course_id)
    for number, (text, answer) in enumerate(content["bank"][:2]):
        question = questions.Question(id=f"d{number}", text=text, references=(answer,), generated=True)
        source = {"sentence": passage, "passage": passage, "answer_start": 0, "file": "notes.txt"}
        await Drafts(store).add(course, Draft(question=question, quality=0.75, answer=passage[:2], **source))
    await Versions(store).add(course, VERSION, plain_weights(content["language"]))
    token = await Tokens(store).create(course, content["learners"][0], datetime(2200, 1, 1, tzinfo=UTC))
    await store.close()
    return token


def make_course(suite, client, course_id, content):
    fill_bank(client, course_id, content)
    request = take_quizzes(client, course_id, content)
    teach(client, course_id, content)
    token = asyncio.run(add_to_store(suite.settings, course_id, content))
    client.drafts.RejectDrafts(draft_pb2.RejectDraftsRequest(course_id=course_id, draft_ids=["d1"]))
    key = client.keys.CreateKey(key_pb2.CreateKeyRequest(course_id=course_id, label="assistant")).secret
    return {"token": token, "key": key, "request": request, "view": view_of(client, course_id)}


def main():
    path = FIXTURES / f"format-{FORMAT}.nextq"
    if path.exists():
        raise SystemExit(f"{path} exists. Once a format has been released, its fixture must never change.")
    with tempfile.TemporaryDirectory() as folder:
        settings = replace(on_free_ports(Settings.load()), data_dir=folder, redis_url="", log_level="warning")
        with Suite(settings) as suite, Client(suite.address, suite.key) as client:
            known = {name: make_course(suite, client, name, content) for name, content in COURSES.items()}
            path.write_bytes(
                b"".join(reply.data for reply in client.backups.ExportBackup(ExportBackupRequest()))
            )
    path.with_suffix(".json").write_text(json.dumps(known, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
