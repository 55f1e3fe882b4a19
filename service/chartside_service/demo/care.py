"""Procedures, lines and implants, code status, pending tests and care plans."""

from datetime import timedelta
from html import escape

from chartside_service.demo.record import Record, Stay, hospital
from chartside_service.demo.stories import CarePlan, Device
from chartside_service.demo.terms import SNOMED, US_CORE, coded


def add_care(record: Record, stay: Stay) -> None:
    visit, terms, clock = stay.visit, record.terms, record.clock
    for procedure in visit.procedures:
        record.add(
            "Procedure",
            status="completed",
            code=terms.concept("procedures", procedure.name),
            subject=record.patient,
            encounter=stay.encounter_at(procedure.at),
            performedPeriod=clock.period(procedure.at, procedure.at + timedelta(minutes=procedure.minutes)),
        )
    for line in visit.lines:
        add_device(record, line)
    for at, wish in visit.code_status.items():
        record.add(
            "Observation",
            status="final",
            category=[coded(US_CORE + "CodeSystem/us-core-category", "treatment-intervention-preference")],
            code=coded(SNOMED, "304251008", "Code status"),
            subject=record.patient,
            encounter=stay.encounter_at(at),
            effectiveDateTime=clock.instant(at),
            valueCodeableConcept=terms.concept("code status", wish),
        )
    for test, at in visit.pending.items():
        record.add(
            "ServiceRequest",
            status="active",
            intent="order",
            code=terms.concept("tests", test),
            subject=record.patient,
            encounter=stay.encounter_at(at),
            authoredOn=clock.instant(at),
            requester=hospital(),
        )
    for plan in visit.care_plans:
        _add_care_plan(record, stay, plan)


def add_device(record: Record, device: Device) -> None:
    """A Device says what it is. Only its DeviceUseStatement can say where, and since when."""
    in_place = device.removed is None
    reference = record.add(
        "Device",
        status="active" if in_place else "inactive",
        type=record.terms.concept("devices", device.name),
        patient=record.patient,
    )
    record.add(
        "DeviceUseStatement",
        status="active" if in_place else "completed",
        subject=record.patient,
        timingPeriod=record.clock.period(device.placed, device.removed),
        device=reference,
        bodySite=device.site and {"text": device.site},
    )


def _add_care_plan(record: Record, stay: Stay, plan: CarePlan) -> None:
    # A clinic's plan goes on after the visit; a ward's ends with it.
    end = None if stay.visit.kind == "clinic" else stay.visit.end
    items = "".join(f"<li>{escape(activity)}</li>" for activity in plan.activities)
    record.add(
        "CarePlan",
        text={
            "status": "generated",
            "div": f'<div xmlns="http://www.w3.org/1999/xhtml"><ul>{items}</ul></div>',
        },
        status="active" if end is None else "completed",
        intent="plan",
        category=[coded(US_CORE + "CodeSystem/careplan-category", "assess-plan")],
        title=plan.title,
        subject=record.patient,
        encounter=stay.encounter_at(plan.at),
        period=record.clock.period(plan.at, end),
        activity=[
            {"detail": {"status": "in-progress" if end is None else "completed", "description": activity}}
            for activity in plan.activities
        ],
    )
