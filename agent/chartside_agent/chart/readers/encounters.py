"""Reads encounters: admissions, ICU stays, emergency visits, and the wards within them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from chartside_agent.chart.caveats import UndecidedReason
from chartside_agent.chart.elements import (
    get_all,
    get_codes,
    get_first,
    get_name,
    get_text,
    reference_of,
    reference_target,
)
from chartside_agent.chart.entries import UNNAMED, Citation, Entry, sort_by_time
from chartside_agent.chart.modifiers import effect_of
from chartside_agent.chart.names import Label
from chartside_agent.chart.readers.base import ReadContext, ResourceReader, reason_links
from chartside_agent.fhir.resources import Resource

# https://terminology.hl7.org/ValueSet-v3-ActEncounterCode.html
_CLASS_CODES = {
    **dict.fromkeys(("IMP", "ACUTE", "NONAC", "OBSENC", "SS"), "admissions"),
    "EMER": "ed_visits",
    **dict.fromkeys(("AMB", "FLD", "HH", "PRENC", "VR"), "visits"),
}
_TITLES = {"admissions": "Hospital admission", "icu_stays": "ICU stay", "ed_visits": "Emergency visit"}
_CLASS_WORDS = {
    "visits": re.compile(
        r"pre-?admi|outpatient|ambulatory|office|clinic|appointment|tele|virtual|home|well", re.I
    ),
    "ed_visits": re.compile(r"emergency|^e[dr]\b", re.I),
    "admissions": re.compile(r"inpatient|admission|hospitali[sz]ation|^ip$", re.I),
}
"""For a class that is a vendor's own code. The first that is found decides."""
_CLINIC = re.compile(r"outpatient|ambulatory|office|clinic", re.I)
_VISIT_INFERRED = Label("Admission from the emergency department")
_MAX_BOARDING_TIME = timedelta(days=2)
"""An admission this soon after an emergency visit is taken to have come from it."""
_LINKS = ("location.location.reference", "partOf.reference")


def kind_of(encounter: Resource, context: ReadContext) -> str:
    """Return an encounter's kind of entry, which is "visits" if nothing shows another."""
    return known_kind(encounter, context) or "visits"


def known_kind(encounter: Resource, context: ReadContext) -> str | None:
    """Return an encounter's kind by the site's rules, its class code or its words; None if none tells."""
    if placed := context.profile.kind_of(encounter):
        return placed
    code = (get_text(encounter, "class.code") or "").upper()
    kind = _CLASS_CODES.get(code)
    for words in (
        () if kind else (get_text(encounter, "class.display") or code, get_name(encounter, "type") or "")
    ):
        kind = kind or next((kind for kind, said in _CLASS_WORDS.items() if said.search(words)), None)
    return "visits" if "partOf" in encounter and kind in ("admissions", None) else kind


def _may_be_of_kind(encounter: Resource, context: ReadContext) -> bool:
    kind = known_kind(encounter, context)
    return kind == context.kind or (kind is None and context.kind in ("admissions", "ed_visits"))


def _is_clinic_visit(encounter: Resource) -> bool:
    """Whether its class says so. Its type may name only the purpose, as "Follow-up" does."""
    code = get_text(encounter, "class.code") or ""
    return code.upper() == "AMB" or bool(_CLINIC.search(get_text(encounter, "class.display") or code))


def _read_encounter(encounter: Resource, context: ReadContext) -> Iterator[Entry]:
    described = context.label(encounter, "type")
    title = _TITLES.get(kind_of(encounter, context))
    label = (
        replace(described, text=title, aliases=(described.text, *described.aliases)) if title else described
    )
    if not title and _is_clinic_visit(encounter):
        label = Label("Visit") if label is UNNAMED else label
        label = replace(label, aliases=(*label.aliases, "Clinic visit"))
    end, effect = context.moment(encounter, "period.end"), effect_of(encounter, context.profile)
    parent = reference_target(encounter.get("partOf"))
    reason, explained_by = context.reason(encounter)
    yield context.build_entry(
        encounter,
        Label("Visit") if label is UNNAMED else label,
        effect,
        time=context.moment(encounter, "period.start"),
        end=end,
        active=False if effect.active is None and end else effect.active,
        encounter=parent or reference_of(encounter),
        citations=explained_by,
        indications=context.indications(encounter),
        covers=(parent,) if parent and context.kind not in ("visits", "ed_visits") else (),
        undecided=UndecidedReason.UNKNOWN_KIND
        if context.kind != "visits" and not known_kind(encounter, context)
        else None,
        details={
            "type": get_name(encounter, "priority", "type")
            or get_text(encounter, "class.display", "class.code"),
            "source": get_name(encounter, "hospitalization.admitSource"),
            "disposition": get_name(encounter, "hospitalization.dischargeDisposition"),
            "service": get_name(encounter, "serviceType"),
            "reason": reason,
        },
    )


