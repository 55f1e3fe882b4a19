"""Operations that filter by time: within a phrase's window, or before, during or after another event.

A phrase such as "this admission" needs the chart's stays, which are loaded here.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from functools import cache

from chartside_agent.chart.caveats import CaveatCode, UndecidedReason
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry, sort_by_time
from chartside_agent.chart.kinds import KINDS, MEDICATIONS, STAYS
from chartside_agent.chart.times import (
    Moment,
    Stay,
    TimePhrase,
    TimePhraseError,
    Window,
    extend_to_arrival,
    format_moment,
    parse_duration,
    parse_time_phrase,
)
from chartside_agent.chart.times.moments import StayKind
from chartside_agent.concurrency import to_thread_if_large
from chartside_agent.fhir.source import Gap
from chartside_agent.query.clinical.fluids import prorate
from chartside_agent.query.rendering import join_words
from chartside_agent.query.selection import (
    Caveats,
    Excluded,
    Exclusion,
    Predicate,
    Selection,
    Undecided,
    Verdict,
)
from chartside_agent.query.syntax import QueryError
from chartside_agent.query.window_set import StayLink, WindowSet

STAY_KINDS: dict[str, StayKind] = {
    "admissions": "admission", "icu_stays": "icu", "ed_visits": "ed", "visits": "visit",
}  # fmt: skip
_INSTANT = timedelta(microseconds=1)
_MAX_GAP = timedelta(days=365 * 200)
_BEGAN_EARLIER = (Exclusion.BEGAN_EARLIER, Exclusion.MAYBE_ONGOING)


_Timeline = Callable[[Entry], Sequence[WindowSet]]
"""Gives the windows in an entry's own time zone: one set for each version of the chart's stays."""


@dataclass(frozen=True)
class _ChartStays:
    """The chart's stays, in the form that time phrases need."""

    versions: Sequence[Sequence[Stay]] = ((),)
    """The stays that are certain, as recorded. Then, if that differs, all that could be, at their longest."""
    undated: Sequence[Entry] = ()
    gaps: tuple[Gap, ...] = ()
    _parents: Mapping[str, str | None] = field(default_factory=dict)
    _admissions: Set[str] = frozenset()

    def undated_candidates(self, window: Window) -> Iterator[Entry]:
        """Yield the stays with no start time that could be the one that the phrase names."""
        for entry in self.undated:
            if window.stay is None:
                could_be = not window.exists and entry.kind != "visits"
            else:
                is_current = window.stay.end is None
                could_be = STAY_KINDS[entry.kind] == window.stay.kind and not (
                    is_current and entry.active is False
                )
            if could_be:
                yield entry

    def link_to(self, stay: Stay | None) -> StayLink | None:
        """Return a test of whether an entry's encounter ties it to the stay, or None if links can't tell.

        A link outranks a time: blood drawn in the emergency room belongs to its admission.
        """
        if stay is None or (stay.kind != "admission" and stay.reference in self._admissions):
            return None  # the stay is part of an admission, and a link names only the whole

        def linked(entry: Entry) -> bool | None:
            family = {entry.reference, entry.encounter, self._parents.get(entry.encounter or "")}
            if stay.reference in family:
                return True
            return False if stay.kind == "admission" and not family.isdisjoint(self._admissions) else None

        return linked


async def during(selection: Selection, when: str | Selection) -> Selection:
    """In a period as the clinician worded it, or within the periods of another query."""
    if isinstance(when, Selection):
        periods = [WindowSet(_window_of(event) for event in when.entries if event.time)]
        words = f"during the {when.reading}"
        return await to_thread_if_large(
            selection.size, _filter_within, _with_event_caveats(selection, when), lambda entry: periods, words
        )
    chart = selection.chart
    try:
        phrase = parse_time_phrase(when, chart.clock)
        stays = await _load_stays(chart) if phrase.needs_stays else _ChartStays()
        latest = selection.entries[-1].time if selection.entries else None
        window = replace(phrase, clock=chart.clock.local_to(latest)).window(stays.versions[0])
    except TimePhraseError as error:
        raise QueryError(str(error)) from None
    gaps = stays.gaps
    if "ICU" in window.description:  # only these stays can rest on a Location, which may be withheld
        gaps += (await chart.entry_set("icu_stays")).gaps
    selection = replace(
        selection.with_caveats(Caveats(gaps=gaps)), needs_all=selection.needs_all or bool(gaps)
    )
    if not window.exists:
        selection = selection.doubt(CaveatCode.NO_SUCH_STAY, "The chart has no such stay or period.")
    words = extend_to_arrival(window, stays.versions[0]).description
    selection = await to_thread_if_large(
        selection.size, _filter_within, selection, _build_timeline(phrase, stays), words
    )
    rivals = (
        Undecided(stay, UndecidedReason.UNCERTAIN_TIME, decisive=True)
        for stay in stays.undated_candidates(window)
    )
    return replace(selection, undecided=(*selection.undecided, *rivals))


