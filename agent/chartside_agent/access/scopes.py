"""SMART's scopes, versions 1 and 2, as far as they let someone read.

https://hl7.org/fhir/smart-app-launch/scopes-and-launch-context.html
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from chartside_agent.fhir.references import Identifier, objects, split_escaped
from chartside_agent.fhir.resource_types import PATIENT_TYPES
from chartside_agent.fhir.source import Resource

_SCOPE = re.compile(
    r"(?:http://smarthealthit\.org/fhir/scopes/)?(patient|user|system)/(\*|[A-Z][A-Za-z]+)"
    r"\.(read|\*|c?r?u?d?s?)(?:\?(.*))?"
)
_VERSION_1 = {"read": "rs", "*": "cruds"}
_PARAMETERS = ("category", "code", "status")
"""Those that can be checked here. Each is a token, on the element of the same name."""


@dataclass(frozen=True)
class Scope:
    level: str
    """`patient`, `user` or `system`."""
    resource_type: str
    """Or `*`."""
    searches: bool
    """False where it lets a resource be read by its id, but not be found."""
    conditions: tuple[tuple[str, str], ...] = ()
    """The search parameters that narrow it. A resource must meet them all."""

    def concerns(self, resource_type: str) -> bool:
        return self.resource_type in ("*", resource_type)

    def finds(self, resource_type: str) -> bool:
        """A patient's own resources are found by search. The Patient and what is shared are read by id."""
        return self.concerns(resource_type) and (self.searches or resource_type not in PATIENT_TYPES)

    def shows(self, resource: Resource) -> bool:
        """A condition that can't be checked here is never met."""
        return self.concerns(str(resource.get("resourceType"))) and all(
            name in _PARAMETERS and _meets(resource.get(name), wanted) for name, wanted in self.conditions
        )


def reading_scopes(words: Iterable[str]) -> frozenset[Scope]:
    """Of a token's `scope`. Any that is malformed, or is not about reading FHIR resources, is left out."""
    return frozenset(scope for word in words if (scope := _scope(word)))


def _scope(word: str) -> Scope | None:
    if not (match := _SCOPE.fullmatch(word)):
        return None
    level, resource_type, written, query = match.groups()
    letters = _VERSION_1.get(written, written)
    pairs = [] if query is None else [pair.partition("=") for pair in query.split("&")]
    if not {"r", "s"} & set(letters) or not all(name and value for name, _, value in pairs):
        return None
    conditions = sorted({(unquote(name), unquote(value)) for name, _, value in pairs})
    return Scope(level, resource_type, "s" in letters, tuple(conditions))


def _meets(element: object, wanted: str) -> bool:
    """https://hl7.org/fhir/R4/search.html#token"""
    return any(
        (token.value or token.system) and token.system in (None, system) and token.value in ("", code)
        for token in map(Identifier.from_token, split_escaped(wanted, ","))
        for system, code in _codes(element)
    )


def _codes(element: object) -> Iterator[tuple[object, object]]:
    for one in element if isinstance(element, list) else [element]:
        if isinstance(one, str):
            yield "", one
        elif isinstance(one, dict):
            yield from (
                (coding.get("system", ""), coding.get("code")) for coding in objects(one.get("coding"))
            )
