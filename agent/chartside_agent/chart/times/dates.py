"""Days, months and years: "03/04/2150", "4 March", "Monday", "last month", "this month/21"."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime

from dateutil.relativedelta import relativedelta

from chartside_agent.chart.times.moments import DAY, LENGTHS, Clock
from chartside_agent.chart.times.spans import span_in
from chartside_agent.chart.times.spelling import spell_day, spell_days, spell_month
from chartside_agent.chart.times.windows import Period
from chartside_agent.chart.times.words import MONTH_NUMBERS, WEEKDAY_NUMBERS

_STEPS_BACK = {"this": 0, "current": 0, "last": 1, "previous": 1, "prior": 1}
_WHICH = "|".join(_STEPS_BACK)
_DAYS_BACK = {
    **dict.fromkeys(("today", "tdy"), 0),
    **dict.fromkeys(("yesterday", "yday", "yest", "previous day"), 1),
    "day before yesterday": 2,
}
_SEASON_OPENS = 7
"""The month in which a northern flu season's vaccines begin."""
_PARTS = {
    # Four digits up to 1900 are a time of day.
    "Y": rf"(?P<year>(?!1900)(?:19|2\d)\d\d|(?:{_WHICH}) year)",
    "y": r"(?P<year>\d\d)",
    "M": rf"(?P<month>{'|'.join(MONTH_NUMBERS)})",
    "m": r"(?P<month>\d\d?)",
    "R": rf"(?P<month>(?:{_WHICH}) month)",
    "D": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "O": r"(?P<day>\d\d?)(?:st|nd|rd|th)",
    "e": r"(?P<either>\d\d?)",
    "o": r"(?P<other>\d\d?)",
    "/": "[/.-]",
    "_": "(?:[ /-]?| of )",
    " ": "(?:[ /-]| of )",
}
_FORMS = [
    re.compile("".join(_PARTS[letter] for letter in form))
    for form in (
        *("Y", "Y/m", "Y/m/D", "m/Y", "e/o/Y", "e/o/y", "e/o"),
        *("M", "M_Y", "Y M", "Y M D", "M_D", "D_M", "M_D Y", "D_M_Y", "M_D y", "D_M_y"),
        *("R", "R D", "D R", "O"),
    )
]


@dataclass(frozen=True)
class Near:
    """Picks among the periods that words such as "Monday" fit: the latest begun by this instant."""

    instant: datetime
    forward: bool = False
    """Pick the earliest that is not over instead, as for the far end of a range."""

    def pick(self, periods: Iterable[Period]) -> Period | None:
        if self.forward:
            fitting = [period for period in periods if period.end is None or period.end > self.instant]
        else:
            fitting = [period for period in periods if period.start <= self.instant]
        nearest = min(fitting, key=lambda period: abs(period.start - self.instant), default=None)
        return nearest and replace(nearest, recurs=True)


def date_in(words: str, clock: Clock, near: Near) -> Period | None:
    """The whole day, week, month or year that these words name."""
    return _relative(words, clock) or _weekday(words, clock, near) or _written(words, clock, near)


def whole(unit: str, first: date, clock: Clock) -> Period:
    """The day, month or year that begins on this date."""
    name = {"day": spell_day(first), "month": spell_month(first), "year": str(first.year)}[unit]
    return Period(clock.at(first), clock.at(first + LENGTHS[unit]), name, "on" if unit == "day" else "in")


def _several_days(noun: str, first: date, count: int, clock: Clock) -> Period:
    name = f"the {noun} of {spell_days(first, first + (count - 1) * DAY)}"
    return Period(clock.at(first), clock.at(first + count * DAY), name)


