"""What every reader is built from: `ResourceReader`, and the `ReadContext` that it is given.

A reader is a function from a resource and a context to entries, wrapped in a `ResourceReader`. It should make
each entry with `context.build_entry`, which applies the resource's status and other modifiers.
"""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import orjson

from chartside_agent.chart.elements import (
    get_all,
    get_first,
    get_name,
    get_text,
    read_label,
    reference_of,
    reference_target,
    void_reason,
)
from chartside_agent.chart.entries import UNNAMED, Citation, Entry
from chartside_agent.chart.modifiers import ModifierEffect, effect_of, status_of
from chartside_agent.chart.names import Domain, Label
from chartside_agent.chart.notes.formats import Extracted
from chartside_agent.chart.profiles import Profile
from chartside_agent.chart.times import Moment, parse_moment
from chartside_agent.fhir.resources import Resource
from chartside_agent.fhir.source import Gap, GapCause

UNFINISHED = ("registered", "preliminary", "partial")
"""The statuses of a result that is not final."""
_SUPPORTING_TYPES = ("Binary", "Device", "Location", "Medication", "Specimen")
"""The types that only supply an entry's name or text, so that their modifiers apply to that entry."""
_CODE_DOMAINS: Mapping[str, Domain] = {"conditions": "problems", "procedures": "procedures"}
"""Tells diagnoses from procedures, since an ICD-9 code without its point may be either."""
_REASON_PATHS = ("reasonReference", "addresses")
_MAX_MEMOIZED = 20_000
_T = TypeVar("_T")
CONTAINED = "contained as"
"""The key in `Entry.details` for a contained resource's id within its holder."""


@dataclass(frozen=True, slots=True)
class LinkedResource:
    """The resource that a reference led to."""

    resource: Resource
    contained_in: Resource | None = None

    @property
    def holder(self) -> Resource:
        """The resource to cite, and to look up `#id` in: a contained resource has no address of its own."""
        return self.contained_in or self.resource

    def cite(self, name: str) -> Citation:
        return Citation(reference_of(self.holder), name)


@dataclass(frozen=True)
class ReadContext:
    """What a reader can use besides its resource: the kind, the site's profile and linked resources."""

    kind: str
    profile: Profile
    linked: Mapping[str, Resource]
    """The resources at the reader's `links`, by reference. They are fetched beforehand."""
    withheld: Mapping[str, str] = field(default_factory=dict)
    """Why the caller may not follow each of these references."""
    gaps: dict[Gap, None] = field(default_factory=dict)
    """The gaps met so far, in order. A reference that no entry needed is not a gap."""
    patient: Resource = field(default_factory=dict)
    linked_effects: list[ModifierEffect] = field(default_factory=list)
    """The effects of the modifiers on supporting resources, followed for the current resource."""
    attachments: Mapping[int, Extracted] = field(default_factory=dict)
    """What the reader's `extract` found, by the `id()` of each Attachment or Binary."""
    _effects: dict[str, ModifierEffect] = field(default_factory=dict)
    _moments: dict[str, Moment | None] = field(default_factory=dict)
    _memoized: dict[tuple[object, bytes], Any] = field(default_factory=dict)

    def memoize(self, read: Callable[[object], _T], node: object) -> _T:
        """Return `read(node)`, shared among equal nodes: a chart repeats its concepts thousands of times."""
        try:
            key = (read, orjson.dumps(node))
        except orjson.JSONEncodeError:  # orjson parses deeper nesting than it can write
            return read(node)
        if key not in self._memoized:
            if len(self._memoized) >= _MAX_MEMOIZED:
                self._memoized.clear()
            self._memoized[key] = read(node)
        return cast(_T, self._memoized[key])

    def follow(self, holder: Resource, reference: object) -> LinkedResource | None:
        """Return the resource that a Reference in `holder` leads to, or None. A withheld one adds a gap."""
        literal = get_first(reference, "reference")
        if not isinstance(literal, str):
            return None
        if literal.startswith("#"):
            inside = (
                found for found in get_all(holder, "contained") if get_first(found, "id") == literal[1:]
            )
            return next((LinkedResource(found, holder) for found in inside), None)
        if literal in self.withheld:
            self.gaps[Gap(GapCause.ACCESS, self.withheld[literal])] = None
        if (found := self.linked.get(literal)) is None:
            return None
        if found.get("resourceType") in _SUPPORTING_TYPES:
            if literal not in self._effects:
                self._effects[literal] = effect_of(found, self.profile)
            self.linked_effects.append(self._effects[literal])
        return LinkedResource(found)

    def report_missing(self, text: str) -> None:
        """Add a gap for something that an entry needs, and that the server did not give."""
        self.gaps[Gap(GapCause.INCOMPLETE, text)] = None

    def is_unresolved(self, reference: object) -> bool:
        """Whether the server did not give a referenced resource that the caller may see."""
        literal = get_text(reference, "reference") or "#"
        return not (literal.startswith("#") or literal in self.linked or literal in self.withheld)

    def moment(self, node: object, *paths: str) -> Moment | None:
        """Return the first readable time at any of the paths."""
        for path in paths:
            for found in get_all(node, path):
                if isinstance(found, str):
                    if found not in self._moments:
                        self._moments[found] = parse_moment(found, self.profile.zone)
                    if moment := self._moments[found]:
                        return moment
        return None

    def label(self, node: object, *paths: str) -> Label:
        """Return the first CodeableConcept at any of the paths as a label, or else `UNNAMED`."""
        for path in paths:
            for concept in get_all(node, path):
                if found := self.memoize(read_label, concept):
                    return self.profile.names.describe(found, _CODE_DOMAINS.get(self.kind))
        return UNNAMED

    def reason(self, resource: Resource, *stated_in: str) -> tuple[str | None, tuple[Citation, ...]]:
        """Return why something was done, and the conditions that say so."""
        if stated := get_name(resource, *stated_in, "reasonCode"):
            return stated, ()
        names, cited = self._follow_reasons(resource)
        return "; ".join(dict.fromkeys(names)) or None, tuple(cited)

    def indications(self, resource: Resource) -> tuple[str, ...]:
        """Return each problem that something was done for."""
        stated = [label.text for each in get_all(resource, "reasonCode") if (label := read_label(each))]
        return (*stated, *self._follow_reasons(resource)[0])

    def _follow_reasons(self, resource: Resource) -> tuple[list[str], list[Citation]]:
        names, cited = [], []
        for reference in (found for path in _REASON_PATHS for found in get_all(resource, path)):
            if shown := get_text(reference, "display"):
                names.append(shown)
                continue
            found = self.follow(resource, reference)
            if found and not void_reason(found.resource) and (problem := get_name(found.resource, "code")):
                names.append(problem)
                cited.append(found.cite(problem))
        return names, cited

    def build_entry(
        self, resource: Resource, label: Label, effect: ModifierEffect | None = None, **fields: Any
    ) -> Entry:
        """Build an entry of this kind, with the resource's modifiers applied. Empty details are dropped."""
        effect = effect or effect_of(resource, self.profile)
        fields["details"] = {key: value for key, value in fields.get("details", {}).items() if value}
        fields["left_out"] = effect.left_out or fields.get("left_out")
        fields["undecided"] = effect.undecided or fields.get("undecided")
        fields["caveat"] = fields.get("caveat") or effect.caveat
        common: dict[str, Any] = {
            "status": status_of(resource, self.profile),
            "active": effect.active,
            "encounter": reference_target(resource.get("encounter") or resource.get("context")),
        }
        return Entry(self.kind, label, reference_of(resource), **(common | fields))


