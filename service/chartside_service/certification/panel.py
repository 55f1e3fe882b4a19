"""A panel of the hospital's own charts, surveyed at each run: all fetched, and read as they were before."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from chartside_agent.errors import BadInput, PartFailed, PartUnreachable, PatientNotFound
from chartside_agent.fhir.client import FhirClient
from chartside_agent.fhir.source import Fetched, Resource
from chartside_agent.survey.report import Figures
from chartside_agent.survey.sample import draw_patients, survey_charts
from chartside_service.assembly import Assembly
from chartside_service.certification.record import Record

FEWEST = 5
"""A smaller change is the ward's ordinary work: a result withdrawn, a duplicate merged."""

_FAULTS: dict[str, Callable[[Figures], int]] = {
    "not understood": lambda figures: figures.resources - figures.understood,
    "unclassified": lambda figures: figures.unclassified,
    "with a dangling reference": lambda figures: figures.dangling,
}


class Count(Record):
    """Of one resource type."""

    counted: int = 0
    """By the server."""
    fetched: int = 0
    short: int = 0
    """What each search lacked of its count, added up."""


class Surveyed(Record):
    types: dict[str, Figures]
    kinds: dict[str, int]


class Panel(Record):
    """It holds patients' ids."""

    format: Literal[1] = 1
    charts: dict[str, Surveyed]
    counts: dict[str, Count]


class Drift(Record):
    what: str
    before: str
    now: str


async def survey_panel(
    assembly: Assembly,
    size: int,
    earlier: Panel | None,
    otherwise: Collection[str],
    give_way: Callable[[], Awaitable[None]],
) -> Panel:
    """The `earlier` charts, made up to `size` by a draw, or from `otherwise` if the server lists nobody."""
    source = _Counting(assembly.source, give_way)
    charts: dict[str, Surveyed] = {}
    try:
        drawn = await draw_patients(assembly.source, size, seed=0) if size else []
    except BadInput:
        drawn = list(otherwise)
    for patient in dict.fromkeys([*(earlier.charts if earlier else ()), *drawn]):
        if len(charts) < size:
            with suppress(PatientNotFound):
                survey = await survey_charts(source, [patient], assembly.profile)
                charts[patient] = Surveyed(types=survey.types, kinds=survey.kinds)
    return Panel(
        charts=charts, counts={name: Count(**tally) for name, tally in sorted(source.tallies.items())}
    )


def drifts(before: Panel, now: Panel, size: int, tolerance: float) -> Iterator[Drift]:
    """Charts grow, so only a loss counts, or a rise in the share of a fault."""
    pairs = [
        (before.charts[patient], chart) for patient, chart in now.charts.items() if patient in before.charts
    ]
    if (wanted := min(size, len(before.charts))) - len(pairs) > 1:  # one may have been merged
        yield Drift(what="Charts found", before=f"{wanted:,}", now=f"{len(pairs):,}")
    for name in sorted({name for was, _ in pairs for name in was.types}):
        figures = [(was.types.get(name, Figures()), chart.types.get(name, Figures())) for was, chart in pairs]
        yield from _loss(f"{name} resources", [(a.resources, b.resources) for a, b in figures], tolerance)
        yield from _faults(name, figures, tolerance)
    for kind in sorted({kind for was, chart in pairs for kind in was.kinds.keys() & chart.kinds.keys()}):
        entries = [(was.kinds[kind], chart.kinds[kind]) for was, chart in pairs]
        yield from _loss(f"Entries in {kind}()", entries, tolerance)


def _loss(what: str, counts: Sequence[tuple[int, int]], tolerance: float) -> Iterator[Drift]:
    """Chart by chart, so that one patient's growth hides no other's loss."""
    had, lost = sum(was for was, _ in counts), sum(max(0, was - now) for was, now in counts)
    if lost >= FEWEST and lost > tolerance * had:
        yield Drift(what=what, before=f"{had:,}", now=f"{lost:,} fewer")


def _faults(name: str, figures: Sequence[tuple[Figures, Figures]], tolerance: float) -> Iterator[Drift]:
    had, has = (max(1, sum(pair[side].resources for pair in figures)) for side in (0, 1))
    for fault, count in _FAULTS.items():
        was, now = (sum(count(pair[side]) for pair in figures) for side in (0, 1))
        if now - was >= FEWEST and now / has - was / had > tolerance:
            yield Drift(what=f"{name} resources {fault}", before=f"{was / had:.1%}", now=f"{now / has:.1%}")


@dataclass(frozen=True)
class _Counting:
    """A `ChartSource` that sets each search beside the server's own count."""

    client: FhirClient
    give_way: Callable[[], Awaitable[None]]
    tallies: dict[str, Counter[str]] = field(default_factory=dict)

    async def search(self, resource_type: str, patient_id: str) -> Fetched:
        await self.give_way()
        try:
            counted = await self.client.count(resource_type, patient_id)
            found = await self.client.search(resource_type, patient_id)
            fetched = len(found.resources)
            if counted and fetched < counted:  # a resource may have been deleted between the two
                counted = min(counted, await self.client.count(resource_type, patient_id) or 0)
        except PartFailed as failure:
            # A survey would note this and go on, and a passing fault would look like a lost chart.
            raise PartUnreachable("fhir", str(failure)) from None
        if counted is not None and (counted or fetched):
            tally = self.tallies.setdefault(resource_type, Counter())
            tally.update(counted=counted, fetched=fetched, short=max(0, counted - fetched))
        return found

    async def patient(self, key: str) -> Resource:
        return await self.client.patient(key)

    async def read(self, references: Collection[str]) -> Mapping[str, Resource]:
        await self.give_way()
        return await self.client.read(references)

    async def check(self) -> None:
        await self.client.check()
