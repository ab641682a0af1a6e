"""Agreement with human graders."""

from pathlib import Path
from statistics import correlation, fmean

from sklearn.metrics import roc_auc_score

from benchmarks.asking import sample
from benchmarks.quizzing import graded
from nextq import Client
from nextq.v1.grade_pb2 import VERDICT_RIGHT, VERDICT_WRONG
from services.cli.suite import Suite
from shared.datasets import read_rows
from shared.training.examples import is_held_out

_THREE_WAY = {VERDICT_RIGHT: "correct", VERDICT_WRONG: "contradictory"}


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    science, mohler, pupils = (
        sample(read_rows(data, name, split), limit) for name in ("scientsbank", "mohler", "pupils-ko")
    )
    unseen = sample(
        [row for row in read_rows(data, "scientsbank", "train") if is_held_out(row["question_id"])], limit
    )
    with Client(suite.address, suite.key) as client:
        figures = {
            key: fmean(
                _THREE_WAY.get(g.verdict, "incorrect") == row["label"]
                for g, row in zip(graded(client, rows), rows, strict=True)
            )
            for key, rows in (
                ("scientsbank_accuracy", science),
                ("scientsbank_held_out_questions_accuracy", unseen),
            )
        }
        figures["mohler_pearson"] = correlation(
            [g.score for g in graded(client, mohler)], [row["score"] for row in mohler]
        )
        figures["pupils_ko_auroc"] = roc_auc_score(
            [row["label"] == "correct" for row in pupils], [g.score for g in graded(client, pupils)]
        )
    return figures
