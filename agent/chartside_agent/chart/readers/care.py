"""What was done or is planned: procedures, vaccines, devices, reports, tests ordered and care plans."""

from collections.abc import Iterator
from dataclasses import replace

from chartside_agent.chart.elements import every, first, name, target, text
from chartside_agent.chart.entries import UNNAMED, Entry
from chartside_agent.chart.names import Label
from chartside_agent.chart.readers.observations import EFFECTIVE
from chartside_agent.chart.readers.view import IN_FORCE, UNFINISHED, Reader, View
from chartside_agent.fhir.source import Resource

_NEVER_HAPPENED = {"not-done": "not done", "preparation": "only planned", "draft": "a draft"}


def _entry(
    resource: Resource, label: Label, view: View, times: tuple[str, ...], **details: str | None
) -> Entry:
    """`times` are paths in order of preference. One that is the start of a period gives the end too."""
    status = text(resource, "status") or ""
    ends = (path.removesuffix("start") + "end" for path in times if path.endswith(".start"))
    return view.entry(
        resource,
        label,
        time=view.moment(resource, *times),
        end=view.moment(resource, *ends),
        active=IN_FORCE.get(status),
        left_out=_NEVER_HAPPENED.get(status),
        details={
            "site": name(resource, "bodySite", "site"),
            "reason": name(resource, "reasonCode") or text(resource, "reasonReference.display"),
            **details,
        },
    )


def _read_procedure(procedure: Resource, view: View) -> Iterator[Entry]:
    times = ("performedDateTime", "performedPeriod.start")
    yield _entry(procedure, view.label(procedure, "code"), view, times, outcome=name(procedure, "outcome"))


def _read_vaccine(dose: Resource, view: View) -> Iterator[Entry]:
    times = ("occurrenceDateTime",)
    yield _entry(dose, view.label(dose, "vaccineCode"), view, times, route=name(dose, "route"))


def _device_label(device: Resource, view: View) -> Label:
    label, own = view.label(device, "type"), text(device, "deviceName.name")
    if not own:
        return label
    return Label(own) if label is UNNAMED else replace(label, aliases=(*label.aliases, own))


def _read_device(device: Resource, view: View) -> Iterator[Entry]:
    yield _entry(device, _device_label(device, view), view, (), maker=text(device, "manufacturer"))


def _read_device_use(use: Resource, view: View) -> Iterator[Entry]:
    device = view.follow(use, first(use, "device"))
    display = text(use, "device.display")
    label = _device_label(device.resource, view) if device else Label(display) if display else UNNAMED
    entry = _entry(use, label, view, ("timingDateTime", "timingPeriod.start", "recordedOn"))
    covers = tuple(filter(None, [target(first(use, "device"))]))
    yield replace(entry, covers=covers, through=(device.cite(label.text),) if device else ())


def _read_report(report: Resource, view: View) -> Iterator[Entry]:
    entry = _entry(report, view.label(report, "code"), view, EFFECTIVE, type=name(report, "category"))
    results = ", ".join(filter(None, (text(result, "display") for result in every(report, "result"))))
    yield replace(
        entry,
        value=text(report, "conclusion") or name(report, "conclusionCode"),
        active=entry.status in UNFINISHED,
        covers=tuple(filter(None, map(target, every(report, "basedOn")))),
        details={**entry.details, **({"results": results} if results else {})},
    )


def _read_request(request: Resource, view: View) -> Iterator[Entry]:
    label = view.label(request, "code")
    times = ("authoredOn", "occurrenceDateTime", "occurrencePeriod.start")
    due = text(request, "occurrenceDateTime", "occurrencePeriod.start")
    entry = _entry(request, label, view, times, type=name(request, "category"), due=due)
    if request.get("doNotPerform") is True:
        entry = replace(entry, label=Label(f"Do not perform: {label.text}"))
        entry = entry if view.kind == "code_status" else replace(entry, left_out="an order not to perform")
    yield replace(entry, value=entry.name) if view.kind == "code_status" else entry


def _read_care_plan(plan: Resource, view: View) -> Iterator[Entry]:
    categories = [view.label({"category": concept}, "category") for concept in every(plan, "category")]
    # Every US Core plan has the category "assess-plan", which tells nothing about it.
    specific = [label for label in categories if all(code != "assess-plan" for _, code in label.codes)]
    title = text(plan, "title")
    label = (
        Label(title, tuple(c.text for c in specific)) if title else next(iter(specific), Label("Care plan"))
    )
    activities = name(plan, "activity.detail.code") or text(plan, "activity.detail.description")
    entry = _entry(plan, label, view, ("period.start", "created"), activities=activities)
    yield replace(entry, value=text(plan, "description"))


def _belongs(resource: Resource, view: View, usual: str) -> bool:
    return (view.profile.kind_of(resource) or usual) == view.kind


PROCEDURES = Reader("Procedure", _read_procedure, lambda found, view: _belongs(found, view, "procedures"))
SERVICE_REQUESTS = Reader("ServiceRequest", _read_request, lambda found, view: _belongs(found, view, "tests"))
VACCINES = Reader("Immunization", _read_vaccine)
DEVICES = Reader("Device", _read_device)
DEVICE_USES = Reader("DeviceUseStatement", _read_device_use, links=("device.reference",))
REPORTS = Reader("DiagnosticReport", _read_report)
UNFINISHED_REPORTS = replace(REPORTS, wants=lambda report, view: text(report, "status") in UNFINISHED)
CARE_PLANS = Reader("CarePlan", _read_care_plan)
