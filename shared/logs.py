"""One JSON object a line on standard error, with no user's text in it."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any


class JsonFormatter(logging.Formatter):
    """Writes a record, and whatever it was given as `extra={"fields": {...}}`."""

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message can quote its input, so only its type and place are kept.
            entry["error"] = type(error).__name__
            entry["stack"] = [f"{f.filename}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)]
        return json.dumps(entry)


def log_as_json(service: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setLevel(level.upper())
    handler.setFormatter(JsonFormatter(service))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("services", "shared"):
        logging.getLogger(package).setLevel(level.upper())
