"""Reads one patient's raw resources as facts. It shares no code with the chart library, which it checks."""

from base64 import b64decode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from benchmarks.ward.facts import Fact, Facts

Json = dict[str, Any]

_NAMES = ("code", "medicationCodeableConcept", "medicationReference.code", "vaccineCode", "device.type")
_TIMES = (
    "effectiveDateTime", "effectivePeriod.start", "performedPeriod.start", "timingPeriod.start",
    "period.start", "onsetDateTime", "occurrenceDateTime", "authoredOn", "whenHandedOver", "recordedDate",
    "date",
)  # fmt: skip
_DOSES = ("dosage.dose", "dosage.doseAndRate.doseQuantity", "dosageInstruction.doseAndRate.doseQuantity")
_VALUES = ("valueQuantity.value", "valueCodeableConcept", "conclusion", *(f"{path}.value" for path in _DOSES))
_FIELDS = {
    "status": ("clinicalStatus.coding.code", "status"),
    "category": ("category.coding.code", "class.code"),
    "end": ("effectivePeriod.end", "timingPeriod.end", "period.end"),
    "flag": ("interpretation.coding.code",),
    "unit": tuple(f"{path}.unit" for path in _DOSES),
    "rate": ("dosage.rateQuantity.value",),
    "route": ("dosageInstruction.route",),
    "frequency": ("dosageInstruction.timing.code",),
    "reason": ("statusReason", "reasonCode", "reasonReference.code"),
    "reaction": ("reaction.manifestation",),
    "disposition": ("hospitalization.dischargeDisposition",),
}


@dataclass(frozen=True)
class RawChart:
    """A patient's raw resources. Its public methods are the functions that a recipe selects facts with."""

    patient: Json
    resources: Mapping[str, Json]
    """The resources, by each reference that leads to them. Other patients' may be among them."""
    now: str
    """The time of the question. Later records are left out."""

    def obs(self, *names: str) -> Facts:
        """Select observations. A blood pressure gives one fact for each component."""
        return Facts(
            replace(self._fact(resource), name=self._read(part, "code"), value=self._read(part, *_VALUES))
            for resource in self._own("Observation")
            for part in resource.get("component", [resource])
        ).named(*names)

    def lab(self) -> Facts:
        return self.obs().where(category="laboratory")

    def vital(self) -> Facts:
        return self.obs().where(category="vital-signs")

    def order(self, *names: str) -> Facts:
        return self._facts("MedicationRequest", names)

    def given(self, *names: str) -> Facts:
        return self._facts("MedicationAdministration", names).unless(status="not-done")

    def held(self, *names: str) -> Facts:
        return self._facts("MedicationAdministration", names).where(status="not-done")

    def dispense(self, *names: str) -> Facts:
        return self._facts("MedicationDispense", names)

    def home(self, *names: str) -> Facts:
        return self._facts("MedicationStatement", names)

    def problem(self, *names: str) -> Facts:
        return self._facts("Condition", names)

    def allergy(self, *names: str) -> Facts:
        return self._facts("AllergyIntolerance", names)

    def procedure(self, *names: str) -> Facts:
        return self._facts("Procedure", names)

    def vaccine(self, *names: str) -> Facts:
        return self._facts("Immunization", names)

    def device(self, *names: str) -> Facts:
        return self._facts("DeviceUseStatement", names)

    def report(self, *names: str) -> Facts:
        return self._facts("DiagnosticReport", names)

    def test(self, *names: str) -> Facts:
        return self._facts("ServiceRequest", names)

    def pending(self) -> Facts:
        """Select open test orders, and reports that are not yet final."""
        return Facts((*self.test().active(), *self.report().where(status="preliminary")))

    def plan(self, *names: str) -> Facts:
        return self._facts("CarePlan", names)

    def note(self, word: str = "") -> Facts:
        return Facts(self._fact(note) for note in self._own("DocumentReference") if word in self._prose(note))

    def visit(self, encounter_class: str | None = None) -> Facts:
        visits = self._facts("Encounter", ())
        return visits.where(category=encounter_class) if encounter_class else visits

    def ward(self) -> Facts:
        return Facts(
            Fact(f"Encounter/{visit['id']}", stay["location"]["display"], stay["period"]["start"][:16])
            for visit in self._own("Encounter")
            for stay in visit.get("location", [])
        )

    def everything(self) -> Facts:
        kinds = (self.obs, self.order, self.given, self.held, self.dispense, self.problem, self.allergy)
        more = (self.procedure, self.vaccine, self.device, self.report, self.test, self.plan, self.note)
        return Facts(fact for kind in (*kinds, *more) for fact in kind())

    def overview(self) -> Facts:
        """Select open problems, allergies, active orders, procedures, latest vitals and abnormal results."""
        lists = (*self.problem().active(), *self.allergy(), *self.order().active(), *self.procedure())
        return Facts((*lists, *self.vital().last_of_each(), *self.lab().last_of_each().abnormal()))

    def arrival(self) -> str:
        """Return the start of the latest admission, or of the emergency visit that led to it that day."""
        admitted = self.visit("IMP").last().time()
        led_to_it = self.visit("EMER").on(admitted[:10]).keep(lambda visit: visit.time <= admitted)
        return led_to_it.last().time() if led_to_it else admitted

    def ago(self, **span: float) -> str:
        return (datetime.fromisoformat(self.now) - timedelta(**span)).isoformat(timespec="minutes")

    def _own(self, resource_type: str) -> Iterator[Json]:
        for resource in self.resources.values():
            if resource["resourceType"] == resource_type:
                owner = (resource.get("subject") or resource["patient"])["reference"]
                if self.resources[owner] is self.patient and self._read(resource, *_TIMES)[:16] <= self.now:
                    yield resource

    def _facts(self, resource_type: str, names: tuple[str, ...]) -> Facts:
        return Facts(map(self._fact, self._own(resource_type))).named(*names)

    def _fact(self, resource: Json) -> Fact:
        details = {key: self._read(resource, *paths) for key, paths in _FIELDS.items()}
        return Fact(
            f"{resource['resourceType']}/{resource['id']}",
            self._read(resource, *_NAMES, "title", "type", "category"),
            self._read(resource, *_TIMES)[:16],
            self._read(resource, *_VALUES),
            details | {"end": details["end"] and details["end"][:16]},
        )

    def _read(self, resource: Json, *paths: str) -> Any:
        """Return the value at the first path that is present: a list's first item, or a concept's text."""
        for path in paths:
            node: Any = resource
            for key in path.split("."):
                node = node.get(key) if isinstance(node, dict) else None
                node = node[0] if isinstance(node, list) else node
                if isinstance(node, dict) and "reference" in node:
                    node = self.resources[node["reference"]]
            if isinstance(node, dict):
                return self._read(node, "text", "coding.display", "coding.code")
            if node is not None:
                return node
        return None

    def _prose(self, note: Json) -> str:
        attachment = note["content"][0]["attachment"]
        return b64decode(attachment.get("data") or self.resources[attachment["url"]]["data"]).decode().lower()
