"""Finds questions by words and vectors, and recognises duplicates."""