def _came_through_emergency(encounter: Resource, context: ReadContext) -> bool:
    source = get_name(encounter, "hospitalization.admitSource") or ""
    from_emergency = (
        "emd" in get_codes(encounter, "hospitalization.admitSource") or "emergency" in source.lower()
    )
    return from_emergency and kind_of(encounter, context) == "admissions"


def _read_emergency_admission(encounter: Resource, context: ReadContext) -> Iterator[Entry]:
    """Infer an emergency visit from an admission's source, since the visit may have no Encounter."""
    for entry in _read_encounter(encounter, context):
        yield replace(entry, label=_VISIT_INFERRED, end=None, active=False)


def merge_emergency_visits(entries: Sequence[Entry]) -> list[Entry]:
    """Drop each inferred visit that is also on record, and cite its admission from the recorded one."""
    admissions = [entry for entry in entries if entry.label is _VISIT_INFERRED and not entry.left_out]
    visits = [entry for entry in entries if entry.label is not _VISIT_INFERRED or entry.left_out]
    dated = sort_by_time(admission for admission in admissions if admission.time)
    starts = [admission.time.start for admission in dated if admission.time]
    by_reference = {admission.reference: admission for admission in admissions}
    kept, accounted = [], set[str]()
    for visit in visits:
        followed = {}
        if not visit.left_out and not visit.undecided:
            start = visit.time.start if visit.time else None
            soon = (
                dated[bisect_left(starts, start) : bisect_right(starts, start + _MAX_BOARDING_TIME)]
                if start
                else ()
            )
            followed = {a.reference: a for a in (*soon, by_reference.get(visit.encounter or "")) if a}
        accounted |= followed.keys()
        kept.append(
            replace(
                visit,
                citations=(*visit.citations, *(Citation(a.reference, a.name) for a in followed.values())),
            )
        )
    return kept + [admission for admission in admissions if admission.reference not in accounted]


def _read_locations(encounter: Resource, context: ReadContext) -> Iterator[tuple[Entry, bool]]:
    """Yield each stay on a ward, and whether that ward is an ICU."""
    (whole,) = _read_encounter(encounter, context)
    stays = [
        stay
        for stay in get_all(encounter, "location")
        if get_text(stay, "status") not in ("planned", "reserved")
    ]
    for stay in stays:
        found = context.follow(encounter, get_first(stay, "location"))
        place = found.resource if found else {}
        if context.kind == "icu_stays" and context.is_unresolved(get_first(stay, "location")):
            context.report_missing("A ward's Location could not be read, and it may be an ICU.")
        named = get_text(place, "name") or get_text(stay, "location.display")
        aliases = (*get_all(place, "alias"), get_name(place, "type"))
        start, end = context.moment(stay, "period.start"), context.moment(stay, "period.end")
        if len(stays) == 1:
            start, end = start or whole.time, end or whole.end
        entry = replace(
            whole,
            label=Label(named, tuple(a for a in aliases if isinstance(a, str))) if named else UNNAMED,
            time=start,
            end=end,
            active=whole.active if end is None else False,
            details={},
            covers=(),
            citations=(found.cite(named or "Location"),) if found else (),
        )
        yield entry, context.profile.kind_of(place) == "icu_stays"


def _read_wards(encounter: Resource, context: ReadContext) -> Iterator[Entry]:
    parent = context.follow(encounter, encounter.get("partOf"))
    if not (parent and get_all(parent.resource, "location")):  # else the admission lists the same wards
        yield from (entry for entry, _ in _read_locations(encounter, context))


def _read_icu_wards(encounter: Resource, context: ReadContext) -> Iterator[Entry]:
    """Read ICU stays at sites that record them only as locations of the admission."""
    return (entry for entry, is_icu in _read_locations(encounter, context) if is_icu)


ANY_ENCOUNTER = ResourceReader("Encounter", _read_encounter, optional_links=reason_links)
ENCOUNTERS = replace(ANY_ENCOUNTER, accepts=_may_be_of_kind)
EMERGENCY_ADMISSIONS = ResourceReader("Encounter", _read_emergency_admission, _came_through_emergency)
WARDS = ResourceReader(
    "Encounter", _read_wards, lambda encounter, context: kind_of(encounter, context) != "visits", _LINKS
)
ICU_WARDS = ResourceReader(
    "Encounter", _read_icu_wards, lambda e, context: kind_of(e, context) == "admissions", _LINKS
)
