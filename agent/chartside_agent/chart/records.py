"""One patient's resources, each type fetched once, behind the host's filters."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from typing import TypeVar

from chartside_agent.chart.elements import every, reference_of, target, text
from chartside_agent.fhir.source import ChartSource, Fetched, Resource
from chartside_agent.questions import Caller

_T = TypeVar("_T")
_LINK_DEPTH = 4
"""The longest chain is report, culture, organism, susceptibility panel, susceptibility."""


class Records:
    def __init__(self, source: ChartSource, caller: Caller, patient: Resource) -> None:
        self.patient = patient
        self.interrupted = False
        """A fetch was cancelled, so a question that ran out of time was waiting on the server."""
        self._source = source
        self._caller = caller
        self._searched: dict[str, Fetched] = {"Patient": Fetched((patient,))}
        self._known: dict[str, Resource | None] = {reference_of(patient): patient}
        self._searching: dict[str, asyncio.Lock] = {}

    async def search(self, resource_type: str) -> Fetched:
        if not self._may_read(resource_type):
            return Fetched((), (f"The caller may not read {resource_type} resources.",))
        async with self._searching.setdefault(resource_type, asyncio.Lock()):
            if resource_type not in self._searched:
                fetched = await self._fetch(self._source.search(resource_type, self.patient["id"]))
                resources = tuple(filter(self._is_theirs, fetched.resources))
                self._searched[resource_type] = Fetched(resources, fetched.gaps)
                self._known.update((reference_of(resource), resource) for resource in resources)
        return self._searched[resource_type]

    async def linked(self, resources: Sequence[Resource], paths: Sequence[str]) -> Mapping[str, Resource]:
        """What the references at `paths` lead to, and so on from there, keyed by the reference as written."""
        found: dict[str, Resource] = {}
        for _ in range(_LINK_DEPTH):
            wanted = _references(resources, paths) - found.keys()
            if unknown := wanted - self._known.keys():
                read = await self._fetch(self._source.read(sorted(unknown)))
                self._known.update((reference, read.get(reference)) for reference in unknown)
            new = {
                reference: resource
                for reference in wanted
                if (resource := self._known[reference]) and self._is_theirs(resource)
                if self._may_read(str(resource.get("resourceType")))
            }
            found |= new
            resources = list(new.values())
        return found

    async def _fetch(self, request: Awaitable[_T]) -> _T:
        try:
            return await request
        except asyncio.CancelledError:
            self.interrupted = True
            raise

    def _may_read(self, resource_type: str) -> bool:
        return self._caller.resource_types is None or resource_type in self._caller.resource_types

    def _is_theirs(self, resource: Resource) -> bool:
        """False for another patient's resource, however a server or a reference came to name it."""
        if resource.get("resourceType") == "Patient":
            return bool(resource.get("id") == self.patient["id"])
        owner = target(resource.get("subject") or resource.get("patient"))
        return owner is None or not owner.startswith("Patient/") or owner == reference_of(self.patient)


def _references(resources: Iterable[Resource], paths: Sequence[str]) -> set[str]:
    return {
        reference
        for resource in resources
        for holder in (resource, *every(resource, "contained"))
        for path in paths
        for reference in every(holder, path)
        if isinstance(reference, str) and not reference.startswith("#")
    }


def why_void(resource: Resource) -> str | None:
    """Why a resource records nothing that happened, if so."""
    status = text(resource, "status")
    verified = every(resource, "verificationStatus.coding.code")
    if status == "entered-in-error" or "entered-in-error" in verified:
        return "entered in error"
    if status in ("cancelled", "revoked"):
        return "cancelled"
    return "refuted" if "refuted" in verified else None
