"""What is asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Turn:
    """An earlier question of the conversation, with the program that answered it."""

    question: str
    program: str


@dataclass(frozen=True)
class Question:
    text: str
    as_of: str | None = None
    """An ISO 8601 date or time. Without an offset it is the site's time; a date alone is that day's end."""
    context: str | None = None
    follows: tuple[Turn, ...] = ()
    fresh: bool = False
    """Read the chart anew, whatever the cache holds."""
