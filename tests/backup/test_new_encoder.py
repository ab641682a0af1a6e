"""Stored vectors are made again, with no command, when the embedding model changes."""

import urllib.request
from pathlib import Path

from msgspec.structs import replace

from nextq import Client, Quiz
from nextq.v1.bank_pb2 import SearchQuestionsRequest
from nextq.v1.text_pb2 import AddTextRequest
from services.cli.suite import QUIZ_SERVICES, Suite, on_free_ports
from services.retriever.encoder import RECIPES
from shared.models import recipes
from shared.settings import Service

BANK = [
    ("rain", "What is rain made of?", "Drops of water."),
    ("snow", "When does it snow?", "When the air is below freezing."),
    ("fog", "What is fog?", "A cloud on the ground."),
    ("hail", "Where does hail form?", "In a storm cloud."),
]
TEXT = b"Clouds form when moist air rises and cools."


def with_new_weights(settings, folder, monkeypatch):
    """The new weights' build is the old one under a new name, which saves converting a model."""
    recipe, models = RECIPES["en"], folder / "models"
    old = recipes.built(recipe, settings)
    models.mkdir()
    for model in Path(settings.cache_dir, "models").iterdir():
        (models / model.name).symlink_to(model)
    (folder / recipe.weights.name).write_bytes(b"retrained")
    changed = replace(settings, weights_dir=str(folder), cache_dir=str(folder))
    monkeypatch.setattr(recipes, "_build", lambda _recipe, _weights, new, _settings: new.symlink_to(old))
    recipes.built(recipe, changed)
    return changed


def embedded(settings):
    port = settings.metrics_port + Service.RETRIEVER.port_offset
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
        lines = page.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("nextq_model_inputs_total"))


def test_questions_passages_and_answers_are_embedded_again(
    suite, teacher, new_course, fresh_settings, tmp_path, monkeypatch
):
    course_id = new_course(BANK)
    text = AddTextRequest(course_id=course_id, name="clouds.txt")
    list(teacher.add_text(text, TEXT))
    Quiz(teacher, course_id, "ann").answer("Rain is made of drops of water.")
    settings = fresh_settings(redis_url=suite.settings.redis_url, redis_cluster=suite.settings.redis_cluster)
    settings = with_new_weights(settings, tmp_path, monkeypatch)
    settings = replace(settings, metrics_port=on_free_ports(settings).port)

    with Suite(settings, QUIZ_SERVICES) as upgraded, Client(upgraded.address, upgraded.key) as client:
        request = SearchQuestionsRequest(course_id=course_id, text="What is fog?", limit=1)
        assert client.banks.SearchQuestions(request).matches[0].question_id == "fog"
        counts = [embedded(settings)]
        list(client.add_text(text, TEXT))
        counts.append(embedded(settings))
        Quiz(client, course_id, "ann").pass_question()
        counts.append(embedded(settings))

    assert len(BANK) < counts[0] < counts[1] < counts[2]
