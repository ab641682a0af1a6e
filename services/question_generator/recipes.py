"""The two writers' models."""

from pathlib import Path

from shared.models.recipes import Recipe

_WEIGHTS = Path(__file__).parent / "weights"
ENGLISH_WEIGHTS = _WEIGHTS / "generator-en.safetensors"
KOREAN_WEIGHTS = _WEIGHTS / "generator-ko.safetensors"

ENGLISH = Recipe("generator-en", "google/flan-t5-base", "shared.models.seq2seq:build", ENGLISH_WEIGHTS)
KOREAN = Recipe(
    "generator-ko",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "services.question_generator.korean.build:build",
    KOREAN_WEIGHTS,
)
