"""A patient's chart: their resources as entries, as of a moment."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from chartside_agent.chart.elements import number, reference_of
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.profiles import Profile, detect_profile
from chartside_agent.chart.readers.patient import age
from chartside_agent.chart.readers.scope import Reader, Scope, Sorter
from chartside_agent.chart.records import Records, why_void
from chartside_agent.chart.times import Clock, read_as_of
from chartside_agent.fhir.source import ChartSource, Fetched, Resource
from chartside_agent.progress import Consulted, Listener, unheard
from chartside_agent.questions import Caller

_WHEN = (
    "effectiveDateTime", "effectivePeriod.start", "effectiveInstant", "performedDateTime",
    "performedPeriod.start", "occurrenceDateTime", "period.start", "onsetDateTime", "authoredOn",
    "recordedDate", "whenHandedOver", "collection.collectedDateTime", "dateAsserted", "date", "issued",
    "created", "started",
)  # fmt: skip
"""Where resources of any type say when they happened."""
_DAWN = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Section:
    """All of one kind of entry."""

    entries: tuple[Entry, ...]
    """Oldest first, after any that have no time. Those that are left out of answers are still here."""
    gaps: tuple[str, ...] = ()
    malformed: tuple[str, ...] = ()
    """The resources that could not be read."""


@dataclass(frozen=True)
class Chart:
    records: Records
    profile: Profile
    clock: Clock
    rewound: bool = False
    """`as_of` was given, so later records are left out."""
    listener: Listener = unheard
    _sections: dict[str, Section] = field(default_factory=dict, repr=False)
    _sorted: dict[Sorter, Mapping[str, Sequence[Resource]]] = field(default_factory=dict, repr=False)

    @classmethod
    async def open(
        cls, source: ChartSource, caller: Caller, profile: Profile | None = None, as_of: str | None = None
    ) -> "Chart":
        patient = await source.patient(caller.patient)
        profile = profile or detect_profile(patient)
        clock = Clock(datetime.now(UTC), profile.zone, profile.date_order == "day-first")
        return cls(Records(source, caller, patient), profile, clock).at(as_of)

    def at(self, as_of: str | None) -> "Chart":
        """The same chart at another moment. What was fetched is shared."""
        now = datetime.now(UTC) if as_of is None else read_as_of(as_of, self.clock.zone)
        return replace(self, clock=replace(self.clock, now=now), rewound=as_of is not None)

    async def entries(self, kind: str) -> list[Entry]:
        return [entry for entry in (await self.section(kind)).entries if not entry.left_out]

    async def section(self, kind: str) -> Section:
        for reader in KINDS[kind].readers:
            self.listener(Consulted(reader.resource_type))
        if kind not in self._sections:
            self._sections[kind] = await self._read(kind)
        section = self._sections[kind]
        entries: Sequence[Entry] = section.entries
        if self.rewound:
            entries = [self._rewind(e) for e in entries if not e.time or e.time.start <= self.clock.now]
        if kind == "demographics":
            entries = [*age(entries, self.clock), *entries]
        return replace(section, entries=tuple(entries))

    async def resources(self, resource_type: str) -> Fetched:
        """Raw resources, less those that no entry would be made from."""
        self.listener(Consulted(resource_type))
        fetched = await self.records.search(resource_type)
        kept = [r for r in fetched.resources if not why_void(r) and not self.profile.leaves_out(r)]
        if self.rewound:
            scope = Scope(resource_type, self.profile, {})
            kept = [r for r in kept if not (when := scope.moment(r, *_WHEN)) or when.start <= self.clock.now]
        return replace(fetched, resources=tuple(kept))

    def _rewind(self, entry: Entry) -> Entry:
        if entry.end and entry.end.start > self.clock.now:
            details = {key: value for key, value in entry.details.items() if key != "disposition"}
            return replace(entry, end=None, active=True, status=None, details=details)
        return entry

    async def _read(self, kind: str) -> Section:
        readers = KINDS[kind].readers
        await asyncio.gather(*(self.records.search(reader.resource_type) for reader in readers))
        parts = [await self._read_with(reader, kind) for reader in readers]
        entries = [entry for part in parts for entry in part.entries]
        covered = {
            ref for entry in entries if not entry.left_out for ref in entry.covers if ref != entry.reference
        }
        return Section(
            in_order(KINDS[kind].merge([entry for entry in entries if entry.reference not in covered])),
            tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)),
            tuple(reference for part in parts for reference in part.malformed),
        )

    async def _read_with(self, reader: Reader, kind: str) -> Section:
        fetched = await self.records.search(reader.resource_type)
        scope = Scope(kind, self.profile, {})
        if reader.sort:
            if reader.sort not in self._sorted:
                self._sorted[reader.sort] = reader.sort(fetched.resources, scope)
            wanted = self._sorted[reader.sort].get(kind, ())
        else:
            wanted = [resource for resource in fetched.resources if reader.wants(resource, scope)]
        wanted = [resource for resource in wanted if not self.profile.leaves_out(resource)]
        scope = replace(scope, linked=await self.records.linked(wanted, reader.links))
        entries: list[Entry] = []
        malformed = []
        for resource in wanted:
            if (read := _read_one(reader, resource, scope)) is None:
                malformed.append(reference_of(resource))
            else:
                entries += read
        return Section(tuple(entries), fetched.gaps, tuple(malformed))


def in_order(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(entries, key=lambda entry: entry.time.start if entry.time else _DAWN))


def _read_one(reader: Reader, resource: Resource, scope: Scope) -> list[Entry] | None:
    """None for a resource whose elements have shapes that FHIR forbids."""
    try:
        return None if _misshapen(resource) else list(reader.read(resource, scope))
    except (ValueError, TypeError, OverflowError):
        return None


def _misshapen(resource: Resource) -> bool:
    """A lenient reading of these would pass for a record that has no name or no value."""
    compounds = ("code", "valueQuantity", "valueCodeableConcept", "medicationCodeableConcept", "period")
    if any(not isinstance(resource.get(key, {}), dict) for key in compounds):
        return True
    written = resource.get("valueQuantity", {}).get("value")
    return written is not None and number(resource, "valueQuantity.value") is None
