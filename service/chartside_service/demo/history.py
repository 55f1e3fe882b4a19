"""What a patient brings to every visit: identity, allergies, problems, vaccines and social history."""

from datetime import timedelta

from chartside_service.demo.record import Record, hospital, resource
from chartside_service.demo.stories import Condition
from chartside_service.demo.terms import HL7, SNOMED, US_CORE, Json, coded


def add_history(record: Record) -> None:
    _add_patient(record)
    _add_allergies(record)
    for problem in record.story.problems:
        add_condition(record, problem)
    for vaccine in record.story.vaccines:
        record.add(
            "Immunization",
            status="completed",
            vaccineCode=record.terms.concept("vaccines", vaccine.name),
            patient=record.patient,
            occurrenceDateTime=record.clock.day(vaccine.at).isoformat(),
            primarySource=True,
        )
    for question, reply in record.story.social.items():
        record.add(
            "Observation",
            status="final",
            category=[coded(HL7 + "observation-category", "social-history")],
            code=record.terms.concept("social", question),
            subject=record.patient,
            effectiveDateTime=record.clock.instant(record.story.visits[-1].start),
            valueCodeableConcept=record.terms.concept("social", reply),
        )


def add_condition(record: Record, condition: Condition, encounter: Json | None = None) -> None:
    """Add a problem, or with an encounter, a diagnosis."""
    written = record.clock.instant if encounter else lambda moment: record.clock.day(moment).isoformat()
    resolved = condition.resolved
    record.add(
        "Condition",
        clinicalStatus=coded(HL7 + "condition-clinical", "active" if resolved is None else "resolved"),
        verificationStatus=coded(HL7 + "condition-ver-status", "confirmed"),
        category=[
            coded(HL7 + "condition-category", "encounter-diagnosis" if encounter else "problem-list-item")
        ],
        code=record.terms.concept("conditions", condition.name),
        subject=record.patient,
        encounter=encounter,
        onsetDateTime=written(condition.onset),
        abatementDateTime=None if resolved is None else written(resolved),
        recordedDate=written(condition.onset),
    )


def _add_patient(record: Record) -> None:
    story, terms = record.story, record.terms
    # Far enough from a birthday that the age in the notes holds.
    lived = timedelta(days=round(story.age * 365.25) + record.chance.randint(30, 330))
    ethnicity = "Hispanic or Latino" if story.hispanic else "Not Hispanic or Latino"
    patient = resource(
        "Patient",
        story.id,
        extension=[_heritage(record, "race", story.race), _heritage(record, "ethnicity", ethnicity)],
        identifier=[
            {
                "type": coded(HL7 + "v2-0203", "MR", "Medical record number"),
                "system": "http://hospital.example.org/mrn",
                "value": story.mrn,
            }
        ],
        active=True,
        name=[{"use": "official", "family": story.family, "given": [story.given]}],
        gender=story.sex,
        birthDate=record.clock.day(-lived).isoformat(),
        maritalStatus=story.marital_status and terms.concept("demographics", story.marital_status),
        communication=[{"language": terms.concept("demographics", story.language), "preferred": True}],
        managingOrganization=hospital(),
    )
    record.resources["Patient"].append(patient)


def _heritage(record: Record, kind: str, name: str) -> Json:
    [coding] = record.terms.concept("demographics", name)["coding"]
    return {
        "url": f"{US_CORE}StructureDefinition/us-core-{kind}",
        "extension": [
            {"url": "ombCategory", "valueCoding": coding | {"display": name}},
            {"url": "text", "valueString": name},
        ],
    }


def _add_allergies(record: Record) -> None:
    confirmed = {
        "clinicalStatus": coded(HL7 + "allergyintolerance-clinical", "active"),
        "verificationStatus": coded(HL7 + "allergyintolerance-verification", "confirmed"),
        "patient": record.patient,
    }
    if record.story.allergies == "none known":
        record.add(
            "AllergyIntolerance",
            **confirmed,
            code=coded(SNOMED, "716186003", "No known allergies"),
            recordedDate=record.clock.instant(record.story.visits[-1].start),
        )
        return
    for allergy in record.story.allergies:
        reaction = record.terms.concept("conditions", allergy.reaction)
        record.add(
            "AllergyIntolerance",
            **confirmed,
            category=[allergy.category],
            criticality="high" if allergy.severity == "severe" else "low",
            code=record.terms.concept("substances", allergy.to),
            recordedDate=record.clock.day(allergy.noted).isoformat(),
            reaction=[{"manifestation": [reaction], "severity": allergy.severity}],
        )
