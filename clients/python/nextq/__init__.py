"""A client for nextq. `Client` has a stub for every public service, and `Quiz` takes one learner through a course."""

from nextq.client import Client, paged
from nextq.quiz import Quiz

__all__ = ["Client", "Quiz", "paged"]
