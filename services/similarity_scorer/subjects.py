"""Whether a statement is about a question's subject at all.

"It takes O(log n)", said of a balanced tree, reads like a right answer about binary search. The verifier sees
only the statement, so what it was a reply to is checked here.
"""

from services.similarity_scorer.lexicon import Lexicon
from shared.grades import Pair
from shared.text.words import content_words, subject_words

_SAME_WORD_COSINE = 0.65
_MIN_SHARE = 0.4


def is_on_subject(pair: Pair, lexicon: Lexicon) -> bool:
    """Whether the statement, with the question it replied to, names enough of this question's rarer words."""
    subject = subject_words(pair.question.text)
    spoken = set(content_words(f"{pair.replied_to}\n{pair.text}"))
    known = [word for word in spoken if word in lexicon.vectors]

    def is_named(word: str) -> bool:
        if word in spoken:
            return True
        vectors = lexicon.vectors
        return bool(known) and word in vectors and (vectors[known] @ vectors[word]).max() >= _SAME_WORD_COSINE

    weights = {word: lexicon.idf(word) ** 2 for word in subject}
    return bool(subject) and sum(weights[word] for word in subject if is_named(word)) >= _MIN_SHARE * sum(
        weights.values()
    )
