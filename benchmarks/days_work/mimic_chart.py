"""Reads a patient of the MIMIC-IV demo as facts, from the raw JSON. Times are the record's wall clock."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.ward.facts import Fact, Facts
from benchmarks.ward.raw_chart import Json, RawChart

_PATIENT = re.compile(rb'"Patient/([^"]+)"')
_TIMES = (
    "effectiveDateTime", "effectivePeriod.start", "performedDateTime", "performedPeriod.start",
    "period.start", "dispenseRequest.validityPeriod.start", "authoredOn", "dateAsserted",
    "encounter.period.start",
)  # fmt: skip
_ENDS = ("effectivePeriod.end", "performedPeriod.end", "period.end", "dispenseRequest.validityPeriod.end")
_QUANTITIES = ("valueQuantity", "dosage.dose", "dosageInstruction.doseAndRate.doseQuantity")
_VALUES = (*(f"{path}.value" for path in _QUANTITIES), "valueString", "valueCodeableConcept", "valueDateTime")
_FIELDS = {
    "unit": tuple(f"{path}.unit" for path in _QUANTITIES),
    "rate": ("dosage.rateQuantity.value",),
    "specimen": ("specimen.type", "derivedFrom.specimen.type", "derivedFrom.derivedFrom.specimen.type"),
    "system": ("identifier.system",),
    "mic": ("extension.valueQuantity.value",),
    "mic_comparator": ("extension.valueQuantity.comparator",),
}


def read_mimic(folder: Path, patients: Iterable[str]) -> dict[str, Json]:
    """Return these patients' resources, and those that belong to no patient, by reference."""
    wanted = {patient.encode() for patient in patients}
    resources = {}
    for file in sorted(folder.glob("*.ndjson.gz")):
        with gzip.open(file) as lines:
            for line in lines:
                owner = _PATIENT.search(line)
                if not owner or owner[1] in wanted:
                    resource = json.loads(line)
                    resources[f"{resource['resourceType']}/{resource['id']}"] = resource
    return resources


@dataclass(frozen=True)
class MimicChart(RawChart):
    """A MIMIC patient's resources. The same name can be in several of its tables, so a recipe names one."""

    def lab(self, *names: str) -> Facts:
        """Select laboratory results, without their copies in the bedside chart."""
        return self._table("observation-labevents", names)

    def blood(self, *names: str) -> Facts:
        return self.lab(*names).where(specimen="Blood")

    def bedside(self, *names: str) -> Facts:
        return self._table("observation-chartevents", names)

    def output(self, *names: str) -> Facts:
        return self._table("observation-outputevents", names)

    def culture(self, *names: str) -> Facts:
        return self._table("observation-micro-test", names)

    def organism(self, *names: str) -> Facts:
        return self._table("observation-micro-org", names)

    def susceptibility(self, *names: str) -> Facts:
        return self._table("observation-micro-susc", names)

    def intake(self, *names: str) -> Facts:
        """Select the ICU's record of infusions, doses and fluids."""
        return self._table("medication-administration-icu", names)

    def emar(self, *names: str) -> Facts:
        """Select the hospital's medication administration record."""
        return self._table("medication-administration", names)

    def admission(self) -> Facts:
        return self.visit().keep(lambda stay: str(stay.get("system")).endswith("encounter-hosp"))

    def running(self, facts: Facts) -> Facts:
        return facts.keep(lambda fact: (fact.get("end") or "") > self.now)

    def arrival(self) -> str:
        """Return the start of the latest admission, or of an emergency visit that overlaps it."""
        admitted = self.admission().last().time()
        return self.visit().keep(lambda stay: stay.get("end") > admitted).first().time()

    def _table(self, profile: str, names: tuple[str, ...]) -> Facts:
        return Facts(self._tables[f"mimic-{profile}"]).named(*names)

    @cached_property
    def _tables(self) -> dict[str, list[Fact]]:
        """The facts, by the profile that names their table."""
        tables = defaultdict(list)
        for resource_type in ("Observation", "MedicationAdministration"):
            for resource in self._own(resource_type):
                tables[resource["meta"]["profile"][0].rpartition("/")[2]].append(self._fact(resource))
        return tables

    def _own(self, resource_type: str) -> Iterator[Json]:
        owner = f"Patient/{self.patient['id']}"
        for resource in self.resources.values():
            is_own = resource["resourceType"] == resource_type and resource["subject"]["reference"] == owner
            if is_own and self._read(resource, *_TIMES)[:16] <= self.now:
                yield resource

    def _fact(self, resource: Json) -> Fact:
        end = self._read(resource, *_ENDS)
        return Fact(
            f"{resource['resourceType']}/{resource['id']}",
            self._name(resource),
            self._read(resource, *_TIMES)[:16],
            self._read(resource, *_VALUES),
            {key: self._read(resource, *paths) for key, paths in _FIELDS.items()} | {"end": end and end[:16]},
        )

    def _name(self, resource: Json) -> str:
        """Return a resource's name. A dose that has only a formulary code is named by that."""
        if drug := resource.get("medicationReference"):
            return self._drug_name(drug["reference"])

        return str(self._read(resource, "code", "medicationCodeableConcept", "resourceType"))

    def _drug_name(self, reference: str) -> str:
        drug = self.resources[reference]
        if parts := drug.get("ingredient"):
            return " + ".join(self._drug_name(part["itemReference"]["reference"]) for part in parts)
        return str(next(one["value"] for one in drug["identifier"] if one["system"].endswith("-name")))
