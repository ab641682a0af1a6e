"""English questions, by a tuned FLAN-T5."""
