"""What a reader can see besides its resource."""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import orjson

from chartside_agent.answers import Notice
from chartside_agent.chart.elements import every, first, label, reference_of, target, text, why_void
from chartside_agent.chart.entries import UNNAMED, Citation, Entry
from chartside_agent.chart.names import Label
from chartside_agent.chart.profiles import Profile
from chartside_agent.chart.times import Moment, read_moment
from chartside_agent.fhir.source import Resource

IN_FORCE = {"active": True, "in-progress": True, "completed": False, "stopped": False, "inactive": False}
UNFINISHED = ("registered", "preliminary", "partial")
PRELIMINARY = Notice(code="preliminary", text="A result is preliminary, and may change.")
_MOST_SEEN = 20_000
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Linked:
    """Where a reference led."""

    resource: Resource
    contained_in: Resource | None = None

    @property
    def holder(self) -> Resource:
        """What can be cited, and in which `#id` is looked up: a contained resource has no address."""
        return self.contained_in or self.resource

    def cite(self, name: str) -> Citation:
        return Citation(reference_of(self.holder), name)


@dataclass(frozen=True)
class View:
    kind: str
    profile: Profile
    linked: Mapping[str, Resource]
    closed: Mapping[str, str] = field(default_factory=dict)
    """Why the caller may not follow a reference."""
    gaps: dict[str, None] = field(default_factory=dict)
    """The reasons that were met with. A reference that no entry needed is no gap."""
    _moments: dict[str, Moment | None] = field(default_factory=dict)
    _seen: dict[tuple[object, bytes], Any] = field(default_factory=dict)

    def once(self, read: Callable[[object], _T], node: object) -> _T:
        """The result is shared: a chart repeats its concepts and values thousands of times."""
        try:
            key = (read, orjson.dumps(node))
        except orjson.JSONEncodeError:  # it reads deeper nesting than it writes
            return read(node)
        if key not in self._seen:
            if len(self._seen) >= _MOST_SEEN:
                self._seen.clear()
            self._seen[key] = read(node)
        return cast(_T, self._seen[key])

    def follow(self, holder: Resource, reference: object) -> Linked | None:
        literal = first(reference, "reference")
        if not isinstance(literal, str):
            return None
        if literal.startswith("#"):
            inside = (found for found in every(holder, "contained") if first(found, "id") == literal[1:])
            return next((Linked(found, holder) for found in inside), None)
        if literal in self.closed:
            self.gaps[self.closed[literal]] = None
        return Linked(self.linked[literal]) if literal in self.linked else None

    def lacks(self, reference: object) -> bool:
        """It names a resource outside its holder, which the caller may see and the server did not give."""
        literal = text(reference, "reference") or "#"
        return not (literal.startswith("#") or literal in self.linked or literal in self.closed)

    def moment(self, node: object, *paths: str) -> Moment | None:
        """The first readable time at any of the paths."""
        for path in paths:
            for found in every(node, path):
                if isinstance(found, str):
                    if found not in self._moments:
                        self._moments[found] = read_moment(found, self.profile.zone)
                    if moment := self._moments[found]:
                        return moment
        return None

    def label(self, node: object, *paths: str) -> Label:
        for path in paths:
            for concept in every(node, path):
                if found := self.once(label, concept):
                    return found
        return UNNAMED

    def entry(self, resource: Resource, label: Label, **fields: Any) -> Entry:
        """An entry with all that every resource type spells alike. Details that are None are dropped."""
        status = text(resource, "status")
        common: dict[str, Any] = {
            "status": status,
            "encounter": target(resource.get("encounter") or resource.get("context")),
            "caution": PRELIMINARY if status in ("preliminary", "partial") else None,
        }
        fields["details"] = {key: value for key, value in fields.get("details", {}).items() if value}
        fields["left_out"] = why_void(resource) or fields.get("left_out")
        return Entry(self.kind, label, reference_of(resource), **(common | fields))


Sorter = Callable[[AsyncIterable[Sequence[Resource]], View], Awaitable[Mapping[str, Set[str]]]]
"""Deals the ids of resources out to their kinds."""


@dataclass(frozen=True)
class Reader:
    resource_type: str
    read: Callable[[Resource, View], Iterable[Entry]]
    wants: Callable[[Resource, View], bool] = lambda resource, view: True
    """Whether a resource belongs to the view's kind. It is asked before any reference is followed."""
    links: tuple[str, ...] = ()
    """Paths of the references that `read` follows."""
    sort: Sorter | None = None
    """In place of `wants`, for a type so numerous that all of its kinds should share one pass."""
