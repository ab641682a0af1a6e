"""Follow-up questions. The readers take one question at a time, so the last exchange is written into it."""
