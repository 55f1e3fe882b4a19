"""One patient's resources, as one caller may see them. Each is fetched once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

import msgspec

from chartside_agent.access.caller import Caller
from chartside_agent.cache import ChartCache, Key
from chartside_agent.chart.elements import every, reference_of
from chartside_agent.chart.searches import MOST_RESOURCES, ChartTooLarge, Found, Search, is_theirs
from chartside_agent.errors import PatientForbidden
from chartside_agent.fhir.merges import left_behind
from chartside_agent.fhir.references import parse_reference
from chartside_agent.fhir.source import ChartSource, Resource
from chartside_agent.fhir.tokens import Coded

_LINK_DEPTH = 4
"""The longest chain is report, culture, organism, susceptibility panel, susceptibility."""
_RESTRICTED = (
    "This patient's record is restricted, and the service's credentials don't open it. "
    "Ask with your own token, or use the EHR."
)


@dataclass(frozen=True)
class Links:
    """Where references led, keyed by the reference as written."""

    found: dict[str, Resource] = field(default_factory=dict)
    withheld: dict[str, str] = field(default_factory=dict)
    """Why the caller may not see it."""
    missing: set[str] = field(default_factory=set)
    """The server has no such resource, or would not give it."""


@dataclass(frozen=True)
class _LookUp:
    patient: Resource
    fetched_at: datetime
    worth_keeping = True

    async def packed(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    async def unpacked(cls, packed: bytes) -> Self:
        return msgspec.msgpack.decode(packed, type=cls)


class Records:
    def __init__(
        self, source: ChartSource, caller: Caller, look_up: _LookUp, cache: ChartCache, most: int
    ) -> None:
        self.patient = look_up.patient
        self.caller = caller
        self.cache = cache
        self.most = most
        self.fetched_at = look_up.fetched_at
        """Of the oldest data that has been used."""
        self.interrupted = False
        """A fetch was cancelled, so a question that ran out of time was waiting on the server."""
        self._source = source
        self._access = caller.access
        self._searched: dict[tuple[str, Coded | None], Found] = {("Patient", None): Found(self.fetched_at)}
        self._searched["Patient", None].add([self.patient])
        self._read: dict[str, Resource | None] = {}
        self._first_read: datetime | None = None

    @classmethod
    async def open(
        cls, source: ChartSource, caller: Caller, cache: ChartCache, most: int = MOST_RESOURCES
    ) -> Self:
        async def look_up() -> _LookUp:
            asked_at = datetime.now(UTC)
            return _LookUp(await source.patient(caller.patient), asked_at)

        found = await cache.recall(("patient", caller.access, caller.patient), _LookUp, look_up)
        if caller.restricted_from(found.patient):
            raise PatientForbidden(_RESTRICTED)
        return cls(source, caller, found, cache, most)

    def key(self, what: str, *which: str) -> Key:
        """Only callers with the same access to the same patient have a key in common."""
        return (what, self._access, self.patient["id"], *which)

    def rest_on(self, fetched_at: datetime) -> None:
        self.fetched_at = min(self.fetched_at, fetched_at)

    def age_of(self, resource_types: Set[str]) -> datetime:
        """When the oldest that is held of these types was asked for."""
        times = [found.fetched_at for (name, _), found in self._searched.items() if name in resource_types]
        return min((*times, self._first_read or datetime.now(UTC)))

    async def search(self, resource_type: str, without: Coded | None = None) -> Found:
        """It may hold those that are coded so all the same, and those that the caller may not see."""
        if not self.caller.may_read(resource_type):
            return Found()
        for held in ((resource_type, None), (resource_type, without)):
            if held in self._searched:
                return self._searched[held]
        search = Search(self._source, resource_type, self.patient["id"], self.most)
        key = self.key("search", resource_type, repr(without))

        async def run() -> Found:
            found = await search.run(without)
            found.gaps += await left_behind(self._source, self.patient, resource_type)
            return found

        found = await self.cache.share(key, run)
        return self._searched.setdefault((resource_type, found.without), found)

    async def glimpse(self, resource_type: str, narrowed: Mapping[str, str], most: int) -> Found:
        """A search that may miss some. It brings nothing if there are more than `most`."""
        if self.caller.may_read(resource_type):
            with suppress(ChartTooLarge):
                return await Search(self._source, resource_type, self.patient["id"], most, narrowed).run()
        return Found()

    async def visible(self, resource_type: str) -> list[Resource]:
        """All of a type that the caller may see, with no word of what is missing."""
        sheets = (await self.search(resource_type)).sheets()
        return [
            resource async for sheet in sheets for resource in sheet if not self.caller.withheld(resource)
        ]

    async def linked(self, resources: Sequence[Resource], paths: Sequence[str]) -> Links:
        """What the references at `paths` lead to, and so on from there."""
        links, seen = Links(), set[str]()
        for _ in range(_LINK_DEPTH):
            wanted = _references(resources, paths) - seen
            seen |= wanted
            closed = {reference: why for reference in wanted if (why := self._closed(reference))}
            links.withheld.update(closed)
            await self._fetch(wanted - closed.keys() - self._read.keys())
            resources = []
            for reference in wanted - closed.keys():
                if not (resource := self._read[reference]) or not is_theirs(resource, self.patient["id"]):
                    links.missing.add(reference)
                elif why := self.caller.withheld(resource):
                    links.withheld[reference] = why
                else:
                    links.found[reference] = resource
                    resources.append(resource)
        return links

    def _closed(self, reference: str) -> str | None:
        """What the caller could be shown none of is not fetched."""
        target = parse_reference(reference)
        if target is None or any(scope.concerns(target.type) for scope in self.caller.scopes):
            return None
        return None if self.caller.may_read(target.type) else self.caller.limit(target.type)

    async def _fetch(self, references: Set[str]) -> None:
        """From what searches have brought, and the rest from the server, in batches."""
        ids: defaultdict[str, set[str]] = defaultdict(set)
        for reference in references:
            resource_type, _, resource_id = reference.partition("/")
            ids[resource_type].add(resource_id)
        for (resource_type, _), found in list(self._searched.items()):
            if resource_type in ids:
                async for sheet in found.sheets(ids[resource_type]):
                    self._read.update((reference_of(resource), resource) for resource in sheet)
        if unknown := references - self._read.keys():
            self._first_read = self._first_read or datetime.now(UTC)
            read = await self._source.read(sorted(unknown))
            self._read.update((reference, read.get(reference)) for reference in unknown)


def _references(resources: Iterable[Resource], paths: Sequence[str]) -> set[str]:
    return {
        reference
        for resource in resources
        for holder in (resource, *every(resource, "contained"))
        for path in paths
        for reference in every(holder, path)
        if isinstance(reference, str) and not reference.startswith("#")
    }
