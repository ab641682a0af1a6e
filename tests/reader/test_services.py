"""The reader and the failure classifier, as the other services call them."""

from typing import get_args

import pytest

from services.orchestrator.readers import Readers
from services.orchestrator.routing import best_finding
from services.reader.story_memory import Lesson, SentenceVectors, StoryMemory
from services.reader.training.memory import embedded, learn
from shared.errors import Invalid
from shared.models.results import RecentResults
from shared.readings import Attempt, FailureMethod, Query, Reading

STORY = ["Tam kept six goats on the hill. The goats ate thistles.", "In winter Tam moved to the old mill."]


@pytest.fixture
async def readers(suite):
    return Readers(suite.settings)


async def test_the_story_memory_picks_a_sentence_of_the_story(readers):
    reading = await readers.read(Query("Where did Tam live in winter?", STORY), "memory")
    assert (reading.answer, reading.passage) == (STORY[1], 1)


async def test_the_story_memory_gives_a_taught_answer_once_it_has_learned_it(suite):
    lessons = [
        Lesson("What is Tam's dog called?", STORY, "His dog is called Brisk."),
        Lesson("What is the hill made of?", STORY, "It is made of chalk."),
    ]
    vectors = SentenceVectors("en", suite.settings)
    memory = StoryMemory("en", vectors, learn(lessons, await embedded(lessons, vectors), epochs=100))
    taught = [lesson.answer for lesson in lessons]
    reading = await memory.read(Query("What name did Tam give his dog?", STORY, taught))
    assert (reading.answer, reading.passage) == (taught[0], None)


async def test_the_story_memory_can_be_the_second_reader(readers):
    finding = await best_finding(readers, Query("What did Tam pay for the goats?", STORY), "memory")
    assert not finding.assessment.trusted


async def test_the_careful_reader_answers_why_with_the_sentence_that_bears_it_out(readers):
    passage = "Tam kept goats. His hut had no stove, so in winter he moved to the mill. The goats stayed."
    reading = await readers.read(Query("Why did Tam move to the mill?", [passage]), "careful")
    assert "no stove" in reading.answer
    assert reading.sentence == "His hut had no stove, so in winter he moved to the mill."


@pytest.mark.parametrize("kind", ["fast", "careful", "memory"])
async def test_nothing_to_read_is_a_certain_failure(readers, kind):
    reading = await readers.read(Query("Who?", ["", " \n"]), kind)
    assert (reading.answer, reading.passage) == ("", None)
    assert (await readers.assess([Attempt("Who?", reading)]))[0].failure_probability == 1


@pytest.mark.parametrize("method", get_args(FailureMethod))
async def test_every_method_gives_a_probability(readers, method):
    questions = ["What did the goats eat?", "Which river runs past the castle of Queen Adelheid?"]
    attempts = [Attempt(q, await readers.read(Query(q, STORY), "fast")) for q in questions]
    easy, hopeless = (a.failure_probability for a in await readers.assess(attempts, method))
    assert 0 < easy < 1 and 0 < hopeless < 1
    assert easy < hopeless or method in ("chance", "question_only")


async def test_a_reading_by_an_unknown_model_is_refused(readers):
    with pytest.raises(Invalid, match="It knows: careful-en"):
        await readers.assess([Attempt("Who?", Reading(model="other", answer="Tam"))])


async def test_only_the_same_question_on_the_same_text_is_not_worked_out_again():
    recent, calls = RecentResults(), []

    async def work():
        calls.append(None)
        return float(len(calls) - 1)

    asked = [Query("Who?", STORY), Query("Who?", STORY[:1]), Query("Why?", STORY), Query("Who?", list(STORY))]
    assert [await recent.get(query, work) for query in asked] == [0, 1, 2, 0]
