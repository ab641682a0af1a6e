"""The public API and the next-question decision. The only writer of facts."""
