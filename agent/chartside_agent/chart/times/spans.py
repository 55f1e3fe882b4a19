"""Lengths of time: "48h", "two weeks", "6 months"."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

from chartside_agent.chart.times.moments import DAY, Clock
from chartside_agent.chart.times.words import COUNTS, LONGEST_PHRASE, UnreadablePhrase, counted, plain

_YEAR = 365.25 * DAY
_LONGEST = 200 * _YEAR
_LENGTHS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": DAY,
    "week": 7 * DAY,
    "month": _YEAR / 12,
    "year": _YEAR,
}
# A lone "m" is left out: it is written for both minutes and months.
_UNITS = {
    **{word: unit for unit in _LENGTHS for word in (unit, f"{unit}s")},
    **dict.fromkeys(("min", "mins"), "minute"),
    **dict.fromkeys(("h", "hr", "hrs"), "hour"),
    "d": "day",
    **dict.fromkeys(("w", "wk", "wks"), "week"),
    **dict.fromkeys(("mo", "mos", "mth", "mths"), "month"),
    **dict.fromkeys(("y", "yr", "yrs"), "year"),
}
_IDIOMS = {"half an hour": "30 min", "half hour": "30 min", "fortnight": "2 weeks", "a fortnight": "2 weeks"}
_SPAN = re.compile(rf"(?:(\d{{1,6}}(?:\.\d+)?)[ -]?|({'|'.join(COUNTS)})[ -])?([a-z]+)(?: period)?")


@dataclass(frozen=True)
class Span:
    amount: float
    unit: str

    def __str__(self) -> str:
        return counted(self.amount, self.unit)

    @property
    def length(self) -> timedelta:
        return self.amount * _LENGTHS[self.unit]

    @property
    def by_calendar(self) -> bool:
        """Whole days and longer keep the time of day; hours are elapsed time, whatever the clocks do."""
        return _LENGTHS[self.unit] >= DAY and self.amount.is_integer()

    def after(self, instant: datetime, clock: Clock) -> datetime:
        return self._move(instant, clock, 1)

    def before(self, instant: datetime, clock: Clock) -> datetime:
        return self._move(instant, clock, -1)

    def _move(self, instant: datetime, clock: Clock, sign: int) -> datetime:
        if not self.by_calendar:
            return instant.astimezone(UTC) + sign * self.length
        months = {"month": 1, "year": 12}.get(self.unit)
        step = relativedelta(months=sign * months * int(self.amount)) if months else sign * self.length
        return (instant.astimezone(clock.zone) + step).astimezone(UTC)


def span_in(words: str) -> Span | None:
    """The span that these plain words name. A unit alone is one of it, and a plural alone is too vague."""
    match = _SPAN.fullmatch(_IDIOMS.get(words, words))
    if not match or match[3] not in _UNITS:
        return None
    digits, count, unit = match.groups()
    if not (digits or count or unit in _LENGTHS):
        return None
    span = Span(float(digits or COUNTS.get(count, 1)), _UNITS[unit])
    return span if timedelta() < span.length <= _LONGEST else None


def read_span(text: str) -> timedelta:
    """A length of time. A month and a year have their mean lengths."""
    span = span_in(plain(text).removeprefix("within ")) if len(text) <= LONGEST_PHRASE else None
    if span is None:
        raise UnreadablePhrase(f'"{text[:LONGEST_PHRASE]}" is not a length of time. Try "48h" or "2 days".')
    return span.length
