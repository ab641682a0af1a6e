"""The `nextq` command: it starts the services, and is otherwise their client."""
