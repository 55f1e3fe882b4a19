"""The hospital's vocabulary (`terms.yaml`), and the FHIR data types that are made from it."""

from typing import Any

from chartside_service.demo.stories import Written

Json = dict[str, Any]

HL7 = "http://terminology.hl7.org/CodeSystem/"
US_CORE = "http://hl7.org/fhir/us/core/"
LOINC = "http://loinc.org"
SNOMED = "http://snomed.info/sct"


def coded(system: str, code: str, text: str | None = None) -> Json:
    return {"coding": [{"system": system, "code": code}]} | ({"text": text} if text else {})


class Measure(Written):
    name: str
    loinc: str
    category: str = "laboratory"
    unit: str | None = None
    specimen: str = "Blood"
    range: tuple[float | None, float | None] | None = None
    female_range: tuple[float, float] | None = None
    noise: float = 0
    """How far routine charting strays from the story's course."""
    decimals: int = 0
    parts: tuple[str, ...] = ()
    """The measures that are its components."""


class Ward(Written):
    role: str
    """From https://terminology.hl7.org/CodeSystem-v3-RoleCode.html"""
    intensive: bool = False


class Frequency(Written):
    hours: tuple[int, ...] = ()
    """The times of day at which the wards give a dose."""
    as_needed: bool = False


class Terms(Written):
    measures: dict[str, Measure]
    wards: dict[str, Ward]
    frequencies: dict[str, Frequency]
    ucum: dict[str, str]
    codes: dict[str, dict[str, dict[str, str]]]
    """By subject, then code system, then name."""

    def concept(self, subject: str, name: str) -> Json:
        """A CodeableConcept. A name with no code is text alone, as much of a real chart is."""
        codings = [
            {"system": system, "code": codes[name]}
            for system, codes in self.codes[subject].items()
            if name in codes
        ]
        return ({"coding": codings} if codings else {}) | {"text": name}

    def quantity(self, value: float, unit: str) -> Json:
        return {
            "value": int(value) if value == int(value) else value,
            "unit": unit,
            "system": "http://unitsofmeasure.org",
            "code": self.ucum.get(unit, unit),
        }
