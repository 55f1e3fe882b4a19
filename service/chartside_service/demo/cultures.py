"""Microbiology: a report holds a culture, which holds its organism, which holds its susceptibilities."""

from functools import partial

from chartside_service.demo.measurements import add_specimen, interpretation
from chartside_service.demo.record import Record, Stay
from chartside_service.demo.stories import Culture
from chartside_service.demo.terms import HL7, LOINC, coded


def add_cultures(record: Record, stay: Stay) -> None:
    for culture in stay.visit.cultures:
        _add_culture(record, stay, culture)


def _add_culture(record: Record, stay: Stay, culture: Culture) -> None:
    terms = record.terms
    test = terms.concept("tests", f"{culture.specimen} culture")
    specimen = add_specimen(record, culture.specimen, culture.at)
    shared = {
        "status": "preliminary" if culture.reported is None else "final",
        "subject": record.patient,
        "encounter": stay.encounter_at(culture.at),
        "effectiveDateTime": record.clock.instant(culture.at),
        "issued": record.clock.instant(culture.at if culture.reported is None else culture.reported),
    }
    laboratory = coded(HL7 + "observation-category", "laboratory")
    observe = partial(record.add, "Observation", category=[laboratory], specimen=specimen, **shared)

    if culture.organism:
        susceptibilities = [
            observe(
                code=terms.concept("susceptibilities", drug),
                valueCodeableConcept=interpretation(result)[0],
                interpretation=interpretation(result),
            )
            for drug, result in culture.susceptibility.items()
        ]
        organism = observe(
            code=coded(LOINC, "11475-1", "Organism identified"),
            valueCodeableConcept=terms.concept("organisms", culture.organism),
            hasMember=susceptibilities,
        )
        conclusion = culture.organism
        result = observe(code=test, interpretation=interpretation("POS"), hasMember=[organism])
    elif culture.reported is None:
        conclusion = "No growth to date; still incubating"
        result = observe(code=test, valueString=conclusion)
    else:
        conclusion = "No growth"
        nothing = terms.concept("organisms", conclusion)
        result = observe(code=test, valueCodeableConcept=nothing, interpretation=interpretation("NEG"))

    record.add(
        "DiagnosticReport",
        category=[coded(HL7 + "v2-0074", "MB", "Microbiology"), coded(HL7 + "v2-0074", "LAB", "Laboratory")],
        code=test,
        specimen=[specimen],
        result=[result],
        conclusion=conclusion,
        **shared,
    )
