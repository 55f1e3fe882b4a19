"""What may be logged of an exception that nobody expected."""

import traceback

FRAMES = 30
"""The innermost, which say where it happened. A runaway recursion would log a thousand."""


def unexpected(error: BaseException) -> str:
    """Its type and its place. Its message can hold patient data."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-FRAMES))
    return f"Unexpected {type(error).__name__}\n{frames.rstrip()}"