def _relative(words: str, clock: Clock) -> Period | None:
    today = clock.today
    if words in _DAYS_BACK:
        return whole("day", today - _DAYS_BACK[words] * DAY, clock)
    ago = re.fullmatch(r"(.+) (?:ago|back)", words)
    if ago and (span := span_in(ago[1])) and span.by_calendar:
        return whole("day", clock.day_of(span.before(clock.now, clock)), clock)
    if words in ("weekend", "this weekend", "last weekend", "past weekend", "this past weekend"):
        latest = today - (today.weekday() - 5) % 7 * DAY
        goes_on = today.weekday() >= 5 and words not in ("weekend", "this weekend")
        return _several_days("weekend", latest - (7 if goes_on else 0) * DAY, 2, clock)
    if match := re.fullmatch(rf"({_WHICH}) (?:flu |influenza )?season", words):
        year = today.year - (today.month < _SEASON_OPENS) - _STEPS_BACK[match[1]]
        first, end = date(year, _SEASON_OPENS, 1), date(year + 1, _SEASON_OPENS, 1)
        return _several_days("flu season", first, (end - first).days, clock)
    if match := re.fullmatch(rf"({_WHICH}) (?:calendar )?(week|month|year)", words):
        back, unit = _STEPS_BACK[match[1]], match[2]
        if unit == "week":
            return _several_days("week", today - (today.weekday() + 7 * back) * DAY, 7, clock)
        first = today.replace(day=1, month=1 if unit == "year" else today.month)
        return whole(unit, first - back * LENGTHS[unit], clock)
    if (match := re.fullmatch(r"(this|last) (\w+)", words)) and match[2] in MONTH_NUMBERS:
        month = MONTH_NUMBERS[match[2]]
        year = today.year - (match[1] == "last" and month >= today.month)
        return whole("month", date(year, month, 1), clock)
    return None


def _weekday(words: str, clock: Clock, near: Near) -> Period | None:
    match = re.fullmatch(r"(?:(last|past|this past)|this)? ?\b([a-z]+)(?: (.+))?", words)
    if not match or match[2] not in WEEKDAY_NUMBERS:
        return None
    weekday = WEEKDAY_NUMBERS[match[2]]
    if match[3]:
        dated = _written(match[3], clock, near)
        agrees = dated and dated.preposition == "on" and clock.day_of(dated.start).weekday() == weekday
        return dated if agrees else None
    if match[1]:
        return whole("day", clock.today - ((clock.today.weekday() - weekday) % 7 or 7) * DAY, clock)
    days = (clock.day_of(near.instant) + step * DAY for step in range(-7, 8))
    return near.pick(whole("day", day, clock) for day in days if day.weekday() == weekday)


def _written(words: str, clock: Clock, near: Near) -> Period | None:
    match = next(filter(None, (form.fullmatch(words) for form in _FORMS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    if "either" in parts:
        either, other = parts["either"], parts["other"]
        # 25/03 has one reading, whatever the site's habit.
        day_first = int(other) <= 12 if clock.day_first else int(either) > 12
        parts["day"], parts["month"] = (either, other) if day_first else (other, either)
    unit = "day" if "day" in parts else "month" if "month" in parts else "year"
    periods = []
    months = list(_months(parts.get("year"), parts.get("month"), clock, near))
    for year, month in months:
        with suppress(ValueError):  # 31 April, or 29 February in most years
            periods.append(whole(unit, date(year, month, int(parts.get("day", 1))), clock))
    return near.pick(periods) if len(months) > 1 else next(iter(periods), None)


def _months(year: str | None, month: str | None, clock: Clock, near: Near) -> Iterator[tuple[int, int]]:
    """Each year and month that the written ones can mean."""
    around = clock.day_of(near.instant)
    if month and month.endswith(" month"):
        day = clock.today - relativedelta(months=_STEPS_BACK[month.split()[0]])
        yield day.year, day.month
    elif year:
        yield _year(year, clock), _month(month or "1")
    elif month:
        # Leap years can be eight years apart.
        yield from ((around.year + step, _month(month)) for step in range(-8, 9))
    else:
        days = (around + relativedelta(months=step) for step in range(-2, 3))
        yield from ((day.year, day.month) for day in days)


def _month(word: str) -> int:
    return MONTH_NUMBERS.get(word) or int(word)


def _year(words: str, clock: Clock) -> int:
    this_year = clock.today.year
    if words.endswith(" year"):
        return this_year - _STEPS_BACK[words.split()[0]]
    return int(words) if len(words) == 4 else this_year - (this_year - int(words)) % 100
