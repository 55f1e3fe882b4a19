"""Follows a search from page to page. https://hl7.org/fhir/R4/http.html#paging"""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass

import httpx

from chartside_agent.errors import PartMisbehaved
from chartside_agent.fhir.connection import Connection, Reply
from chartside_agent.fhir.references import is_id, objects
from chartside_agent.fhir.source import Fetched, Resource

MOST_IDLE_PAGES = 200
"""Pages in a row that bring nothing new. An empty page is lawful; an endless run of them is not."""

# https://hl7.org/fhir/R4/valueset-issue-type.html
_PARTIAL_CODES = ("incomplete", "too-costly", "suppressed", "forbidden", "security", "timeout", "throttled")
_PARTIAL_WORDS = re.compile(
    r"incomplete|not (be )?complete|not contain the entire|truncated|partial result|withheld", re.IGNORECASE
)
_EPIC_PARTIAL, _EPIC_NO_RESULTS = "4119", "4101"


class SearchRefused(PartMisbehaved):
    """The server does not allow or does not support a search, as opposed to failing at it."""


@dataclass(frozen=True)
class Page(Fetched):
    total: int | None = None
    """How many the server has said so far that the whole search holds. It may be an estimate."""


async def each_page(
    connection: Connection, resource_type: str, query: Mapping[str, str]
) -> AsyncGenerator[Page, None]:
    """What each page adds. The next is on its way while this one is used."""
    seen: set[str] = set()
    url: httpx.URL | None = connection.url(resource_type, query)
    visited: set[httpx.URL] = set()
    total, idle = None, 0
    coming = asyncio.create_task(connection.get(connection.url(resource_type, query)))
    try:
        while url is not None:
            reply = await coming
            if not visited:
                _raise_if_refused(reply, resource_type)
            visited.add(url)
            bundle = reply.expect("Bundle", f"page {len(visited)} of a search for {resource_type}")
            if len(visited) == 1 and isinstance(bundle.get("total"), int):
                total = bundle["total"]
            found: dict[str, Resource] = {}
            gaps = _collect(bundle, resource_type, found)
            new = tuple(resource for key, resource in found.items() if key not in seen)
            seen.update(found)
            idle = 0 if new else idle + 1
            url = _next_page(connection, bundle, url, resource_type)
            if url in visited or (url is not None and idle >= MOST_IDLE_PAGES):
                gaps.append(f"The FHIR server's pages of {resource_type} never came to an end.")
                url = None
            elif url is not None:
                coming = asyncio.create_task(connection.get(url))
            elif len(seen) < (total or 0):
                gaps.append(f"The FHIR server sent fewer {resource_type} resources than it counted.")
            yield Page(new, tuple(gaps), total)
    finally:
        coming.cancel()
        await asyncio.gather(coming, return_exceptions=True)


async def search_pages(
    connection: Connection,
    resource_type: str,
    query: Mapping[str, str],
    enough: Callable[[Mapping[str, Resource]], bool] = lambda found: False,
) -> Fetched:
    """Each resource of the type once, from every page, or from those read until there are `enough`."""
    found: dict[str, Resource] = {}
    gaps: list[str] = []
    async with aclosing(each_page(connection, resource_type, query)) as pages:
        async for page in pages:
            found.update((resource["id"], resource) for resource in page.resources)
            gaps += page.gaps
            if enough(found):
                break
    return Fetched(tuple(found.values()), tuple(dict.fromkeys(gaps)))


def _raise_if_refused(reply: Reply, resource_type: str) -> None:
    codes = [issue.get("code") for issue in objects(reply.body.get("issue"))]
    if reply.status == 403:
        raise SearchRefused("fhir", f"The FHIR server does not allow Chartside to search {resource_type}.")
    if reply.status in (404, 405, 501) or (reply.status in (400, 422) and "not-supported" in codes):
        raise SearchRefused("fhir", f"The FHIR server does not support this search for {resource_type}.")


def _collect(bundle: Resource, resource_type: str, found: dict[str, Resource]) -> list[str]:
    """Add a page's matches to those found, and return its gaps."""
    gaps = []
    entries = bundle.get("entry") or []
    for entry in entries if isinstance(entries, list) else [entries]:
        resource = entry.get("resource") if isinstance(entry, dict) else None
        kind = resource.get("resourceType") if isinstance(resource, dict) else None
        if resource is None or kind is None or (kind == resource_type and not is_id(resource.get("id"))):
            gaps.append(f"The FHIR server sent an unreadable entry among the {resource_type} resources.")
        elif kind == "OperationOutcome":
            if any(map(_warns_of_gap, objects(resource.get("issue")))):
                gaps.append(f"The FHIR server says that its {resource_type} results may be incomplete.")
        elif kind == resource_type:
            found[resource["id"]] = resource
    return gaps


def _warns_of_gap(issue: Resource) -> bool:
    details = next(iter(objects(issue.get("details"))), {})
    codings = objects(details.get("coding"))
    vendor_codes = [coding.get("code") for coding in codings]
    words = str([issue.get("diagnostics"), details.get("text"), *(c.get("display") for c in codings)])
    if issue.get("code") in _PARTIAL_CODES or _EPIC_PARTIAL in vendor_codes or _PARTIAL_WORDS.search(words):
        return True
    merely_empty = issue.get("code") == "not-found" or _EPIC_NO_RESULTS in vendor_codes
    return issue.get("severity") in ("error", "fatal") and not merely_empty


def _next_page(
    connection: Connection, bundle: Resource, page: httpx.URL, resource_type: str
) -> httpx.URL | None:
    for link in objects(bundle.get("link")):
        if link.get("relation") == "next":
            if isinstance(link.get("url"), str):
                with suppress(ValueError, httpx.InvalidURL):
                    return connection.rebased(link["url"], page, resource_type)
            raise PartMisbehaved("fhir", f"The FHIR server's link to more {resource_type} can't be followed.")
    return None
