"""Medications. Ordered, given, held, dispensed and taken at home are five different things."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from chartside_agent.answers import Notice
from chartside_agent.chart.elements import every, first, label, name, number, text, why_void
from chartside_agent.chart.entries import UNNAMED, Citation, Entry
from chartside_agent.chart.names import Label
from chartside_agent.chart.readers.values import quantity, spell_quantity, spell_range
from chartside_agent.chart.readers.view import IN_FORCE, Linked, Reader, View
from chartside_agent.chart.units import spell_number
from chartside_agent.fhir.source import Resource

MIXTURE = "mixed with"
"""The detail that marks an ingredient. Its dose is the whole mixture's."""
HELD = "held or not given"
"""Why a dose is left out of those given."""

_DRUG_LINKS = ("medicationReference.reference", "ingredient.itemReference.reference")
_LINKS = (*_DRUG_LINKS, "reasonReference.reference")
_UNNAMED = Notice(code="unnamed", text="A medication's name could not be read from the server.")


@dataclass(frozen=True)
class _Drug:
    label: Label
    through: tuple[Citation, ...] = ()
    lost: bool = False
    """Its name is in a Medication that the server did not give."""


def _drugs(node: Linked, view: View) -> list[_Drug]:
    """A resource's drug, or each ingredient of a mixture that has no name of its own."""
    if named := label(first(node.resource, "medicationCodeableConcept")):
        return [_Drug(named)]
    reference = first(node.resource, "medicationReference")
    return _product(node.holder, reference, view) or [_Drug(UNNAMED)]


def _product(holder: Resource, reference: object, view: View, nested: bool = False) -> list[_Drug]:
    shown = [_Drug(Label(display))] if (display := text(reference, "display")) else []
    if not (found := view.follow(holder, reference)):
        return shown or ([_Drug(UNNAMED, lost=True)] if view.lacks(reference) else [])
    if named := _name_of(found.resource, view):
        return [_Drug(named, (found.cite(named.text),))]
    drugs: list[_Drug] = []
    for item in () if nested else every(found.resource, "ingredient"):
        coded = label(first(item, "itemCodeableConcept"))
        parts = _product(found.holder, first(item, "itemReference"), view, nested=True)
        drugs += [_Drug(coded)] if coded else parts or [_Drug(UNNAMED)]
    mixture = found.cite(" + ".join(drug.label.text for drug in drugs))
    return [replace(drug, through=(mixture, *drug.through)) for drug in drugs] or shown


def _name_of(medication: Resource, view: View) -> Label | None:
    coded = label(first(medication, "code"))
    identifiers = [(text(i, "system") or "", text(i, "value") or "") for i in every(medication, "identifier")]
    for system, value in identifiers:
        if value and system in view.profile.drug_name_systems:
            return Label(value, codes=frozenset(identifiers) | (coded.codes if coded else frozenset()))
    return coded


def _dosage(dosage: object) -> dict[str, Any]:
    """The entry fields for a Dosage, or for an administration's simpler form of one."""
    dose = first(dosage, "doseAndRate.doseQuantity", "dose")
    span = first(dosage, "doseAndRate.doseRange")
    fields = quantity(dose) or {"value": spell_range(span), "unit": text(span, "low.unit", "high.unit")}
    as_needed = first(dosage, "asNeededBoolean") is True or first(dosage, "asNeededCodeableConcept")
    frequency = _frequency(first(dosage, "timing")) or ""
    if as_needed and "as needed" not in frequency:
        frequency = f"{frequency} as needed".lstrip()
    details = {
        "route": name(dosage, "route"),
        "frequency": frequency,
        "rate": spell_quantity(_rate(dosage)),
        "instruction": text(dosage, "text"),
    }
    return fields | {"details": details}


def _dosages(dosages: list[object]) -> dict[str, Any]:
    """A taper or a split regimen has no one dose, so its value spells them all."""
    each = [_dosage(dosage) for dosage in dosages or [None]]
    dosed = [fields for fields in each if fields["value"] is not None]
    if len({(fields["value"], fields["unit"]) for fields in dosed}) < 2:
        return (dosed or each)[0]
    steps = (" ".join(filter(None, (_amount(f), f["details"]["frequency"]))) for f in dosed)
    return {"value": "; ".join(steps), "details": dosed[0]["details"] | {"frequency": None}}


def _amount(fields: dict[str, Any]) -> str:
    return spell_quantity(fields) or f"{fields['value']} {fields['unit'] or ''}".rstrip()


def _rate(dosage: object) -> dict[str, Any]:
    """The entry fields for a rate. A ratio of 1,000 mL to 8 h is 125 mL/h."""
    ratio = first(dosage, "doseAndRate.rateRatio", "rateRatio")
    amount, span = (quantity(first(ratio, side)) for side in ("numerator", "denominator"))
    if amount and span.get("value"):
        return {"value": amount["value"] / span["value"], "unit": f"{amount['unit']}/{span['unit']}"}
    return quantity(first(dosage, "doseAndRate.rateQuantity", "rateQuantity"))


def _frequency(timing: object) -> str | None:
    period, unit = number(timing, "repeat.period"), text(timing, "repeat.periodUnit")
    times = spell_number(number(timing, "repeat.frequency") or 1)
    return name(timing, "code") or (
        f"{times} every {spell_number(period)} {unit}" if period and unit else None
    )


def _reason(resource: Resource, view: View) -> tuple[str | None, tuple[Citation, ...]]:
    if stated := name(resource, "statusReason", "reasonCode") or text(resource, "reasonReference.display"):
        return stated, ()
    found = view.follow(resource, first(resource, "reasonReference"))
    if found and not why_void(found.resource) and (problem := name(found.resource, "code")):
        return problem, (found.cite(problem),)
    return None, ()


