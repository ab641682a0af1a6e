"""A small bank whose verdicts do not depend on a model's doubts."""

from nextq import Quiz
from nextq.v1.question_pb2 import Question

KERNEL = "The kernel is the core of the operating system, and it manages the CPU, memory and devices."

SKIPPING = [
    (
        "os",
        "What does an operating system do?",
        "It manages the computer's hardware and provides services to programs.",
    ),
    ("kernel", "What is the kernel?", KERNEL),
]
BOTH = f"It manages the computer's hardware and provides services to programs. {KERNEL}"


def sum_of(first, second, topic):
    text, answer = f"What is {first} plus {second}?", str(first + second)
    return Question(id=f"{first}+{second}", topic=topic, text=text, references=[answer], tolerance=0)


def sit(teacher, course_id, learner_id, replies, limit=99):
    """Answers from `replies`, by question id, and passes on the rest."""
    quiz = Quiz(teacher, course_id, learner_id)
    for _ in range(limit):
        if not quiz.question:
            break
        reply = replies.get(quiz.question.question_id)
        quiz.answer(reply) if reply else quiz.pass_question()
    return quiz
