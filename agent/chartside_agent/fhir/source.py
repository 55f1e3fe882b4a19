"""Where chart data comes from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

Resource = dict[str, Any]
"""A FHIR resource as parsed JSON. Any field may be missing or of the wrong type."""


@dataclass(frozen=True)
class Fetched:
    """The result of a search that was paged to its end."""

    resources: tuple[Resource, ...]
    gaps: tuple[str, ...] = ()
    """Why there may be more than was returned. With a gap, absence proves nothing."""
    forbidden: bool = field(default=False, kw_only=True)
    """The gap is that these credentials may not make the search."""


def withheld_binary(binary_id: str) -> Resource:
    """Stands in for one that the server refuses, so that it does not pass for one that is not there."""
    masked = {"url": "http://hl7.org/fhir/StructureDefinition/data-absent-reason", "valueCode": "masked"}
    return {"resourceType": "Binary", "id": binary_id, "_data": {"extension": [masked]}}


def is_withheld_binary(resource: Resource) -> bool:
    return resource.get("resourceType") == "Binary" and "_data" in resource and "data" not in resource


class ChartSource(Protocol):
    """Every method raises `PartFailed` rather than return less than it was asked for in silence."""

    async def patient(self, key: str) -> Resource:
        """The Patient with this id or `system|value` identifier, or `PatientNotFound`."""

    async def search(self, resource_type: str, patient_id: str) -> Fetched:
        """All of a patient's resources of one type, each once."""

    async def read(self, references: Collection[str]) -> Mapping[str, Resource]:
        """Resources by relative, absolute, versioned or conditional reference, keyed as they were asked for.

        One that dangles, or that points at another server, is left out.
        """

    async def check(self) -> None:
        """Return if the source is reachable."""
