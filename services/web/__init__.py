"""The browser pages and the HTTP/JSON API: a client of the orchestrator, with no data or key of its own."""
