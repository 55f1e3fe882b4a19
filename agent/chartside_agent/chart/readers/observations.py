"""Observations: laboratory results, vital signs, fluids, scores and the rest."""

import re
from collections.abc import AsyncIterable, Iterator, Mapping, Sequence
from dataclasses import replace

import orjson

from chartside_agent.chart.elements import codes, every, first, name, target, text, why_void
from chartside_agent.chart.entries import Citation, Entry
from chartside_agent.chart.readers.values import measured, measurement, why_absent
from chartside_agent.chart.readers.view import Reader, View
from chartside_agent.chart.units import unit_key
from chartside_agent.fhir.source import Resource

EFFECTIVE = (
    "effectiveDateTime",
    "effectivePeriod.start",
    "effectiveInstant",
    "effectiveTiming.event",
    "effectivePeriod.end",
    "issued",
)
SPECIMEN_LINK = "specimen.reference"

# https://hl7.org/fhir/R4/valueset-observation-category.html, with US Core's additions
_CATEGORIES = {
    "laboratory": "labs", "LAB": "labs", "vital-signs": "vitals", "vital-sign": "vitals",
    "social-history": "social", "sdoh": "social", "survey": "scores",
}  # fmt: skip
_MICROBIOLOGY = re.compile(
    r"\bcultures?\b|\bgram stain\b|\bsusceptibility\b|^(bacteria|fungus) identified", re.I
)
_FLUIDS = {"outputs": re.compile(r"\b(output|drainage)\b", re.I), "intake": re.compile(r"\bintake\b", re.I)}
_PLACED_BY = ("resourceType", "code", "category")
_SUBTOTAL = re.compile(r"\b(total|net|balance|cumulative)\b", re.I)


def kind_of(observation: Resource, view: View) -> str:
    """By the site's rules; else by name, for the kinds that FHIR has no category for; else by category."""
    if placed := view.profile.kind_of(observation):
        return placed
    label = view.label(observation, "code")
    if any(map(_MICROBIOLOGY.search, (label.text, *label.aliases))):
        return "cultures"
    concept = view.profile.names.classify(label, "results")
    categories = codes(observation, "category")
    named = concept.kind if concept else _fluid_kind(observation, label.text)
    if named in ("outputs", "intake", "scores", "social"):
        return named
    return next((kind for code, kind in _CATEGORIES.items() if code in categories), named or "observations")


def _fluid_kind(observation: Resource, title: str) -> str | None:
    """A volume that the lexicon lacks would drop out of the fluid balance unseen.

    One under a site's own category is left to its profile, and a subtotal would count twice.
    """
    unit = unit_key(text(observation, "valueQuantity.unit", "valueQuantity.code") or "")
    is_bedside = set(codes(observation, "category")) <= {"exam", "vital-signs"}
    if unit not in ("ml", "cc", "l") or not is_bedside or _SUBTOTAL.search(title):
        return None
    return next((kind for kind, words in _FLUIDS.items() if words.search(title)), None)


async def by_kind(sheets: AsyncIterable[Sequence[Resource]], view: View) -> dict[str, set[str]]:
    """Whatever hangs below a culture is microbiology too, though its category says laboratory."""
    kinds: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    void = set()
    placing = _Placing(view)
    async for sheet in sheets:
        for observation in sheet:
            kinds[own := str(observation.get("id"))] = placing.kind_of(observation)
            if "hasMember" in observation:
                targets = filter(None, map(target, every(observation, "hasMember")))
                members[own] = [member.removeprefix("Observation/") for member in targets]
                if why_void(observation) or view.profile.leaves_out(observation):
                    void.add(own)
    cultures = [own for own in members if kinds[own] == "cultures"]
    kinds |= dict.fromkeys(_below(cultures, members) & kinds.keys(), "cultures")
    withdrawn = [own for own in cultures if own in void]
    for own in _below(withdrawn, members):  # else its organisms would pass for cultures
        kinds.pop(own, None)
    dealt: dict[str, set[str]] = {}
    for own, kind in kinds.items():
        dealt.setdefault(kind, set()).add(own)
    return dealt


class _Placing:
    """Observations that agree in all that `kind_of` looks at are placed once."""

    def __init__(self, view: View) -> None:
        self._scope = view
        self._kinds: dict[bytes, str] = {}
        paths = {"valueQuantity.unit", "valueQuantity.code", *view.profile.placing_paths}
        self._paths = [(root, path) for path in paths if (root := path.split(".")[0]) not in _PLACED_BY]

    def kind_of(self, observation: Resource) -> str:
        looked_at = [observation.get(key) for key in _PLACED_BY]
        looked_at += [every(observation, path) if root in observation else None for root, path in self._paths]
        try:
            key = orjson.dumps(looked_at)
        except orjson.JSONEncodeError:
            return kind_of(observation, self._scope)
        if key not in self._kinds:
            self._kinds[key] = kind_of(observation, self._scope)
        return self._kinds[key]


def _below(tests: Sequence[str], members: Mapping[str, Sequence[str]]) -> set[str]:
    """The members of these observations, and theirs in turn."""
    found, waiting = set(), list(tests)
    while waiting:
        for member in members.get(waiting.pop(), ()):
            if member not in found:
                found.add(member)
                waiting.append(member)
    return found


def specimen(holder: Resource, node: Resource, view: View) -> tuple[str | None, tuple[Citation, ...]]:
    reference = first(node, "specimen")
    found = view.follow(holder, reference)
    if found and (kind := view.once(_type_name, {"type": found.resource.get("type")})):
        return kind, (found.cite(kind),)
    return text(reference, "display"), ()


def _type_name(sample: object) -> str | None:
    return name(sample, "type")


def _read(observation: Resource, view: View) -> Iterator[Entry]:
    sample, through = specimen(observation, observation, view)
    fields = view.once(measured, measurement(observation))
    note = text(observation, "note.text")
    entry = view.entry(
        observation,
        view.label(observation, "code"),
        time=view.moment(observation, *EFFECTIVE),
        through=through,
        details={
            "specimen": sample,
            "site": name(observation, "bodySite"),
            "note": note if note != fields["value"] else None,
            "absent": why_absent(observation) if fields["value"] is None else None,
        },
        **fields,
    )
    components = every(observation, "component")
    if entry.value is not None or not components:
        yield entry
    for component in components:
        fields = {"unit": None, "comparator": None, "range": None, "abnormal": None} | measured(component)
        absent = why_absent(component) if fields["value"] is None else None
        yield replace(
            entry,
            label=view.label(component, "code"),
            panel=entry.label,
            details={**entry.details, "absent": absent} if absent else entry.details,
            **fields,
        )


ANY_OBSERVATION = Reader("Observation", _read, links=(SPECIMEN_LINK,))
OBSERVATIONS = replace(ANY_OBSERVATION, sort=by_kind)
