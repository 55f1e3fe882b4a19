"""Conditions and allergies."""

import re
from collections.abc import Iterator

from chartside_agent.answers import Notice
from chartside_agent.chart.elements import codes, first, name, text
from chartside_agent.chart.entries import UNNAMED, Entry
from chartside_agent.chart.readers.view import Reader, View
from chartside_agent.fhir.source import Resource

_ACTIVE = {
    "active": True, "recurrence": True, "relapse": True,
    "inactive": False, "remission": False, "resolved": False,
}  # fmt: skip
_UNCONFIRMED = {"unconfirmed", "provisional", "differential"}
# SNOMED CT's "no known allergy", and its drug, food, environmental and latex kin
_NONE_KNOWN_CODES = {"716186003", "409137002", "429625007", "428607008", "716184000", "160244002"}
_NONE_KNOWN = re.compile(r"no known|nk[df]?a$|no allerg|none( known)?$", re.I)
_NOT_ASKED = re.compile(r"unable to (assess|obtain)|not (asked|assessed|on file)|unknown$", re.I)
_NOT_ASKED_CODE = "1631000175102"


def _caution(resource: Resource) -> Notice | None:
    if codes(resource, "verificationStatus") & _UNCONFIRMED:
        return Notice(code="unconfirmed", text="An entry is recorded as unconfirmed or provisional.")
    return None


def _read_condition(condition: Resource, view: View) -> Iterator[Entry]:
    time = view.moment(condition, "onsetDateTime", "onsetPeriod.start", "recordedDate")
    visit = None if time else view.follow(condition, first(condition, "encounter"))
    end = view.moment(condition, "abatementDateTime", "abatementPeriod.end")
    status = text(condition, "clinicalStatus.coding.code")
    yield view.entry(
        condition,
        view.label(condition, "code"),
        time=view.moment(visit.resource, "period.start") if visit else time,
        through=(visit.cite("The encounter that dates the diagnosis"),) if visit else (),
        end=end,
        status=status,
        active=_ACTIVE.get(status or "", False if end else None),
        caution=_caution(condition),
        details={
            "type": name(condition, "category"),
            "severity": name(condition, "severity"),
            "site": name(condition, "bodySite"),
        },
    )


def _read_allergy(allergy: Resource, view: View) -> Iterator[Entry]:
    label = view.label(allergy, "code", "reaction.substance")
    coded = codes(allergy, "code")
    status = text(allergy, "clinicalStatus.coding.code")
    criticality = text(allergy, "criticality")
    yield view.entry(
        allergy,
        label,
        time=view.moment(allergy, "onsetDateTime", "onsetPeriod.start", "recordedDate", "lastOccurrence"),
        status=status,
        active=_ACTIVE.get(status or "", True),  # an allergy stands until someone retires it
        denial=label is not UNNAMED and bool(coded & _NONE_KNOWN_CODES or _NONE_KNOWN.match(label.text)),
        left_out="not assessed" if _NOT_ASKED_CODE in coded or _NOT_ASKED.match(label.text) else None,
        caution=_caution(allergy),
        details={
            "reaction": name(allergy, "reaction.manifestation") or text(allergy, "reaction.description"),
            "severity": text(allergy, "reaction.severity"),
            "criticality": criticality,
            "type": text(allergy, "type"),
        },
    )


CONDITIONS = Reader("Condition", _read_condition, links=("encounter.reference",))
ALLERGIES = Reader("AllergyIntolerance", _read_allergy)
