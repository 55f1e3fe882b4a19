"""What may be logged of an exception that nobody expected."""

import logging
import traceback

FRAMES = 30
"""The innermost, which say where it happened. A runaway recursion would log a thousand."""


def unexpected(error: BaseException) -> str:
    """Its type and its place. Its message can hold patient data."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-FRAMES))
    return f"Unexpected {type(error).__name__}\n{frames.rstrip()}"


class DiscreetFormatter(logging.Formatter):
    """Holds libraries to the same rule. asyncio repeats an exception's message below its own first line."""

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info and (error := record.exc_info[1]):
            message = record.getMessage().partition("\n")[0]
            if record.levelno >= logging.ERROR:  # the queue warns, with a traceback, at each try to reconnect
                message += f"\n{unexpected(error)}"
            bare = {"msg": message, "args": None, "exc_info": None, "exc_text": None}
            record = logging.makeLogRecord(vars(record) | bare)
        return super().format(record)