def _entries(resource: Resource, drugs: list[_Drug], view: View, **fields: Any) -> Iterator[Entry]:
    reason, explained_by = _reason(resource, view)
    details = fields.pop("details") | {"reason": reason}
    fields.setdefault("active", IN_FORCE.get(text(resource, "status") or ""))
    for drug in drugs:
        others = ", ".join(other.label.text for other in drugs if other is not drug)
        caution = _UNNAMED if drug.label is UNNAMED else None
        entry = view.entry(
            resource,
            drug.label,
            through=(*drug.through, *explained_by),
            details=details | {MIXTURE: others},
            caution=caution,
            **fields,
        )
        if drug.lost and not entry.left_out:
            view.gaps["The FHIR server did not give a Medication that the record refers to."] = None
        yield entry


def _read_request(request: Resource, view: View) -> Iterator[Entry]:
    periods = ("dosageInstruction.timing.repeat.boundsPeriod", "dispenseRequest.validityPeriod")
    never_placed = text(request, "status") == "draft" or text(request, "intent") in ("proposal", "option")
    forbidding = "an order not to give" if request.get("doNotPerform") is True else None
    return _entries(
        request,
        _drugs(Linked(request), view),
        view,
        time=view.moment(
            request,
            *(f"{period}.start" for period in periods),
            "dosageInstruction.timing.event",
            "authoredOn",
        ),
        end=view.moment(request, *(f"{period}.end" for period in periods)),
        left_out="a draft" if never_placed else forbidding,
        **_dosages(every(request, "dosageInstruction")),
    )


def _is_reported(request: Resource, view: View) -> bool:
    """https://hl7.org/fhir/us/core/medication-list.html: a request may only report what is taken at home."""
    reported = request.get("reportedBoolean") is True or "reportedReference" in request
    return reported or text(request, "intent") == "plan" or view.profile.kind_of(request) == "home_meds"


def _read_statement(statement: Resource, view: View) -> Iterator[Entry]:
    return _entries(
        statement,
        _drugs(Linked(statement), view),
        view,
        time=view.moment(statement, "effectiveDateTime", "effectivePeriod.start", "dateAsserted"),
        end=view.moment(statement, "effectivePeriod.end"),
        left_out="not taken" if text(statement, "status") == "not-taken" else None,
        **_dosages(every(statement, "dosage")),
    )


def _read_dispense(dispense: Resource, view: View) -> Iterator[Entry]:
    fields = _dosages(every(dispense, "dosageInstruction"))
    fields["details"]["quantity"] = spell_quantity(first(dispense, "quantity"))
    return _entries(
        dispense,
        _drugs(Linked(dispense), view),
        view,
        time=view.moment(dispense, "whenHandedOver", "whenPrepared"),
        left_out="not dispensed" if text(dispense, "status") in ("declined", "preparation") else None,
        **fields,
    )


def _was_held(dose: Resource, view: View) -> bool:
    return text(dose, "status") in ("not-done", "on-hold") or view.profile.kind_of(dose) == "held"


def _read_dose(dose: Resource, view: View) -> Iterator[Entry]:
    fields = _dosage(first(dose, "dosage"))
    drugs = _drugs(Linked(dose), view)
    if request := view.follow(dose, first(dose, "request")):
        drugs = _named_by_order(drugs, request, view)
        fields["details"]["route"] = fields["details"]["route"] or name(
            request.resource, "dosageInstruction.route"
        )
    if view.kind == "infusions":
        fields["details"]["dose"] = spell_quantity(first(dose, "dosage.dose"))
        fields |= _rate(first(dose, "dosage"))
    held = _was_held(dose, view)
    return _entries(
        dose,
        drugs,
        view,
        time=view.moment(dose, "effectiveDateTime", "effectivePeriod.start"),
        end=view.moment(dose, "effectivePeriod.end"),
        status="not-done" if held else text(dose, "status"),
        left_out=HELD if held and view.kind != "held" else None,
        **fields,
    )


def _named_by_order(drugs: list[_Drug], request: Linked, view: View) -> list[_Drug]:
    """A dose that carries only a formulary code takes its name from its order."""
    own = drugs[0].label
    if own is not UNNAMED and not any(code == own.text for _, code in own.codes):
        return drugs
    ordered = [drug for drug in _drugs(request, view) if drug.label is not UNNAMED]
    same = [drug for drug in ordered if drug.label.codes & own.codes]
    if not same and any(system in view.profile.drug_name_systems for system, _ in own.codes):
        return drugs
    chosen = same or (ordered if len(ordered) == 1 else [])
    return [_Drug(drug.label, (request.cite(drug.label.text), *drug.through)) for drug in chosen] or drugs


REQUESTS = Reader("MedicationRequest", _read_request, lambda r, view: not _is_reported(r, view), _LINKS)
REPORTED_REQUESTS = replace(REQUESTS, wants=_is_reported)
STATEMENTS = Reader("MedicationStatement", _read_statement, links=_LINKS)
DISPENSES = Reader("MedicationDispense", _read_dispense, links=_DRUG_LINKS)
DOSES = Reader("MedicationAdministration", _read_dose, links=("request.reference", *_DRUG_LINKS))
HELD_DOSES = replace(DOSES, wants=_was_held)
INFUSIONS = replace(DOSES, wants=lambda dose, view: bool(_rate(first(dose, "dosage"))))
FLUIDS_GIVEN = replace(DOSES, wants=lambda dose, view: view.profile.kind_of(dose) == "intake")
