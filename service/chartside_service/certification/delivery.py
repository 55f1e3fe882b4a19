"""Whether the benchmark's server sent everything.

Accuracy can't tell: with a tenth of a chart gone, "the last potassium" is still right nine times in ten. Nor
can the server's counts, which may be as short as its pages. But the golds name the resources that they come
from, so each search that a question makes is checked for all that any gold names in that chart.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from chartside_agent.chart.elements import reference_of
from chartside_agent.evals.cases import Case
from chartside_agent.fhir.source import ChartSource, Fetched, Resource
from chartside_agent.survey.census import COVERED
from chartside_service.certification.record import Record
from chartside_service.certification.run import Check

Known = Mapping[tuple[str, str], Collection[str]]
"""The references that must be found, by patient and resource type."""


class Delivery(Record):
    """Over one question's searches."""

    expected: int = 0
    missing: int = 0
    gaps: int = 0
    """Searches that the FHIR client itself saw to be incomplete."""


def known_resources(cases: Iterable[Case]) -> Known:
    known = defaultdict(set)
    for case in cases:
        for reference in case.gold.references:
            known[case.patient, reference.partition("/")[0]].add(reference)
    return known


@dataclass(frozen=True)
class Audited:
    """A `ChartSource` for one question."""

    source: ChartSource
    known: Known
    searches: list[Delivery] = field(default_factory=list)

    async def search(self, resource_type: str, patient_id: str) -> Fetched:
        found = await self.source.search(resource_type, patient_id)
        if resource_type not in COVERED:  # a program may ask for any type, even one that is no patient's
            return found
        expected = set(self.known.get((patient_id, resource_type), ()))
        missing = expected.difference(map(reference_of, found.resources))
        self.searches.append(Delivery(expected=len(expected), missing=len(missing), gaps=bool(found.gaps)))
        return found

    async def patient(self, key: str) -> Resource:
        return await self.source.patient(key)

    async def read(self, references: Collection[str]) -> Mapping[str, Resource]:
        return await self.source.read(references)

    async def check(self) -> None:
        await self.source.check()


def added_up(deliveries: Collection[Delivery]) -> Delivery:
    return Delivery(**{name: sum(getattr(d, name) for d in deliveries) for name in Delivery.model_fields})


def benchmark_server(sent: Delivery) -> Check:
    if not sent.expected and not sent.gaps:
        finding = "No question searched for a resource that a gold names."
        return Check(name="benchmark_server", outcome="not_checked", finding=finding)
    finding = f"Of {sent.expected:,} search results that the golds name, {sent.missing:,} did not come."
    if sent.gaps:
        finding += f" {sent.gaps:,} searches were seen to be incomplete."
    short = sent.missing or sent.gaps
    return Check(name="benchmark_server", outcome="failed" if short else "passed", finding=finding)
