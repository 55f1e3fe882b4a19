"""Observations: laboratory results, vital signs, fluids, scores and the rest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from chartside_agent.chart.elements import codes, every, first, name, reference_of, target, text
from chartside_agent.chart.entries import Citation, Entry
from chartside_agent.chart.readers.scope import Reader, Scope
from chartside_agent.chart.readers.values import measured, why_absent
from chartside_agent.chart.records import why_void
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
_SUBTOTAL = re.compile(r"\b(total|net|balance|cumulative)\b", re.I)


def kind_of(observation: Resource, scope: Scope) -> str:
    """By the site's rules; else by name, for the kinds that FHIR has no category for; else by category."""
    if placed := scope.profile.kind_of(observation):
        return placed
    label = scope.label(observation, "code")
    if any(map(_MICROBIOLOGY.search, (label.text, *label.aliases))):
        return "cultures"
    concept = scope.profile.names.classify(label, "results")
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


def by_kind(observations: Sequence[Resource], scope: Scope) -> dict[str, list[Resource]]:
    """Whatever hangs below a culture is microbiology too, though its category says laboratory."""
    by_reference = {reference_of(observation): observation for observation in observations}
    kinds = {reference: kind_of(observation, scope) for reference, observation in by_reference.items()}
    cultures = [reference for reference, kind in kinds.items() if kind == "cultures"]
    kinds |= dict.fromkeys(_below(cultures, by_reference), "cultures")
    withdrawn = [
        c for c in cultures if why_void(by_reference[c]) or scope.profile.leaves_out(by_reference[c])
    ]
    for reference in _below(withdrawn, by_reference):  # else its organisms would pass for cultures
        del kinds[reference]
    dealt: dict[str, list[Resource]] = {}
    for reference, kind in kinds.items():
        dealt.setdefault(kind, []).append(by_reference[reference])
    return dealt


def _below(tests: Sequence[str], by_reference: Mapping[str, Resource]) -> set[str]:
    """The members of these observations, and theirs in turn."""
    found, waiting = set(), list(tests)
    while waiting:
        for member in map(target, every(by_reference[waiting.pop()], "hasMember")):
            if member and member in by_reference and member not in found:
                found.add(member)
                waiting.append(member)
    return found


def specimen(holder: Resource, node: Resource, scope: Scope) -> tuple[str | None, tuple[Citation, ...]]:
    reference = first(node, "specimen")
    if (found := scope.follow(holder, reference)) and (kind := name(found.resource, "type")):
        return kind, (found.cite(kind),)
    return text(reference, "display"), ()


def _read(observation: Resource, scope: Scope) -> Iterator[Entry]:
    sample, through = specimen(observation, observation, scope)
    fields = measured(observation)
    note = text(observation, "note.text")
    entry = scope.entry(
        observation,
        scope.label(observation, "code"),
        time=scope.moment(observation, *EFFECTIVE),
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
            label=scope.label(component, "code"),
            panel=entry.label,
            details={**entry.details, "absent": absent} if absent else entry.details,
            **fields,
        )


ANY_OBSERVATION = Reader("Observation", _read, links=(SPECIMEN_LINK,))
OBSERVATIONS = replace(ANY_OBSERVATION, sort=by_kind)
