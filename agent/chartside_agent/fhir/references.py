"""Ids, references and identifiers: reading them, and telling whose record a resource is part of.

https://hl7.org/fhir/R4/references.html
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeGuard
from urllib.parse import unquote

from chartside_agent.fhir.source import Resource

_TYPE = r"[A-Z][A-Za-z]{1,63}"
# Looser than the specification's 64 characters, which Epic exceeds. Dots alone would be a step in a path.
_ID = r"(?!\.+(?:/|\Z))[A-Za-z0-9._-]{1,256}"
_is_id = re.compile(_ID).fullmatch
_LITERAL = re.compile(rf"(?:(https?://[^?#\s]+)/)?({_TYPE})/({_ID})(?:/_history/({_ID}))?")
_CONDITIONAL = re.compile(rf"({_TYPE})\?identifier=([^&]+)")

PATIENT_PATHS = (
    ("subject",),
    ("patient",),
    ("beneficiary",),
    ("for",),
    ("individual",),
    ("target",),
    ("participant", "actor"),
)
"""Where R4's resources name the patient they are about. The first that is present decides."""


def is_type(text: object) -> TypeGuard[str]:
    return isinstance(text, str) and re.fullmatch(_TYPE, text) is not None


def is_id(text: object) -> TypeGuard[str]:
    """Whether this can be a resource's id, and so is safe as one segment of a URL."""
    return isinstance(text, str) and _is_id(text) is not None


def objects(value: object) -> list[dict[str, Any]]:
    """The JSON objects in a field that may hold one, several, or something else altogether."""
    if isinstance(value, dict):
        return [value]
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def split_escaped(text: str, separator: str) -> list[str]:
    """Split a search value where no backslash protects the separator, keeping the escapes."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


@dataclass(frozen=True)
class Identifier:
    """A business identifier, as a search names it. https://hl7.org/fhir/R4/search.html#token"""

    system: str | None
    """None matches any system, and "" only an identifier that has none."""
    value: str
    """Empty matches any value."""

    @classmethod
    def from_token(cls, token: str) -> Self:
        first, *rest = (re.sub(r"\\([\\|,$])", r"\1", part) for part in split_escaped(token, "|"))
        return cls(first, "|".join(rest)) if rest else cls(None, first)

    @property
    def token(self) -> str:
        """Escaped, so that a comma in a value can't turn one identifier into two."""
        parts = (self.value,) if self.system is None else (self.system, self.value)
        return "|".join(re.sub(r"([\\|,$])", r"\\\1", part) for part in parts)

    def names(self, resource: Resource) -> bool:
        return any(
            held.value == self.value and self.system in (None, held.system)
            for held in identifiers_of(resource)
        )


def identifiers_of(holder: Resource) -> list[Identifier]:
    return [
        Identifier(str(identifier.get("system") or ""), identifier["value"])
        for identifier in objects(holder.get("identifier"))
        if isinstance(identifier.get("value"), str)
    ]


@dataclass(frozen=True)
class Address:
    """A literal reference: `Type/id`, perhaps with a server before it and a version after it."""

    type: str
    id: str
    version: str | None = None
    base: str | None = None


@dataclass(frozen=True)
class Conditional:
    """A reference by search: `Type?identifier=system|value`."""

    type: str
    identifier: Identifier


def parse_reference(text: object) -> Address | Conditional | None:
    """None for a contained (`#id`), `urn:` or malformed reference, which no server can look up."""
    if not isinstance(text, str):
        return None
    if match := _LITERAL.fullmatch(text):
        return Address(match[2], match[3], match[4], match[1])
    if match := _CONDITIONAL.fullmatch(text):
        identifier = Identifier.from_token(unquote(match[2]))
        return Conditional(match[1], identifier) if identifier.value else None
    return None


def subjects_of(resource: Resource) -> list[dict[str, Any]]:
    """The Reference elements that say whom or what a resource is about."""
    for field, *deeper in PATIENT_PATHS:
        if field in resource:
            found = objects(resource[field])
            for step in deeper:
                found = [child for parent in found for child in objects(parent.get(step))]
            return found
    return []


def patient_of(resource: Resource) -> Address | None:
    """The patient whose record this is part of. None for what is shared, such as a Medication."""
    if resource.get("resourceType") == "Patient":
        return Address("Patient", resource["id"]) if is_id(resource.get("id")) else None
    for subject in subjects_of(resource):
        address = parse_reference(subject.get("reference"))
        if isinstance(address, Address) and address.type == "Patient":
            return address
    return None


def references_in(resource: Resource) -> Iterator[dict[str, Any]]:
    """Every Reference element with a `reference`, at any depth, for the caller to read or rewrite."""
    waiting = [resource]
    while waiting:
        element = waiting.pop()
        if isinstance(element.get("reference"), str):
            yield element
        for value in element.values():
            if not isinstance(value, str):
                waiting += objects(value)
