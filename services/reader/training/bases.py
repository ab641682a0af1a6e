"""A base model's tokenizer, as the built model will have it."""

import tempfile
from pathlib import Path

from tokenizers import Tokenizer
from transformers import AutoTokenizer

from shared.models.model import TOKENIZER_FILE, load_tokenizer


def base_tokenizer(base: Path) -> Tokenizer:
    # transformers rebuilds some tokenizers as it loads them, so the base's own file may differ from ours.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, TOKENIZER_FILE)
        AutoTokenizer.from_pretrained(base).backend_tokenizer.save(str(path))
        return load_tokenizer(path)
