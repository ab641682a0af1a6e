"""How close written questions come to people's, and whether an outside reader can answer the vetted ones."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
from sacrebleu.metrics import BLEU
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.asking import sample
from nextq import Client
from nextq.v1.draft_pb2 import AnswerPrompt, Draft, GenerateDraftsRequest, WriteQuestionsRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import Suite
from services.cli.texts import send_text
from shared.datasets import Row, read_rows
from shared.models.export import load_base
from shared.models.recipes import base_folder
from shared.readings import FAILURE_F1
from shared.settings import Settings
from shared.text.overlap import answer_f1
from shared.text.words import kiwi

JUDGE = "distilbert/distilbert-base-cased-distilled-squad"
"""It takes no part in vetting."""

_PROMPTS_AT_ONCE = 64
_ROWS_PER_PASSAGE = 5
_EVERY_QUESTION = 1000
_JUDGE_TOKENS = 50


def measure(suite: Suite, data: Path, split: str, limit: int | None = None) -> dict[str, float]:
    """A limit samples that many questions in each language, and a fifth as many passages."""
    english, korean = (read_rows(data, name, split) for name in ("new-wiki", "korquad"))
    with Client(suite.address, suite.key) as client:
        figures = _english(client, sample(english, limit)) | _korean(client, sample(korean, limit))
        passages = list(dict.fromkeys(row["context"] for row in english))
        passages = sample(passages, limit and max(limit // _ROWS_PER_PASSAGE, 1))
        return figures | _answerable(client, passages, suite.settings)


def prompt(row: Row, *, titled: bool = True) -> AnswerPrompt:
    text, start = row["context"], row["answer_start"]
    answer = next((answer for answer in row["answers"] if text.startswith(answer, start)), None)
    heading = row["title"].replace("_", " ") if titled else ""
    if answer is None:
        return AnswerPrompt(text=text, answer=row["answers"][0], heading=heading)
    return AnswerPrompt(text=text, answer=answer, answer_start=start, heading=heading)


def written(client: Client, prompts: Sequence[AnswerPrompt]) -> list[str]:
    batches = (
        prompts[start : start + _PROMPTS_AT_ONCE] for start in range(0, len(prompts), _PROMPTS_AT_ONCE)
    )
    replies = (client.drafts.WriteQuestions(WriteQuestionsRequest(prompts=batch)) for batch in batches)
    return [question for reply in replies for question in reply.questions]


def _english(client: Client, rows: list[Row]) -> dict[str, float]:
    questions = written(client, [prompt(row) for row in rows])
    score = BLEU(lowercase=True).corpus_score(questions, [[row["question"] for row in rows]]).score
    return {"en_bleu4": score, "en_questions": len(rows)}


def _korean(client: Client, rows: list[Row]) -> dict[str, float]:
    def bleu(questions: Sequence[str], order: int = 4) -> float:
        ours, theirs = (
            [" ".join(token.form for token in kiwi().tokenize(text)) for text in texts]
            for texts in (questions, [row["question"] for row in rows])
        )
        return float(BLEU(tokenize="none", max_ngram_order=order).corpus_score(ours, [theirs]).score)

    questions = written(client, [prompt(row) for row in rows])
    figures = {f"ko_bleu{order}": bleu(questions, order) for order in (1, 2, 3, 4)}
    figures["ko_bleu4_untitled"] = bleu(written(client, [prompt(row, titled=False) for row in rows]))
    if all("kobart_question" in row for row in rows):
        figures["ko_bleu4_kobart"] = bleu([row["kobart_question"] for row in rows])
    return figures | {"ko_questions": len(rows)}


def _answerable(client: Client, passages: list[str], settings: Settings) -> dict[str, float]:
    with ThreadPoolExecutor(settings.threads) as pool:
        kept = list(pool.map(partial(_drafts, client), range(len(passages)), passages))
    judge = _judge(settings)
    answered = [
        answer_f1(judge(draft.question.text, passage), [draft.answer], "en") >= FAILURE_F1
        for passage, drafts in zip(passages, kept, strict=True)
        for draft in drafts
    ]
    return {
        "en_answerable": fmean(answered or [0]),
        "en_yield": len(answered) / len(passages),
        "en_passages": len(passages),
    }


def _drafts(client: Client, number: int, passage: str) -> list[Draft]:
    """Every question that the passage gives, as the only text of a course."""
    course_id = f"generate-{number}"
    send_text(client, AddTextRequest(course_id=course_id, name="passage.txt"), passage.encode())
    replies = client.drafts.GenerateDrafts(GenerateDraftsRequest(course_id=course_id, count=_EVERY_QUESTION))
    return [reply.draft for reply in replies if reply.HasField("draft")]


def _judge(settings: Settings) -> Callable[[str, str], str]:
    base = base_folder(JUDGE, settings)
    tokenizer, model = AutoTokenizer.from_pretrained(base), load_base(AutoModelForQuestionAnswering, base)

    @torch.inference_mode()
    def answer(question: str, passage: str) -> str:
        pair = tokenizer(question, passage, truncation="only_second", max_length=512, return_tensors="pt")
        read = model(input_ids=pair.input_ids, attention_mask=pair.attention_mask)
        outside = torch.tensor([part != 1 for part in pair.sequence_ids()])
        starts, ends = (
            logits[0].masked_fill(outside, -1e4) for logits in (read.start_logits, read.end_logits)
        )
        spans = (starts.softmax(0)[:, None] * ends.softmax(0)).triu().tril(_JUDGE_TOKENS)
        first, last = divmod(int(spans.argmax()), len(outside))
        return passage[pair.token_to_chars(first).start : pair.token_to_chars(last).end]

    return answer
