"""Trains the English and the Korean question writers."""
