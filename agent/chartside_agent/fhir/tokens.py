"""Searching by a code. https://hl7.org/fhir/R4/search.html#token"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from chartside_agent.fhir.references import Identifier, objects
from chartside_agent.fhir.source import Resource

Element = Literal["code", "category"]
"""Of an Observation. Each is also the name of its search parameter."""

KIND_CATEGORIES = {"labs": "laboratory", "vitals": "vital-signs"}
"""The kinds of entry that US Core makes one category of Observation: a scope or a search for it holds all."""


@dataclass(frozen=True)
class Coded:
    """The resources in which an element has any of these codes."""

    element: Element
    tokens: tuple[Identifier, ...]

    @property
    def query(self) -> dict[str, str]:
        return {self.element: ",".join(token.token for token in self.tokens)}

    @property
    def opposite(self) -> dict[str, str]:
        """The search for all others, those that lack the element too."""
        return {f"{self.element}:not": self.query[self.element]}

    def matches(self, resource: Resource) -> bool:
        return any(
            token.system in (None, system) and token.value in ("", code)
            for system, code in codings_of(resource, self.element)
            for token in self.tokens
        )


def codings_of(resource: Resource, element: Element) -> Sequence[tuple[str, str]]:
    """Each code with its system, which is "" where there is none."""
    return [
        (str(coding.get("system") or ""), coding["code"])
        for concept in objects(resource.get(element))
        for coding in objects(concept.get("coding"))
        if isinstance(coding.get("code"), str) and coding["code"]
    ]
