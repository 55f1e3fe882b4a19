"""Takes one field of each entry, or a span of time."""

from dataclasses import replace
from datetime import datetime

from chartside_agent.answers import Scalar
from chartside_agent.chart.entries import Entry, recorded
from chartside_agent.chart.kinds import MEDICATIONS, STAYS
from chartside_agent.chart.queries.selection import Caveats, Selection
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.times import Moment
from chartside_agent.chart.units import SPAN_UNITS

FIELDS = (
    "name", "value", "unit", "time", "end", "status", "flag", "range", "dose", "route", "frequency", "rate",
    "specimen", "organism", "susceptibility", "reaction", "severity", "site", "reason", "type", "source",
    "disposition", "service",
)  # fmt: skip


def value_of(entry: Entry, field: str) -> Scalar | None:
    if field in ("time", "end"):
        moment = entry.time if field == "time" else entry.end
        return moment.text if moment else None
    if field == "value" or (field == "dose" and entry.kind in MEDICATIONS and entry.kind != "infusions"):
        return entry.value
    if field == "rate" and entry.kind == "infusions":
        return entry.value
    own = {
        "name": entry.name,
        "unit": entry.unit,
        "status": entry.status,
        "flag": entry.flag,
        "range": entry.range,
    }
    return own[field] if field in own else entry.details.get(field)


def take(selection: Selection, field: str) -> Selection:
    if field in ("organism", "susceptibility"):
        return _parts(selection, field)
    taken = []
    for entry in selection.entries:
        if (value := value_of(entry, field)) is None:
            continue
        measure = field in ("value", "dose", "rate") and value is entry.value
        plain = entry if measure else replace(entry, unit=None, comparator=None, range=None, flag=None)
        if field in ("time", "end"):
            plain = replace(plain, time=entry.end if field == "end" else entry.time, end=None, active=None)
        taken.append(replace(plain, value=value, inputs=(entry,)))
    if field == "end":
        taken.sort(key=lambda entry: entry.time.start if entry.time else selection.chart.clock.now)
    words = "discharge time" if field == "end" and selection.kind.name in STAYS else field
    selection = _noting_blanks(
        selection, len(taken), "has not ended" if field == "end" else f"records no {field}"
    )
    return _derived(selection, taken, words, is_time=field in ("time", "end"))


def duration(selection: Selection, unit: str = "days") -> Selection:
    """From start to end, or to now while it lasts: minutes, hours, days, weeks, months or years."""
    now = selection.chart.clock.now
    spans = []
    for entry in selection.entries:
        if entry.time and (entry.end or (entry.active and entry.time.start <= now)):
            seconds = _elapsed(selection, entry.time.start, entry.end.start if entry.end else now)
            spans.append(_span(entry, seconds, unit))
            selection = _noting_precision(selection, unit, entry.time, entry.end)
            if not entry.end:
                selection = selection.warn("ongoing", "It has not ended, so this is the time so far.")
    return _derived(_noting_blanks(selection, len(spans), "has no start and end"), spans, "duration")


def ago(selection: Selection, unit: str = "hours") -> Selection:
    """Time since it happened."""
    now = selection.chart.clock.now
    past = [(entry, entry.time) for entry in selection.entries if entry.time and entry.time.start <= now]
    selection = _noting_precision(selection, unit, *(time for _, time in past))
    spans = [_span(entry, _elapsed(selection, time.start, now), unit) for entry, time in past]
    selection = _noting_blanks(selection, len(spans), "has no time, or is dated in the future")
    return _derived(selection, spans, "time", joined_by="since")


def until(selection: Selection, event: Selection, unit: str = "hours") -> Selection:
    """Time from it to another query's one event."""
    times = {entry.time.start: entry.time for entry in event.entries if entry.time}
    if len(times) > 1:
        raise QueryError(f"until() needs one event, not {len(times)}. Add .first() or .last() to it.")
    spans = [
        replace(
            _span(entry, _elapsed(selection, entry.time.start, end), unit), inputs=(entry, *event.entries)
        )
        for entry in selection.entries
        for end in times
        if entry.time
    ]
    selection = _noting_precision(selection, unit, *times.values(), *(e.time for e in selection.entries))
    selection = _derived(selection.with_caveats(event.caveats), spans, "time", joined_by="from")
    return replace(
        selection, one=f"{selection.one} to the {event.one}", many=f"{selection.many} to the {event.one}"
    )


def unsure_negatives(selection: Selection) -> Selection:
    """A culture that is still incubating, partly read or in unclear free text is not a negative one."""
    unsure = tuple(
        e.caution for e in selection.entries if e.kind == "cultures" and not e.abnormal and e.caution
    )
    pending = tuple(caution for caution in unsure if caution.code != "free_text")
    return selection.with_caveats(Caveats(doubts=unsure, warnings=pending))


def _parts(selection: Selection, field: str) -> Selection:
    if selection.kind.name != "cultures" or selection.kind.domain == "drugs":
        raise QueryError(f"Only cultures() have .{field}.")
    found = []
    for entry in selection.entries:
        parts = entry.parts if selection.kind.domain == "specimens" else (entry,)
        if field == "susceptibility":
            parts = tuple(tested for organism in parts for tested in organism.parts)
        found += [replace(part, series=entry.series, inputs=tuple(recorded([entry]))) for part in parts]
    narrowed = _derived(unsure_negatives(selection), found, field, joined_by="found by")
    # The culture stays in view when it grew nothing: it is the evidence for "no organism".
    backdrop = selection.entries if selection.picked and not found else selection.backdrop
    if field == "organism":
        return replace(narrowed, kind=replace(selection.kind, domain="organisms"), backdrop=backdrop)
    kind = replace(selection.kind, domain="drugs", countable=False)
    return replace(narrowed, kind=kind, holds="entries", backdrop=backdrop)


def _elapsed(selection: Selection, start: datetime, end: datetime) -> float:
    if selection.chart.profile.shifted_dates:
        # Python subtracts two times of one zone by the wall clock.
        start, end = (time.astimezone(selection.chart.clock.zone) for time in (start, end))
    return (end - start).total_seconds()


def _span(entry: Entry, seconds: float, unit: str) -> Entry:
    unit = unit.lower().removesuffix("s") + "s"
    if unit not in SPAN_UNITS:
        raise QueryError(f"The unit must be one of {', '.join(SPAN_UNITS)}.")
    value = seconds / SPAN_UNITS[unit]
    return replace(entry, value=value, unit=unit, comparator=None, range=None, flag=None, inputs=(entry,))


def _noting_precision(selection: Selection, unit: str, *moments: Moment | None) -> Selection:
    if any(moment and moment.precision != "time" for moment in moments):
        return selection.warn(
            "uncertain_time", f"A date has no time of day, so the {unit} count from its start."
        )
    return selection


def _noting_blanks(selection: Selection, kept: int, because: str) -> Selection:
    if kept == len(selection.entries):
        return selection
    text = f"A matching {selection.kind.one} {because}."
    noted = selection.unsure("missing_field", text)
    return noted if kept else replace(noted, backdrop=selection.entries)


def _derived(
    selection: Selection, entries: list[Entry], words: str, joined_by: str = "of", is_time: bool = False
) -> Selection:
    return replace(
        selection,
        entries=tuple(entries),
        holds="times" if is_time else "values",
        one=f"{words} {joined_by} the {selection.one}",
        many=f"{words} {joined_by} the {selection.reading}",
    )