Partitioner = Callable[[AsyncIterable[Sequence[Resource]], ReadContext], Awaitable[Mapping[str, Set[str]]]]
"""Groups the ids of resources by the kinds that they belong to."""


@dataclass(frozen=True)
class ResourceReader:
    """Reads one type of resource into entries."""

    resource_type: str
    read: Callable[[Resource, ReadContext], Iterable[Entry]]
    accepts: Callable[[Resource, ReadContext], bool] = lambda resource, context: True
    """Whether a resource belongs to the context's kind. It is called before any reference is fetched."""
    links: tuple[str, ...] = ()
    """Paths of the references that `read` follows."""
    partition: Partitioner | None = None
    """Used in place of `accepts` for a type so numerous that all its kinds should share one pass."""
    partition_key: str | None = None
    """The group of `partition` to read, if not the context's kind."""
    supplementary: bool = False
    """The kind is seldom filed under this type, so a caller who may not read it still gets an answer."""
    optional_links: Callable[[Resource], Iterable[str]] | None = None
    """Gives references that are fetched too if they can be. One that can't leaves no gap."""
    extract: Callable[[Sequence[Resource], ReadContext], Awaitable[Mapping[int, Extracted]]] | None = None
    """Reads a batch's attachments ahead of `read`, which can't wait for a parser."""


def reason_links(resource: Resource) -> Iterator[str]:
    """Yield the references that `ReadContext.reason` would follow, as a reader's `optional_links`."""
    for reference in (found for path in _REASON_PATHS for found in get_all(resource, path)):
        if not get_text(reference, "display") and (literal := get_text(reference, "reference")):
            yield literal


_AcceptsContained = Callable[[Resource, Resource, ReadContext], bool]
"""Whether a contained resource, given with its holder, belongs to the context's kind."""


def contained_reader(
    holder_type: str, reader: ResourceReader, accepts: _AcceptsContained, inherited: tuple[str, ...] = ()
) -> ResourceReader:
    """Make a reader of the resources that exist only inside a `holder_type`.

    Their entries cite the holder.

    For each prefix in `inherited`, a resource that has no such element takes its holder's. See
    https://hl7.org/fhir/R4/references.html#contained
    """

    def inside(holder: Resource, context: ReadContext) -> Iterator[Resource]:
        for own in get_all(holder, "contained"):
            if isinstance(own, dict) and own.get("resourceType") == reader.resource_type:
                lacks = tuple(start for start in inherited if not any(key.startswith(start) for key in own))
                whole = {**{key: holder[key] for key in holder if key.startswith(lacks)}, **own}
                is_theirs = reference_target(own.get("subject")) in (
                    None,
                    reference_target(holder.get("subject")),
                )
                if is_theirs and not context.profile.leaves_out(whole) and accepts(whole, holder, context):
                    yield whole | {"contained": [r for r in get_all(holder, "contained") if r is not own]}

    def read(holder: Resource, context: ReadContext) -> Iterator[Entry]:
        effect, address = effect_of(holder, context.profile), reference_of(holder)
        for resource in inside(holder, context):
            for entry in reader.read(resource, context):
                cited = (
                    replace(c, reference=address) if c.reference == entry.reference else c
                    for c in entry.citations
                )
                yield replace(
                    entry,
                    reference=address,
                    citations=tuple(cited),
                    details={**entry.details, CONTAINED: f"#{resource.get('id')}"},
                    left_out=entry.left_out or effect.left_out,
                    undecided=entry.undecided or effect.undecided,
                )

    def holds_any(holder: Resource, context: ReadContext) -> bool:
        return "contained" in holder and any(inside(holder, context))

    return ResourceReader(holder_type, read, holds_any, reader.links, supplementary=True)
