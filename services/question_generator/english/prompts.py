"""The two tasks of the English model, worded the same in training and in serving."""

from services.question_generator.cues import Cue


def writing_prompt(cue: Cue, *, exam: bool) -> str:
    """`exam` asks for the manner of the textbook examples rather than that of reading-comprehension sets."""
    kind = "an exam question" if exam else "a question"
    marked = f"{cue.lead} {cue.left} ** {cue.answer} ** {cue.right}"
    return " ".join(
        f'Write {kind} whose answer is "{cue.answer}". Topic: {cue.heading}. Text: {marked}'.split()
    )


def picking_prompt(sentence: str, *, exam: bool) -> str:
    return f"Quote {'the key point' if exam else 'an answer'} to ask about: {sentence}"
