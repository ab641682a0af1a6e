"""Decides whether a text answers a question, and whether it does so rightly."""
