"""Filters by time: within a phrase's window, or before, during or after another event."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.queries.selection import Aside, Caveats, Selection, listed
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.times import (
    Moment,
    Stay,
    UnreadablePhrase,
    Window,
    from_arrival,
    read_phrase,
    read_span,
    spell,
)
from chartside_agent.concurrency import aside_if_many

Placing = Callable[[Entry], bool | None]
"""Whether an entry is in; None when its time is missing, or too coarse to tell."""

STAY_KINDS: dict[str, Literal["admission", "icu", "ed", "visit"]] = {
    "admissions": "admission", "icu_stays": "icu", "ed_visits": "ed", "visits": "visit",
}  # fmt: skip
_INSTANT = timedelta(microseconds=1)
_LONGEST = timedelta(days=365 * 200)


async def during(selection: Selection, when: str | Selection) -> Selection:
    """In a period as the clinician worded it, or within the periods of another query."""
    if isinstance(when, Selection):
        windows = [_window_of(event) for event in when.entries if event.time]
        selection = _anchored(selection, when)
        size, words = len(selection.entries) * len(windows), f"during the {when.reading}"
        return await aside_if_many(size, _within, selection, windows, lambda entry: None, words)
    try:
        phrase = read_phrase(when, selection.chart.clock)
        stays, gaps = await _stays(selection.chart) if phrase.needs_stays else ([], ())
        window = phrase.window(stays)
    except UnreadablePhrase as error:
        raise QueryError(str(error)) from None
    if "ICU" in window.description:  # only these stays can rest on a Location, which may be withheld
        gaps += (await selection.chart.section("icu_stays")).gaps
    selection = replace(
        selection.with_caveats(Caveats(gaps=gaps)), needs_all=selection.needs_all or bool(gaps)
    )
    if not window.exists:
        return _nowhere(selection, window.description)
    window = from_arrival(window, stays)
    linked = await _linked_to(window.stay, selection.chart) if window.stay else lambda entry: None
    return await aside_if_many(
        len(selection.entries), _within, selection, [window], linked, window.description
    )


def before(selection: Selection, event: Selection, within: str | None = None) -> Selection:
    """Before another query's event; `within="2 days"` bounds the gap."""
    return _beside(selection, event, within, "before")


def after(selection: Selection, event: Selection, within: str | None = None) -> Selection:
    """After the start of another query's event; `within="2 days"` bounds the gap."""
    return _beside(selection, event, within, "after")


def _beside(selection: Selection, event: Selection, within: str | None, side: str) -> Selection:
    try:
        reach = min(read_span(within), _LONGEST) if within else None
    except UnreadablePhrase as error:
        raise QueryError(str(error)) from None
    times = list({entry.time.start: entry.time for entry in event.entries if entry.time}.values())
    selection = _anchored(selection, event)
    if len(times) > 1 and not reach:
        text = f"There are {len(times)} {event.many}; the first, of {spell(times[0])}, was taken."
        selection, times = selection.warn("several_events", text), times[:1]
    days = [time for time in times if time.precision != "time"]
    if same := sum(any(d.start <= e.time.start < d.end for d in days) for e in selection.entries if e.time):
        text = f"The {event.one} has no time of day, so that day's entries are left out: {same}."
        selection = selection.unsure("uncertain_time", text)
    windows = [_side_of(time, side, reach) for time in times]
    dates = f" ({listed(map(spell, times), 3)})" if times else ""
    words = f"{f'within {within} ' if within else ''}{side} the {event.one}{dates}"
    return _placed(selection, lambda entry: _began_in(entry, windows), words)


def _side_of(time: Moment, side: str, reach: timedelta | None) -> Window:
    if side == "before":
        return Window(time.start - reach if reach else None, time.start, "")
    start = max(time.end, time.start + _INSTANT)
    return Window(start, start + reach if reach else None, "")


def _began_in(entry: Entry, windows: Sequence[Window]) -> bool | None:
    verdicts = {window.holds(entry.time) if entry.time else None for window in windows}
    return True if True in verdicts else None if None in verdicts else False


def _anchored(selection: Selection, event: Selection) -> Selection:
    selection = replace(selection.with_caveats(replace(event.caveats, doubts=())), needs_all=True)
    if any(entry.time for entry in event.entries):
        return selection
    return selection.doubt("no_such_event", f"The chart has no {event.one} with a time.")


def _nowhere(selection: Selection, description: str) -> Selection:
    return selection.keep(lambda entry: False, description).doubt(
        "no_such_stay", "The chart has no such stay or period."
    )


def _window_of(event: Entry) -> Window:
    assert event.time
    last = event.end or event.time
    end: datetime | None = max(last.end, last.start + _INSTANT)
    return Window(event.time.start, None if event.active and not event.end else end, "")


def _within(selection: Selection, windows: Sequence[Window], linked: Placing, words: str) -> Selection:
    def began_in(entry: Entry) -> bool | None:
        return _began_in(entry, windows) if (link := linked(entry)) is None else link

    def runs_into(entry: Entry) -> bool:
        return linked(entry) is not False and any(_was_running(entry, window) for window in windows)

    if selection.by_end:
        return _placed(selection, lambda entry: _began_in(replace(entry, time=entry.end), windows), words)
    if selection.kind.lasting:
        return _placed(selection, lambda entry: runs_into(entry) or began_in(entry), words)
    # "What is new" wants only beginnings.
    spanning = selection.entries if selection.kind.name in KINDS else ()
    earlier = [Aside(e, "began_earlier") for e in spanning if runs_into(e) and not began_in(e)]
    selection = _placed(selection, began_in, words)
    return replace(selection, aside=(*selection.aside, *earlier))


def _was_running(entry: Entry, window: Window) -> bool:
    """It began before the window opened, and had not ended by then."""
    if not entry.time or not window.start or entry.time.start >= window.start:
        return False
    return entry.end.end > window.start if entry.end else bool(entry.active)


def _placed(selection: Selection, placing: Placing, words: str) -> Selection:
    if unplaced := sum(placing(entry) is None for entry in selection.entries):
        text = f"{unplaced} of the {selection.many} have no time, or too coarse a one, to place {words}."
        selection = selection.unsure("uncertain_time", text)
    return selection.keep(placing, words)


async def _stays(chart: Chart) -> tuple[list[Stay], tuple[str, ...]]:
    stays: dict[tuple[str, datetime], Stay] = {}
    for kind, stay_kind in STAY_KINDS.items():
        for entry in await chart.entries(kind):
            if entry.time:
                end = entry.end.end if entry.end else None if entry.active else entry.time.end
                stay = Stay(stay_kind, entry.time.start, end, entry.reference)
                stays.setdefault((entry.reference, entry.time.start), stay)
    return list(stays.values()), (await chart.section("visits")).gaps


async def _linked_to(stay: Stay, chart: Chart) -> Placing:
    """A link to an encounter outranks a time: blood drawn in the emergency room belongs to its admission."""
    parents = {visit.reference: visit.encounter for visit in await chart.entries("visits")}
    admissions = {admission.reference for admission in await chart.entries("admissions")}
    if stay.kind != "admission" and stay.reference in admissions:
        return lambda entry: None  # only a part of that admission, so the link says nothing

    def linked(entry: Entry) -> bool | None:
        family = {entry.reference, entry.encounter, parents.get(entry.encounter or "")}
        if stay.reference in family:
            return True
        return False if stay.kind == "admission" and family & admissions else None

    return linked
