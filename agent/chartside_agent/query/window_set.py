"""Places an entry in or out of a set of time windows, by its time or by its link to a stay."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from chartside_agent.chart.caveats import UndecidedReason
from chartside_agent.chart.entries import MIN_TIME, Entry
from chartside_agent.chart.times import Moment, Window
from chartside_agent.query.selection import Verdict

StayLink = Callable[[Entry], bool | None]
"""Whether an entry is linked to the period's stay, or to another; None if its links don't say."""


class WindowSet:
    """Time windows, merged and sorted, so that one binary search places a time among many."""

    def __init__(self, windows: Iterable[Window], link: StayLink | None = None) -> None:
        self._link = link
        self._windows: list[Window] = []
        ordered = sorted((window for window in windows if window.exists), key=lambda w: w.start or MIN_TIME)
        self._openings = [window.start or MIN_TIME for window in ordered]
        for window in ordered:
            last = self._windows[-1] if self._windows else None
            if last and (last.end is None or (window.start or MIN_TIME) <= last.end):
                self._windows[-1] = replace(last, end=last.end and window.end and max(last.end, window.end))
            else:
                self._windows.append(window)
        self._starts = [window.start or MIN_TIME for window in self._windows]

    def contains(self, moment: Moment | None) -> Verdict:
        """Whether a time lies in a window. A missing time, or a date that straddles an edge, is undecided."""
        if moment is None:
            return UndecidedReason.UNCERTAIN_TIME if self._windows else False
        at = bisect_right(self._starts, moment.start)
        for window in self._windows[max(at - 1, 0) : at + 1]:
            if (holds := window.contains(moment)) is not False:
                return holds or UndecidedReason.UNCERTAIN_TIME
        return False

    def contains_start(self, entry: Entry) -> Verdict:
        """Whether the entry is linked to the stay or, if its links don't say, began in a window."""
        link = self._link(entry) if self._link else None
        return self.contains(entry.time) if link is None else link

    def share_of(self, start: datetime, end: datetime) -> float:
        """Return how much of a span lies in the windows, from 0 to 1."""
        overlaps = (min(end, w.end or end) - max(start, w.start or start) for w in self._windows)
        return sum((max(each, timedelta()) for each in overlaps), timedelta()) / (end - start)

    @property
    def is_by_time(self) -> bool:
        """Whether times alone place an entry, and no link to a stay."""
        return self._link is None

    def runs_into(self, entry: Entry) -> Verdict:
        """Whether the entry began before a window opened, and had not ended by then."""
        if (
            not entry.time
            or (not entry.end and entry.active is False)
            or (self._link and self._link(entry) is False)
        ):
            return False
        at = bisect_right(self._openings, entry.time.start)
        if at == len(self._openings) or (entry.end and entry.end.end <= self._openings[at]):
            return False
        return bool(entry.end or entry.active) or UndecidedReason.UNKNOWN_STATUS
