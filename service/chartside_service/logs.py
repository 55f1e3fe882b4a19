"""The process's log: text or JSON, with the request's id, and with no patient data."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Literal

from chartside_service.faults import DiscreetFormatter

Style = Literal["plain", "text", "json"]
"""`plain` is the message alone, for a command that someone is watching."""

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _Lines(DiscreetFormatter):
    def __init__(self, style: Style) -> None:
        super().__init__()
        self._kind = style

    def format(self, record: logging.LogRecord) -> str:
        message, request = super().format(record), request_id.get()
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        if self._kind == "json":
            line = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            return json.dumps(
                line | ({"request_id": request} if request else {}) | getattr(record, "fields", {})
            )
        if self._kind == "text":
            return f"{time} {record.levelname} {message}" + (f" [{request}]" if request else "")
        return message


def start_log(style: Style) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(style))
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(style == "json")
    # Ours alone: at this level httpx logs URLs, which hold patients' ids.
    logging.getLogger("chartside_service").setLevel(logging.INFO)
