"""A patient's record from a FHIR R4 server: all of what was asked for, or the reason why not."""

import asyncio
import copy
from collections import defaultdict
from collections.abc import AsyncGenerator, Collection, Coroutine, Iterable, Iterator, Mapping
from contextlib import aclosing
from typing import Any, Self, TypeVar

import httpx

from chartside_agent.errors import BadInput, PartMisbehaved, PatientForbidden, PatientNotFound
from chartside_agent.fhir.connection import Connection
from chartside_agent.fhir.paging import Page, SearchRefused, each_page, search_pages
from chartside_agent.fhir.references import (
    Address,
    Conditional,
    Identifier,
    is_id,
    is_type,
    parse_reference,
    patient_of,
)
from chartside_agent.fhir.source import Fetched, Resource
from chartside_agent.fhir.tally import Tally

PAGE_SIZE = 1000
"""The most that the common servers allow. One with a lower limit sends more pages."""

BATCH_CHARACTERS = 1800
"""Of ids in one URL, to stay under the 2,048 that some gateways allow."""

_NO_SUCH_PATIENT = "The FHIR server holds no such patient. Give the Patient's id, or system|value."

T = TypeVar("T")


class FhirClient:
    """A `ChartSource` over HTTP. `timeout` is in seconds, for each request."""

    def __init__(
        self,
        base_url: str,
        *,
        auth: httpx.Auth | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
        timeout: float = 60,
    ) -> None:
        self._connection = Connection(base_url, auth, transport, timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._connection.close()

    def as_holder_of(self, token: str) -> "FhirClient":
        """The same server and connections, asked with someone's own token."""
        theirs = copy.copy(self)
        theirs._connection = self._connection.as_holder_of(token)
        return theirs

    @property
    def tally(self) -> Tally:
        return self._connection.tally

    @property
    def failing_fast(self) -> bool:
        return False

    async def check(self) -> None:
        reply = await self._connection.get(self._connection.url("metadata"))
        reply.expect("CapabilityStatement", "a request for its metadata")

    async def patient(self, key: str) -> Resource:
        system, bar, value = key.partition("|")
        if not bar:
            found = await self._read(Address("Patient", _patient_id(key)))
            matches = [found] if found else []
        elif system and value and key.isprintable() and len(key) <= 512:
            matches = await self._identified("Patient", Identifier(system, value))
        else:
            raise BadInput("A patient's identifier is system|value, with both parts, in 512 characters.")
        if not matches:
            raise PatientNotFound(_NO_SUCH_PATIENT)
        if len(matches) > 1:
            raise BadInput("More than one patient has this identifier. Give the Patient's id instead.")
        return matches[0]

    async def patients(self, limit: int) -> list[Resource]:
        """The first patients in the server's own order. Many hospitals' servers refuse to list them."""
        query = {"_count": str(min(limit, PAGE_SIZE))}
        listed = await search_pages(self._connection, "Patient", query, lambda found: len(found) >= limit)
        return list(listed.resources[:limit])

    async def search(self, resource_type: str, patient_id: str) -> Fetched:
        pages = [page async for page in self.pages(resource_type, patient_id)]
        return Fetched(
            tuple(resource for page in pages for resource in page.resources),
            tuple(dict.fromkeys(gap for page in pages for gap in page.gaps)),
        )

    async def pages(
        self, resource_type: str, patient_id: str, narrowed: Mapping[str, str] = {}
    ) -> AsyncGenerator[Page, None]:
        """A search page by page, each resource once. `narrowed` may be dropped, so filter what comes."""
        if not is_type(resource_type):
            raise BadInput("A resource type is one capitalised word, such as Observation or CarePlan.")
        if resource_type == "Patient":
            yield Page((await self.patient(_patient_id(patient_id)),))
            return
        query = {"patient": _patient_id(patient_id), "_count": str(PAGE_SIZE)}
        plainly = {"reference": f"Patient/{patient_id}"}

        def is_theirs(resource: Resource) -> bool:
            if resource.get("subject") == plainly:
                return True
            patient = patient_of(resource)
            return patient is not None and patient.id == patient_id

        # They may be the same person's, under a merged record, so leaving them out is a gap.
        strays = f"The FHIR server sent {resource_type} resources that are not filed under this patient."
        for extra in (narrowed, {}) if narrowed else ({},):
            try:
                async with aclosing(each_page(self._connection, resource_type, {**extra, **query})) as pages:
                    async for page in pages:
                        theirs = tuple(filter(is_theirs, page.resources))
                        gaps = page.gaps if len(theirs) == len(page.resources) else (*page.gaps, strays)
                        yield Page(theirs, gaps, page.total)
                return
            except SearchRefused as refusal:
                if not extra:
                    yield Page((), (str(refusal),))

    async def count(self, resource_type: str, patient_id: str) -> int | None:
        """How many the server says that the patient has. None if it does not count."""
        query = {"patient": _patient_id(patient_id), "_summary": "count"}
        reply = await self._connection.get(self._connection.url(resource_type, query))
        total = reply.body.get("total") if reply.status == 200 else None
        return total if isinstance(total, int) else None

    async def read(self, references: Collection[str]) -> Mapping[str, Resource]:
        targets = {text: target for text in references if (target := self._on_this_server(text))}
        current: defaultdict[str, list[str]] = defaultdict(list)
        for target in dict.fromkeys(targets.values()):
            if isinstance(target, Address) and target.version is None:
                current[target.type].append(target.id)
        batches = await _together(
            self._batch(resource_type, batch)
            for resource_type, ids in current.items()
            for batch in _batches(ids)
        )
        found: dict[Address | Conditional, Resource | None] = {
            Address(resource["resourceType"], resource["id"]): resource
            for batch in batches
            for resource in batch
        }
        # Only a read tells a reference that dangles from one that a search can't see.
        rest = [target for target in dict.fromkeys(targets.values()) if target not in found]
        found.update(zip(rest, await _together(map(self._resolve, rest)), strict=True))
        return {text: resource for text, target in targets.items() if (resource := found[target])}

    def _on_this_server(self, reference: str) -> Address | Conditional | None:
        target = parse_reference(reference)
        if isinstance(target, Address) and target.base:
            ours = self._connection.is_base(target.base)
            return Address(target.type, target.id, target.version) if ours else None
        return target

    async def _batch(self, resource_type: str, ids: list[str]) -> tuple[Resource, ...]:
        """What one search finds of these. Nothing, if the server can't search by `_id`."""
        if len(ids) == 1:
            return ()
        wanted = set(ids)

        def enough(found: Mapping[str, Resource]) -> bool:
            # A server that ignores `_id` would go on to list every resource that it has.
            return len(found) >= len(wanted) or not wanted.issuperset(found)

        query = {"_id": ",".join(ids), "_count": str(len(ids))}
        try:
            return (await search_pages(self._connection, resource_type, query, enough)).resources
        except PartMisbehaved:
            return ()

    async def _resolve(self, target: Address | Conditional) -> Resource | None:
        if isinstance(target, Conditional):
            matches = await self._identified(target.type, target.identifier)
            return matches[0] if len(matches) == 1 else None
        return await self._read(target)

    async def _read(self, address: Address) -> Resource | None:
        history = f"/_history/{address.version}" if address.version else ""
        reply = await self._connection.get(self._connection.url(f"{address.type}/{address.id}{history}"))
        if address.version and reply.status in (400, 404, 405, 501):  # many servers keep no history
            return await self._read(Address(address.type, address.id))
        if reply.status == 403 and address.type == "Patient" and self._connection.holder is not None:
            raise PatientForbidden("The FHIR server does not let you read this patient's record.")
        if reply.status in (404, 410):
            if address.type == "Patient" and not reply.body:  # a wrong base URL is a 404 too
                await self.check()
            return None
        resource = reply.expect(address.type, f"a read of one {address.type}")
        if resource.get("id") != address.id:
            raise PartMisbehaved("fhir", f"The FHIR server sent another {address.type} than was asked for.")
        return resource

    async def _identified(self, resource_type: str, identifier: Identifier) -> list[Resource]:
        """The resources with this identifier, checked, as a server may match loosely or not at all."""
        query = {"identifier": identifier.token, "_count": "20"}
        fetched = await search_pages(self._connection, resource_type, query, lambda found: len(found) > 20)
        matches = [resource for resource in fetched.resources if identifier.names(resource)]
        if len(matches) < 2 and len(fetched.resources) > 20:
            raise PartMisbehaved("fhir", f"The FHIR server does not filter {resource_type} by identifier.")
        if not matches and fetched.gaps:
            raise PartMisbehaved("fhir", fetched.gaps[0])
        return matches


def _patient_id(text: str) -> str:
    if not is_id(text):
        raise BadInput(
            "A patient's id is short, and holds only letters, digits, '-', '.' and '_'. "
            "Give the id alone, without 'Patient/', or an identifier as system|value."
        )
    return text


def _batches(ids: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    for resource_id in ids:
        if length + len(resource_id) > BATCH_CHARACTERS or len(batch) == 100:
            yield batch
            batch, length = [], 0
        batch.append(resource_id)
        length += len(resource_id) + 1
    yield batch


async def _together(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Results in order. The first failure cancels the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(coroutine) for coroutine in work]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