async def opening_of_period(chart: Chart, when: str, local_to: Moment | None) -> datetime | None:
    """Return when a phrase that `during()` has accepted opens, by the clock of a record; None if never."""
    phrase = replace(parse_time_phrase(when, chart.clock), clock=chart.clock.local_to(local_to))
    stays = await _load_stays(chart) if phrase.needs_stays else _ChartStays()
    starts = [extend_to_arrival(phrase.window(each), each).start for each in stays.versions]
    return min(filter(None, starts)) if all(starts) else None


def before(selection: Selection, event: Selection, within: str | None = None) -> Selection:
    """Before another query's event; `within="2 days"` bounds the gap."""
    return _filter_by_side(selection, event, within, "before")


def after(selection: Selection, event: Selection, within: str | None = None) -> Selection:
    """After the start of another query's event; `within="2 days"` bounds the gap."""
    return _filter_by_side(selection, event, within, "after")


def when_reported(selection: Selection) -> Selection:
    """Make later windows count a result when it was reported, however old its specimen.

    The host adds it to a question about new results.
    """
    return replace(selection, window_on="any_update")


def begun(selection: Selection) -> Selection:
    """Count only the stays that began in the window, and merely show one that was already under way.

    The host adds it to a question such as "admitted last night?".
    """
    earlier = tuple(item.entry for item in selection.excluded if item.why in _BEGAN_EARLIER)
    rest = tuple(item for item in selection.excluded if item.why not in _BEGAN_EARLIER)
    shown = () if selection.entries else earlier
    return replace(
        selection,
        excluded=rest,
        context_entries=shown,
        singular=f"start of a {selection.singular}" if shown else selection.singular,
    )


async def _load_stays(chart: Chart) -> _ChartStays:
    """Load the chart's stays. One with no recorded end may have lasted until the next began."""
    certain: dict[tuple[str, datetime], Stay] = {}
    widest: dict[tuple[str, datetime], Stay] = {}
    by_kind = {kind: await chart.entries(kind) for kind in STAY_KINDS}
    for kind, entries in by_kind.items():
        for entry, following in zip(entries, [*entries[1:], None], strict=False):
            if not entry.time:
                continue
            key, start = (entry.reference, entry.time.start), entry.time.start
            end = longest = entry.end.end if entry.end else None if entry.active else entry.time.end
            if not entry.end and not entry.active and kind in ("admissions", "icu_stays"):
                unknown = None if entry.active is None else chart.clock.now
                longest = following.time.start if following and following.time else unknown
            widest.setdefault(key, Stay(STAY_KINDS[kind], start, longest, entry.reference))
            if not entry.undecided:
                certain.setdefault(key, Stay(STAY_KINDS[kind], start, end, entry.reference))
    return _ChartStays(
        [list(certain.values())] if certain == widest else [list(certain.values()), list(widest.values())],
        [entry for entries in by_kind.values() for entry in entries if not entry.time],
        (await chart.entry_set("visits")).gaps,
        {visit.reference: visit.encounter for visit in by_kind["visits"]},
        {admission.reference for admission in by_kind["admissions"] if not admission.undecided},
    )


def _build_timeline(phrase: TimePhrase, stays: _ChartStays) -> _Timeline:
    clock = phrase.clock

    @cache
    def in_offset(offset: tzinfo | None) -> list[WindowSet]:
        own = replace(phrase, clock=clock.in_offset(offset)) if offset else phrase
        windows = dict.fromkeys(extend_to_arrival(own.window(reading), reading) for reading in stays.versions)
        return [WindowSet([window], stays.link_to(window.stay)) for window in windows]

    return lambda entry: in_offset(entry.time.offset if clock.floating and entry.time else None)


def _filter_by_side(selection: Selection, event: Selection, within: str | None, side: str) -> Selection:
    """Keep the entries that began "before" or "after" the event, as `side` says."""
    try:
        reach = min(parse_duration(within), _MAX_GAP) if within else None
    except TimePhraseError as error:
        raise QueryError(str(error)) from None
    times = list({entry.time.start: entry.time for entry in event.entries if entry.time}.values())
    selection = _with_event_caveats(selection, event)
    if len(times) > 1 and not reach:
        text = f"There are {len(times)} {event.plural}; the first, of {format_moment(times[0])}, was taken."
        selection, times = selection.warn(CaveatCode.SEVERAL_EVENTS, text), times[:1]
    periods = WindowSet(_window_beside(time, side, reach) for time in times)
    days = WindowSet(Window(time.start, time.end, "") for time in times if time.precision != "time")

    def verdict(entry: Entry) -> Verdict:
        """An entry on the day of an event that has no time of day could lie on either side."""
        placed = periods.contains_start(entry)
        return (
            UndecidedReason.UNCERTAIN_TIME
            if placed is False and days.contains_start(entry) is not False
            else placed
        )

    dates = f" ({join_words(map(format_moment, times), 3)})" if times else ""
    return selection.filter(
        verdict, f"{f'within {within} ' if within else ''}{side} the {event.singular}{dates}"
    )


