"""A patient's chart: their resources as entries, as of a moment."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Any

from chartside_agent.access.caller import Caller
from chartside_agent.cache import ChartCache
from chartside_agent.chart.elements import why_void
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.profiles import Profile, detect_profile
from chartside_agent.chart.readers.medications import DOSES
from chartside_agent.chart.readers.patient import age
from chartside_agent.chart.readers.view import View
from chartside_agent.chart.records import Records
from chartside_agent.chart.searches import MOST_RESOURCES, ChartTooLarge
from chartside_agent.chart.sections import Section, Sections
from chartside_agent.chart.times import Clock, read_as_of
from chartside_agent.concurrency import together
from chartside_agent.fhir.source import ChartSource, Fetched, Resource
from chartside_agent.progress import Consulted, Listener, unheard

MOST_RAW = 50_000
"""Of one type, for a program that asks for raw resources. They are all parsed at once, here and there."""
_WHEN = (
    "effectiveDateTime", "effectivePeriod.start", "effectiveInstant", "performedDateTime",
    "performedPeriod.start", "occurrenceDateTime", "period.start", "onsetDateTime", "authoredOn",
    "recordedDate", "whenHandedOver", "collection.collectedDateTime", "dateAsserted", "date", "issued",
    "created", "started",
)  # fmt: skip
"""Where resources of any type say when they happened."""


@dataclass(frozen=True)
class Chart:
    sections: Sections
    clock: Clock
    rewound: bool = False
    """`as_of` was given, so later records are left out."""
    listener: Listener = unheard
    _held: dict[str, Section] = field(default_factory=dict, repr=False)

    @classmethod
    async def open(
        cls,
        source: ChartSource,
        caller: Caller,
        profile: Profile | None = None,
        as_of: str | None = None,
        *,
        cache: ChartCache | None = None,
        most: int = MOST_RESOURCES,
    ) -> "Chart":
        """The cache must be the one for this source and profile."""
        records = await Records.open(source, caller, cache or ChartCache(), most)
        profile = profile or detect_profile(records.patient)
        clock = Clock(datetime.now(UTC), profile.zone, profile.date_order == "day-first")
        return cls(Sections(records, profile), clock).at(as_of)

    @property
    def records(self) -> Records:
        return self.sections.records

    @property
    def profile(self) -> Profile:
        return self.sections.profile

    def at(self, as_of: str | None) -> "Chart":
        """The same chart at another moment. What was fetched is shared."""
        now = datetime.now(UTC) if as_of is None else read_as_of(as_of, self.clock.zone)
        return replace(self, clock=replace(self.clock, now=now), rewound=as_of is not None)

    async def gather(self, kinds: Iterable[str]) -> None:
        """Fetch at once the kinds that are about to be read one by one."""
        with self._fetching():
            await together(self._section(kind) for kind in dict.fromkeys(kinds) if kind not in self._held)

    async def entries(self, kind: str) -> list[Entry]:
        return [entry for entry in (await self.section(kind)).entries if not entry.left_out]

    async def section(self, kind: str) -> Section:
        with self._fetching():
            section = await self._section(kind)
        entries: Sequence[Entry] = section.entries
        if self.rewound:
            now = self.clock.now
            entries = [self._rewind(e) if e.end else e for e in entries if not e.time or e.time.start <= now]
        if kind == "demographics":
            entries = [*age(entries, self.clock), *entries]
        return replace(section, entries=tuple(entries))

    async def doses_since(self, day: date) -> list[Entry]:
        """Enough for a hint, but not for an answer: it may lack some, or all. Those left out are here too."""
        self._consult(DOSES.resource_type)
        section = await self._recalled(f"doses since {day}", lambda: self.sections.read_doses(day))
        return [e for e in section.entries if e.time and self.clock.at(day) <= e.time.start <= self.clock.now]

    async def resources(self, resource_type: str) -> Fetched:
        """Raw resources, less those that no entry would be made from. They are never cached."""
        self._consult(resource_type)
        with self._fetching():
            found = await self.records.search(resource_type)
        if found.size > MOST_RAW:
            raise ChartTooLarge(resource_type, MOST_RAW)
        self.records.rest_on(found.fetched_at)
        caller, view = self.records.caller, View(resource_type, self.profile, {})
        kept: list[Resource] = []
        gaps = dict.fromkeys((*found.gaps, caller.limit(resource_type)))
        async for sheet in found.sheets():
            for resource in sheet:
                if self.profile.leaves_out(resource):
                    continue
                if why := caller.withheld(resource):
                    gaps[why] = None
                elif not why_void(resource) and not self._is_later(resource, view):
                    kept.append(resource)
        return Fetched(tuple(kept), tuple(filter(None, gaps)))

    async def _section(self, kind: str) -> Section:
        for reader in KINDS[kind].readers:
            self._consult(reader.resource_type)
        return await self._recalled(kind, lambda: self.sections.read(kind))

    async def _recalled(self, name: str, read: Callable[[], Coroutine[Any, Any, Section]]) -> Section:
        if name not in self._held:
            key = self.records.key("section", self.profile.name, name)
            self._held[name] = await self.records.cache.recall(key, Section, read)
        section = self._held[name]
        self.records.rest_on(section.fetched_at)
        for resource_type in sorted(section.linked_types):
            self.listener(Consulted(resource_type))
        return section

    def _consult(self, resource_type: str) -> None:
        if self.records.caller.may_read(resource_type):
            self.listener(Consulted(resource_type))

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        try:
            yield
        except asyncio.CancelledError:
            self.records.interrupted = True
            raise

    def _is_later(self, resource: Resource, view: View) -> bool:
        when = view.moment(resource, *_WHEN) if self.rewound else None
        return when is not None and when.start > self.clock.now

    def _rewind(self, entry: Entry) -> Entry:
        if entry.end and entry.end.start > self.clock.now:
            details = {key: value for key, value in entry.details.items() if key != "disposition"}
            return replace(entry, end=None, active=True, status=None, details=details)
        return entry
