"""The hospital's places, and the patients' way through them."""

from datetime import timedelta

from chartside_service.demo.history import add_condition
from chartside_service.demo.record import (
    HOSPITAL_ID,
    HOSPITAL_NAME,
    Record,
    Stay,
    hospital,
    present,
    resource,
)
from chartside_service.demo.stories import Condition, Visit
from chartside_service.demo.terms import HL7, Json, Terms, coded

Leg = tuple[str, timedelta, timedelta | None]
"""A ward, and when the patient came and left."""


def places(terms: Terms) -> list[Json]:
    locations = [
        resource(
            "Location",
            _location_id(name),
            status="active",
            name=name,
            type=[coded(HL7 + "v3-RoleCode", ward.role)],
            managingOrganization=hospital(),
        )
        for name, ward in terms.wards.items()
    ]
    return [resource("Organization", HOSPITAL_ID, active=True, name=HOSPITAL_NAME), *locations]


def add_encounters(record: Record, visit: Visit) -> Stay:
    arrival = None
    if visit.arrived is not None:
        waiting: list[Leg] = [("Emergency Department", visit.arrived, visit.start)]
        arrival = _add_encounter(record, visit, "EMER", "Emergency department visit", waiting)

    ends = [*list(visit.wards)[1:], visit.end]
    legs = [(ward, start, end) for (start, ward), end in zip(visit.wards.items(), ends, strict=True)]
    if visit.kind == "clinic":
        encounter = _add_encounter(record, visit, "AMB", "Office visit", legs)
    elif visit.kind == "emergency":
        leaving = present(dischargeDisposition=_disposition(record, visit)) or None
        encounter = _add_encounter(
            record, visit, "EMER", "Emergency department visit", legs, hospitalization=leaving
        )
    else:
        encounter = _add_admission(record, visit, legs)

    for name in visit.diagnoses:
        add_condition(
            record, Condition.model_construct(name=name, onset=visit.start, resolved=visit.end), encounter
        )
    return Stay(visit, encounter, arrival, record.clock.now if visit.end is None else visit.end)


def _add_admission(record: Record, visit: Visit, legs: list[Leg]) -> Json:
    source = "Physician referral" if visit.arrived is None else "Emergency department"
    admission = _add_encounter(
        record,
        visit,
        "IMP",
        visit.kind.capitalize(),
        legs,
        priority=record.terms.concept("priorities", visit.kind.split()[0].capitalize()),
        hospitalization=present(
            admitSource=record.terms.concept("encounters", source),
            dischargeDisposition=_disposition(record, visit),
        ),
    )
    for leg in legs:
        if record.terms.wards[leg[0]].intensive:
            _add_encounter(record, visit, "ACUTE", "Intensive care unit stay", [leg], partOf=admission)
    return admission


def _add_encounter(
    record: Record, visit: Visit, act_code: str, name: str, legs: list[Leg], **fields: object
) -> Json:
    start, end = legs[0][1], legs[-1][2]
    return record.add(
        "Encounter",
        status="in-progress" if end is None else "finished",
        **{"class": {"system": HL7 + "v3-ActCode", "code": act_code}},
        type=[record.terms.concept("encounters", name)],
        subject=record.patient,
        period=record.clock.period(start, end),
        reasonCode=[record.terms.concept("conditions", visit.reason)],
        location=[
            {
                "location": {"reference": f"Location/{_location_id(ward)}", "display": ward},
                "status": "active" if left is None else "completed",
                "period": record.clock.period(came, left),
            }
            for ward, came, left in legs
        ],
        serviceProvider=hospital(),
        **fields,
    )


def _disposition(record: Record, visit: Visit) -> Json | None:
    return record.terms.concept("encounters", visit.disposition) if visit.disposition else None


def _location_id(ward: str) -> str:
    return ward.lower().replace(" ", "-")
