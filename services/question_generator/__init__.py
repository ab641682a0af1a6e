"""Writes questions from course text, in English and Korean."""
