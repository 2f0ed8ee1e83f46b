"""Logs as JSON lines. An event has a stable name and fields that are ids, counts and codes."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import PurePath

_log = logging.getLogger("unabridged")


def event(name: str, level: int = logging.INFO, **fields: str | float | None) -> None:
    _log.log(level, name, extra={"fields": fields})


def place_of(error: BaseException) -> str:
    """An exception's type and origin. Its message may quote a document or a path, and is left out."""
    frames = traceback.extract_tb(error.__traceback__)
    origin = f" at {PurePath(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return type(error).__name__ + origin


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # Without its arguments, which in a library's record may be anything.
            "event": str(record.msg),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["error"] = place_of(record.exc_info[1])
        return json.dumps(line)


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    _log.setLevel(logging.INFO)
