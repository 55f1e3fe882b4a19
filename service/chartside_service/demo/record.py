"""What the builders write into: one patient's record, and one visit within it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random

from chartside_service.demo.clock import Clock
from chartside_service.demo.stories import Story, Visit
from chartside_service.demo.terms import HL7, Json, Terms

HOSPITAL_ID = "demo-hospital"
HOSPITAL_NAME = "Chartside Demo Hospital"


def hospital() -> Json:
    return {"reference": f"Organization/{HOSPITAL_ID}", "display": HOSPITAL_NAME}


def resource(resource_type: str, resource_id: str, /, **fields: object) -> Json:
    """A resource that is tagged as test data. FHIR has no nulls or empty lists, so those are left out."""
    tag = {"system": HL7 + "v3-ActReason", "code": "HTEST", "display": "test health data"}
    return {"resourceType": resource_type, "id": resource_id, "meta": {"tag": [tag]}} | present(**fields)


def present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None and value != []}


@dataclass(frozen=True)
class Record:
    story: Story
    terms: Terms
    clock: Clock
    chance: Random
    resources: defaultdict[str, list[Json]] = field(default_factory=lambda: defaultdict(list))

    @property
    def patient(self) -> Json:
        return {"reference": f"Patient/{self.story.id}"}

    def add(self, resource_type: str, /, **fields: object) -> Json:
        """Add a resource, and return a reference to it."""
        resource_id = f"{self.story.id}-{len(self.resources[resource_type]) + 1}"
        self.resources[resource_type].append(resource(resource_type, resource_id, **fields))
        return {"reference": f"{resource_type}/{resource_id}"}


@dataclass(frozen=True)
class Stay:
    """A visit whose encounters have been written."""

    visit: Visit
    encounter: Json
    arrival: Json | None
    """The emergency encounter that came before it."""
    until: timedelta
    """Its end, or now."""

    def encounter_at(self, at: timedelta) -> Json:
        return self.arrival if self.arrival and at < self.visit.start else self.encounter