def _window_beside(time: Moment, side: str, reach: timedelta | None) -> Window:
    if side == "before":
        return Window(time.start - reach if reach else None, time.start, "")
    start = max(time.end, time.start + _INSTANT)
    return Window(start, start + reach if reach else None, "")


def _with_event_caveats(selection: Selection, event: Selection) -> Selection:
    """Add the caveats of the event that a window rests on, and a doubt if there is no such event."""
    selection = replace(selection.with_caveats(replace(event.caveats, doubts=())), needs_all=True)
    undated = [
        Undecided(entry, UndecidedReason.UNCERTAIN_TIME, decisive=True)
        for entry in event.entries
        if not entry.time
    ]
    if event.entries:
        return replace(selection, undecided=(*selection.undecided, *undated))
    return selection.doubt(CaveatCode.NO_SUCH_EVENT, f"The chart has no {event.singular}.")


def _window_of(event: Entry) -> Window:
    """Return the window that an event covers. It is open-ended while the event goes on."""
    assert event.time
    last = event.end or event.time
    end: datetime | None = max(last.end, last.start + _INSTANT)
    return Window(event.time.start, None if event.active and not event.end else end, "")


def _filter_within(selection: Selection, timeline: _Timeline, words: str) -> Selection:
    """Keep the entries in the timeline's windows. One on which two versions disagree is undecided."""

    def placed(entry: Entry, periods: WindowSet) -> Verdict:
        if selection.window_on == "end":
            return periods.contains_start(replace(entry, time=entry.end))
        verdict = periods.contains_start(entry)
        if verdict is not True and selection.window_on == "any_update":
            stopped = entry.end if entry.kind in MEDICATIONS and not entry.active else None
            return (
                any(periods.contains(moment) is True for moment in (entry.reported, stopped) if moment)
                or verdict
            )
        return (
            (periods.runs_into(entry) or verdict)
            if verdict is not True and selection.kind.lasting
            else verdict
        )

    def verdict(entry: Entry) -> Verdict:
        first, *others = timeline(entry)
        own = placed(entry, first)
        return UndecidedReason.UNCERTAIN_STAY if others and placed(entry, others[0]) != own else own

    selection, crossing = prorate(selection, lambda entry: timeline(entry)[0])
    kept = selection.filter(verdict, words)
    if crossing:
        text = "A fluid that ran across the period's edge is counted in proportion."
        kept = replace(kept, entries=sort_by_time((*kept.entries, *crossing))).warn(CaveatCode.PRORATED, text)
    if selection.window_on == "any_update":
        return replace(
            kept, entries=tuple(_with_report_time(entry, timeline(entry)[0]) for entry in kept.entries)
        )
    if selection.window_on == "end" or selection.kind.lasting or selection.kind.name not in KINDS:
        return kept
    return _exclude_earlier(
        kept, selection, lambda e: (ran := timeline(e)[0].runs_into(e)) and verdict(e) is False and ran
    )


def _with_report_time(entry: Entry, periods: WindowSet) -> Entry:
    """Add the time of its report to an older entry, to show why it is among the new."""
    if (
        entry.reported
        and periods.contains_start(entry) is not True
        and periods.contains(entry.reported) is True
    ):
        return replace(
            entry, details={**entry.details, "reported": f"reported {format_moment(entry.reported)}"}
        )
    return entry


def _exclude_earlier(kept: Selection, whole: Selection, runs_into: Predicate) -> Selection:
    """Note the entries that began earlier and ran into the window.

    They don't match, but `any()` may count them.
    """
    is_stay = whole.kind.name in STAYS
    earlier = []
    for entry in (*whole.entries, *(record.entry for record in whole.undecided if is_stay)):
        if (entry.end or entry.active or is_stay) and (verdict := runs_into(entry)):
            earlier.append(
                Excluded(
                    entry,
                    Exclusion.BEGAN_EARLIER
                    if verdict is True and not entry.undecided
                    else Exclusion.MAYBE_ONGOING,
                )
            )
    return replace(kept, excluded=(*kept.excluded, *earlier))
