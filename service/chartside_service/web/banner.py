"""Builds the banner that tells a clinician whose chart is open."""

from datetime import UTC, datetime

from pydantic import BaseModel

from chartside_agent.chart.elements import get_all, get_codes, get_text
from chartside_agent.chart.profiles import Profile, detect_profile
from chartside_agent.chart.readers.base import ReadContext
from chartside_agent.chart.readers.patient import BIRTH, DEATH, PATIENT, age_entries
from chartside_agent.chart.times import Clock
from chartside_agent.fhir.resources import Resource
from chartside_agent.suggestions import STARTERS


class PatientBanner(BaseModel):
    """A patient's name, age and record number, ready to show."""

    id: str
    name: str | None
    sex: str | None
    born: str | None
    age: str | None
    mrn: str | None
    """Only an identifier that is typed as one: any other could be a social security number."""
    deceased: bool
    died: str | None
    story: str | None = None
    """In the demo, a line about the patient."""
    questions: tuple[str, ...] = ()
    """In the demo, some questions that this chart can answer."""
    starters: tuple[str, ...] = tuple(STARTERS)
    """The questions that `/page/starter` takes."""


def build_banner(patient: Resource, profile: Profile | None) -> PatientBanner:
    """Return a Patient's banner. The chart's reader gives the age and dates, so answers agree with it."""
    profile = profile or detect_profile(patient)
    entries = list(PATIENT.read(patient, ReadContext("demographics", profile, {})))
    facts = {entry.name: entry.value for entry in entries}
    ages = age_entries(entries, Clock(datetime.now(UTC), profile.zone))
    return PatientBanner(
        id=patient["id"],
        name=_display_name(patient),
        sex=get_text(facts, "Sex"),
        born=get_text(facts, BIRTH),
        age=next((f"{a.value} {(a.unit or '')[: -1 if a.value == 1 else None]}" for a in ages), None),
        mrn=next(
            (get_text(each, "value") for each in _current_values(patient, "identifier") if _is_mrn(each)),
            None,
        ),
        deceased=facts.get("Deceased") is True,
        died=get_text(facts, DEATH),
    )


def _current_values(patient: Resource, element: str) -> list[object]:
    """Return the names or identifiers that are still in use, the official one first."""
    kept = [each for each in get_all(patient, element) if get_text(each, "use") not in ("old", "maiden")]
    return sorted(
        kept, key=lambda each: (bool(get_text(each, "period.end")), get_text(each, "use") != "official")
    )


def _display_name(patient: Resource) -> str | None:
    for name in _current_values(patient, "name"):
        parts = (
            part for part in (*get_all(name, "given"), get_text(name, "family")) if isinstance(part, str)
        )
        if full_name := " ".join(parts).strip() or get_text(name, "text"):
            return full_name
    return None


def _is_mrn(identifier: object) -> bool:
    return "MR" in get_codes(identifier, "type") or get_text(identifier, "type.text") == "MRN"
