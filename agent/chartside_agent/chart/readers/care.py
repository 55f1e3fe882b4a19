"""Reads what was done or is planned: procedures, vaccines, devices, reports, test orders and care plans."""

from collections.abc import Iterator
from dataclasses import replace

from chartside_agent.chart.elements import (
    get_all,
    get_first,
    get_name,
    get_text,
    reference_target,
    reference_targets,
)
from chartside_agent.chart.entries import UNNAMED, Entry
from chartside_agent.chart.modifiers import effect_of, status_of
from chartside_agent.chart.names import Label
from chartside_agent.chart.readers.base import UNFINISHED, ReadContext, ResourceReader, reason_links
from chartside_agent.chart.readers.observations import EFFECTIVE_PATHS
from chartside_agent.fhir.resources import Resource


def _build_entry(
    resource: Resource, label: Label, context: ReadContext, times: tuple[str, ...], **details: str | None
) -> Entry:
    """Build an entry timed by the first of the paths in `times`. A period's start brings its end too."""
    ends = (path.removesuffix("start") + "end" for path in times if path.endswith(".start"))
    reason, explained_by = context.reason(resource)
    return context.build_entry(
        resource,
        label,
        time=context.moment(resource, *times),
        end=context.moment(resource, *ends),
        reported=context.moment(resource, "issued"),
        citations=explained_by,
        indications=context.indications(resource),
        details={"site": get_name(resource, "bodySite", "site"), "reason": reason, **details},
    )


def _read_procedure(procedure: Resource, context: ReadContext) -> Iterator[Entry]:
    times = ("performedDateTime", "performedPeriod.start", "performedString")
    details = {"outcome": get_name(procedure, "outcome"), "type": get_name(procedure, "category")}
    entry = _build_entry(procedure, context.label(procedure, "code"), context, times, **details)
    links = reference_targets(procedure, "report", "basedOn")
    yield replace(entry, links=links) if links else entry


def _read_vaccine(dose: Resource, context: ReadContext) -> Iterator[Entry]:
    times = ("occurrenceDateTime", "occurrenceString")
    yield _build_entry(
        dose, context.label(dose, "vaccineCode"), context, times, route=get_name(dose, "route")
    )


def _device_label(device: Resource, context: ReadContext) -> Label:
    label, own = context.label(device, "type"), get_text(device, "deviceName.name")
    if not own:
        return label
    return Label(own) if label is UNNAMED else replace(label, aliases=(*label.aliases, own))


def _read_device(device: Resource, context: ReadContext) -> Iterator[Entry]:
    yield _build_entry(
        device, _device_label(device, context), context, (), maker=get_text(device, "manufacturer")
    )


def _read_device_use(use: Resource, context: ReadContext) -> Iterator[Entry]:
    device = context.follow(use, get_first(use, "device"))
    display = get_text(use, "device.display")
    label = _device_label(device.resource, context) if device else Label(display) if display else UNNAMED
    entry = _build_entry(use, label, context, ("timingDateTime", "timingPeriod.start", "recordedOn"))
    covers = tuple(filter(None, [reference_target(get_first(use, "device"))]))
    yield replace(entry, covers=covers, citations=(device.cite(label.text),) if device else ())


def _read_report(report: Resource, context: ReadContext) -> Iterator[Entry]:
    entry = _build_entry(
        report, context.label(report, "code"), context, EFFECTIVE_PATHS, type=get_name(report, "category")
    )
    results = ", ".join(filter(None, (get_text(result, "display") for result in get_all(report, "result"))))
    yield replace(
        entry,
        value=get_text(report, "conclusion") or get_name(report, "conclusionCode"),
        active=entry.status in UNFINISHED,
        covers=tuple(filter(None, map(reference_target, get_all(report, "basedOn")))),
        details={**entry.details, **({"results": results} if results else {})},
    )


def _read_request(request: Resource, context: ReadContext) -> Iterator[Entry]:
    label = context.label(request, "code")
    times = ("authoredOn", "occurrenceDateTime", "occurrencePeriod.start")
    due = get_text(request, "occurrenceDateTime", "occurrencePeriod.start")
    entry = _build_entry(request, label, context, times, type=get_name(request, "category"), due=due)
    if request.get("doNotPerform") is True:
        entry = replace(entry, label=Label(f"Do not perform: {label.text}"))
        if context.kind == "code_status":  # an order not to resuscitate is the status itself
            entry = replace(
                entry, left_out=effect_of(request, context.profile, ignoring="doNotPerform").left_out
            )
    if (get_text(request, "intent") or "").casefold() in ("filler-order", "instance-order"):
        entry = replace(entry, part_of=reference_target(get_first(request, "basedOn")))
    yield replace(entry, value=entry.name) if context.kind == "code_status" else entry


def _read_care_plan(plan: Resource, context: ReadContext) -> Iterator[Entry]:
    categories = [context.label({"category": concept}, "category") for concept in get_all(plan, "category")]
    # Every US Core plan has the category "assess-plan", which tells nothing about it.
    specific = [label for label in categories if all(code != "assess-plan" for _, code in label.codes)]
    title = get_text(plan, "title")
    label = (
        Label(title, tuple(c.text for c in specific)) if title else next(iter(specific), Label("Care plan"))
    )
    activities = ", ".join(
        dict.fromkeys(filter(None, map(_describe_activity, get_all(plan, "activity.detail"))))
    )
    entry = _build_entry(plan, label, context, ("period.start", "created"), activities=activities)
    yield replace(entry, value=get_text(plan, "description"))


def _describe_activity(detail: object) -> str | None:
    what = get_name(detail, "code") or get_text(detail, "description")
    if not what or (get_text(detail, "status") or "").casefold() in ("cancelled", "entered-in-error"):
        return None
    return f"Do not: {what}" if get_first(detail, "doNotPerform") is True else what


def _is_of_kind(resource: Resource, context: ReadContext, usual: str) -> bool:
    """Whether the site's rules, or failing those `usual`, put the resource in the context's kind."""
    return (context.profile.kind_of(resource) or usual) == context.kind


PROCEDURES = ResourceReader(
    "Procedure",
    _read_procedure,
    lambda found, context: _is_of_kind(found, context, "procedures"),
    optional_links=reason_links,
)
SERVICE_REQUESTS = ResourceReader(
    "ServiceRequest",
    _read_request,
    lambda found, context: _is_of_kind(found, context, "tests"),
    optional_links=reason_links,
)
VACCINES = ResourceReader("Immunization", _read_vaccine, optional_links=reason_links)
DEVICES = ResourceReader("Device", _read_device)
DEVICE_USES = ResourceReader("DeviceUseStatement", _read_device_use, links=("device.reference",))
REPORTS = ResourceReader("DiagnosticReport", _read_report)
UNFINISHED_REPORTS = replace(
    REPORTS, accepts=lambda report, context: status_of(report, context.profile) in UNFINISHED
)
CARE_PLANS = ResourceReader("CarePlan", _read_care_plan, optional_links=reason_links)
