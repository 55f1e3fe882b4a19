"""What is asked, and by whom."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caller:
    """Who asks about which patient. It governs all that is fetched for the question."""

    who: str
    patient: str
    """A FHIR id, or `system|value`."""
    resource_types: frozenset[str] | None = None
    """The types that the caller may read; None for all."""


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
