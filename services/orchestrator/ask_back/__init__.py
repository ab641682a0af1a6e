"""Asking the teacher back: one queue for each course, and what the replies change."""
