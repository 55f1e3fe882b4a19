"""Encounters: admissions, ICU stays, emergency visits, and the wards within them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from chartside_agent.chart.elements import codes, every, first, name, reference_of, target, text
from chartside_agent.chart.entries import UNNAMED, Citation, Entry
from chartside_agent.chart.names import Label
from chartside_agent.chart.readers.view import Reader, View
from chartside_agent.fhir.source import Resource

# https://terminology.hl7.org/ValueSet-v3-ActEncounterCode.html
_INPATIENT = ("IMP", "ACUTE", "NONAC", "OBSENC", "SS")
_TITLES = {"admissions": "Hospital admission", "icu_stays": "ICU stay", "ed_visits": "Emergency visit"}
_OPEN = ("arrived", "triaged", "in-progress", "onleave")
_VISIT_INFERRED = Label("Admission from the emergency department")
_BOARDING = timedelta(days=2)
_LINKS = ("location.location.reference", "partOf.reference")


def kind_of(encounter: Resource, view: View) -> str:
    if placed := view.profile.kind_of(encounter):
        return placed
    code = text(encounter, "class.code")
    if code in _INPATIENT and "partOf" not in encounter:
        return "admissions"
    return "ed_visits" if code == "EMER" else "visits"


def _read(encounter: Resource, view: View) -> Iterator[Entry]:
    described = view.label(encounter, "type")
    title = _TITLES.get(kind_of(encounter, view))
    label = (
        replace(described, text=title, aliases=(described.text, *described.aliases)) if title else described
    )
    end, status = view.moment(encounter, "period.end"), text(encounter, "status")
    parent = target(encounter.get("partOf"))
    yield view.entry(
        encounter,
        Label("Visit") if label is UNNAMED else label,
        time=view.moment(encounter, "period.start"),
        end=end,
        active=status in _OPEN or (end is None and status != "finished"),
        encounter=parent or reference_of(encounter),
        covers=(parent,) if parent and view.kind not in ("visits", "ed_visits") else (),
        left_out="only planned" if status == "planned" else None,
        details={
            "type": name(encounter, "priority", "type") or text(encounter, "class.display", "class.code"),
            "source": name(encounter, "hospitalization.admitSource"),
            "disposition": name(encounter, "hospitalization.dischargeDisposition"),
            "service": name(encounter, "serviceType"),
            "reason": name(encounter, "reasonCode") or text(encounter, "reasonReference.display"),
        },
    )


def _came_through_emergency(encounter: Resource, view: View) -> bool:
    source = name(encounter, "hospitalization.admitSource") or ""
    from_emergency = "emd" in codes(encounter, "hospitalization.admitSource") or "emergency" in source.lower()
    return from_emergency and kind_of(encounter, view) == "admissions"


def _read_emergency_admission(encounter: Resource, view: View) -> Iterator[Entry]:
    """An admission from the emergency department shows a visit, even where no Encounter records that."""
    for entry in _read(encounter, view):
        yield replace(entry, label=_VISIT_INFERRED, end=None, active=False)


def one_per_emergency_visit(entries: Sequence[Entry]) -> list[Entry]:
    """Where the visit that led to an admission is itself on record, the admission only bears it out."""
    admissions = [entry for entry in entries if entry.label is _VISIT_INFERRED and not entry.left_out]
    visits = [entry for entry in entries if entry.label is not _VISIT_INFERRED or entry.left_out]
    kept = []
    for visit in visits:
        followed = (Citation(a.reference, a.name) for a in admissions if _led_to(visit, a))
        kept.append(replace(visit, through=(*visit.through, *followed)))
    return kept + [a for a in admissions if not any(_led_to(visit, a) for visit in visits)]


def _led_to(visit: Entry, admission: Entry) -> bool:
    gap = admission.time.start - visit.time.start if admission.time and visit.time else None
    just_before = gap is not None and timedelta() <= gap <= _BOARDING
    return not visit.left_out and (just_before or visit.encounter == admission.reference)


def _places(encounter: Resource, view: View) -> Iterator[tuple[Entry, bool]]:
    """Each stay on a ward, and whether that ward is an ICU."""
    (whole,) = _read(encounter, view)
    stays = [
        stay for stay in every(encounter, "location") if text(stay, "status") not in ("planned", "reserved")
    ]
    for stay in stays:
        found = view.follow(encounter, first(stay, "location"))
        place = found.resource if found else {}
        if view.kind == "icu_stays" and view.lacks(first(stay, "location")):
            view.gaps["A ward's Location could not be read, and it may be an ICU."] = None
        named = text(place, "name") or text(stay, "location.display")
        aliases = (*every(place, "alias"), name(place, "type"))
        start, end = view.moment(stay, "period.start"), view.moment(stay, "period.end")
        if len(stays) == 1:
            start, end = start or whole.time, end or whole.end
        entry = replace(
            whole,
            label=Label(named, tuple(a for a in aliases if isinstance(a, str))) if named else UNNAMED,
            time=start,
            end=end,
            active=bool(whole.active) and end is None,
            details={},
            covers=(),
            through=(found.cite(named or "Location"),) if found else (),
        )
        yield entry, view.profile.kind_of(place) == "icu_stays"


def _read_wards(encounter: Resource, view: View) -> Iterator[Entry]:
    parent = view.follow(encounter, encounter.get("partOf"))
    if not (parent and every(parent.resource, "location")):  # else the admission lists the same wards
        yield from (entry for entry, _ in _places(encounter, view))


def _read_icu_wards(encounter: Resource, view: View) -> Iterator[Entry]:
    """For sites that record an ICU stay only as one of the admission's locations."""
    return (entry for entry, is_icu in _places(encounter, view) if is_icu)


ANY_ENCOUNTER = Reader("Encounter", _read)
ENCOUNTERS = replace(ANY_ENCOUNTER, wants=lambda encounter, view: kind_of(encounter, view) == view.kind)
EMERGENCY_ADMISSIONS = Reader("Encounter", _read_emergency_admission, _came_through_emergency)
WARDS = Reader("Encounter", _read_wards, lambda encounter, view: kind_of(encounter, view) != "visits", _LINKS)
ICU_WARDS = Reader("Encounter", _read_icu_wards, lambda e, view: kind_of(e, view) == "admissions", _LINKS)
