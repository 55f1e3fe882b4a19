"""What is asked, and by whom."""

import hashlib
from dataclasses import dataclass, field

from chartside_agent.fhir.source import Resource


@dataclass(frozen=True)
class Caller:
    """Who asks about which patient. It governs all that is fetched for the question."""

    who: str
    patient: str
    """A FHIR id, or `system|value`."""
    resource_types: frozenset[str] | None = None
    """The types that the caller may read; None for all."""
    token: str | None = field(default=None, repr=False)
    """The caller's own token for the FHIR server. With None, the service's credentials are used."""

    @property
    def access(self) -> str:
        """Equal for two callers only if they would be shown the same of any chart. It holds no secret."""
        types = None if self.resource_types is None else sorted(self.resource_types)
        return hashlib.sha256(repr((types, self.token)).encode()).hexdigest()

    def may_read(self, resource_type: str) -> bool:
        return self.resource_types is None or resource_type in self.resource_types

    def limit(self, resource_type: str, kind: str | None = None) -> str | None:
        """Why the caller may be missing some of this type, or of the kind of entry that is read from it."""
        return None if self.may_read(resource_type) else f"The caller may not read {resource_type} resources."

    def withheld(self, resource: Resource) -> str | None:
        """The notice that stands in for a resource that the caller may not see. It says nothing of it."""
        return self.limit(str(resource.get("resourceType")))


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
