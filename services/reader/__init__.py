"""Answers questions from passages of course text."""
