"""Times and parts of a day: "06:40 yesterday", "this am", "overnight", "3 hours ago"."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from chartside_agent.chart.times.dates import Near, date_in
from chartside_agent.chart.times.moments import DAY, Clock, read_moment
from chartside_agent.chart.times.spans import span_in
from chartside_agent.chart.times.spelling import spell_between, spell_instant
from chartside_agent.chart.times.windows import Period

_MINUTE = timedelta(minutes=1)

# The morning starts at midnight, because morning bloods are drawn long before dawn.
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "pm": (12, 24), "night": (19, 31)}
_NIGHT_BEGINS, _NIGHT_ENDS = _HOURS["night"][0], _HOURS["night"][1] - 24
_SYNONYMS = {"am": "morning", "eve": "evening", "overnight": "night"}
_PART = "|".join([*_HOURS, *_SYNONYMS])
_LAST_NIGHT = re.compile(r"(?:last |past |previous |over )?night|overnight(?: last night)?|o/n")
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::[0-5]\d)?)? ?(?P<half>am|pm)"
    r"|(?P<hour24>\d\d?(?=:)|\d\d):?(?P<minute24>\d\d)(?::[0-5]\d)?(?: ?(?:h|hrs))?"
)
_NAMED_TIMES = {"midnight": time(0), "mn": time(0), "noon": time(12), "midday": time(12)}


def hours_in(words: str, clock: Clock, near: Near) -> Period | None:
    """The minute, or the part of a day, that these words name."""
    if words in ("now", "present", "right now"):
        return _minute(clock.now, clock)
    ago = re.fullmatch(r"(.+) (?:ago|back)", words)
    if ago and (span := span_in(ago[1])):
        instant = span.before(clock.now, clock)
        return Period(instant, instant, spell_instant(instant, clock), "on")
    if (moment := read_moment(words.upper(), clock.zone)) and moment.precision == "time":
        return _minute(moment.start, clock)
    if (time_of_day := _time_in(words)) is not None:
        around = clock.day_of(near.instant)
        return near.pick(_minute(_on(around + step * DAY, time_of_day, clock), clock) for step in (-1, 0, 1))
    return _shift(words, clock) or _part_of_day(words, clock, near) or _time_on_day(words, clock, near)


def _shift(words: str, clock: Clock) -> Period | None:
    """Shifts are taken to change as the night begins and ends."""
    if not (match := re.fullmatch(r"(?:this|current|(last|previous|prior)) shift", words)):
        return None
    days = (clock.today + step * DAY for step in (-1, 0, 1))
    changes = [clock.at(day, hour) for day in days for hour in (_NIGHT_ENDS, _NIGHT_BEGINS)]
    ends = bisect_right(changes, clock.now) - bool(match[1])
    start, end = changes[ends - 1 : ends + 1]
    return Period(start, end, f"the 12-hour shift ({spell_between(start, end, clock)})")


def _minute(instant: datetime, clock: Clock) -> Period:
    start = instant.astimezone(UTC).replace(second=0, microsecond=0)
    return Period(start, start + _MINUTE, spell_instant(start, clock), "on")


def _on(day: date, time_of_day: time, clock: Clock) -> datetime:
    return datetime.combine(day, time_of_day, clock.zone).astimezone(UTC)


def _time_in(words: str) -> time | None:
    if not (match := _TIME.fullmatch(words)):
        return _NAMED_TIMES.get(words)
    hour, minute = int(match["hour"] or match["hour24"]), int(match["minute"] or match["minute24"] or 0)
    if match["half"]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    return time(hour, minute) if hour < 24 and minute < 60 else None


def _day_in(words: str, clock: Clock, near: Near) -> Period | None:
    period = date_in(words, clock, near)
    return period if period and period.preposition == "on" else None


def _part_of_day(words: str, clock: Clock, near: Near) -> Period | None:
    if _LAST_NIGHT.fullmatch(words):
        return _part("night", clock.today - DAY, clock)
    if words == "tonight":
        small_hours = clock.now < clock.at(clock.today, _NIGHT_ENDS)
        return _part("night", clock.today - DAY if small_hours else clock.today, clock)
    if words in ("last evening", "last eve"):
        return _part("evening", clock.today - DAY, clock)
    if match := re.fullmatch(rf"(?:this )?({_PART})", words):
        return _part(match[1], clock.today, clock)
    match = re.fullmatch(rf"(?P<day>.+?) (?:in |at )?(?P<part>{_PART})", words) or re.fullmatch(
        rf"(?P<part>{_PART}) (?:of |on )?(?P<day>.+)", words
    )
    if match and (day := _day_in(match["day"], clock, near)):
        return replace(_part(match["part"], clock.day_of(day.start), clock), recurs=day.recurs)
    return None


def _part(word: str, day: date, clock: Clock) -> Period:
    part = _SYNONYMS.get(word, word)
    start, end = (clock.at(day + hour // 24 * DAY, hour % 24) for hour in _HOURS[part])
    noun = "afternoon and evening" if part == "pm" else part
    return Period(start, end, f"the {noun} ({spell_between(start, end, clock)})")


def _time_on_day(words: str, clock: Clock, near: Near) -> Period | None:
    for time_words, day_words in _halves(words):
        time_of_day = _time_in(time_words)
        if time_of_day is None:
            continue
        day = _day_in(day_words, clock, near) or _part_of_day(day_words, clock, near)
        if day is None or day.end is None:
            continue
        # "2am last night" is on the night's second date.
        for step in (0, 1):
            instant = _on(clock.day_of(day.start) + step * DAY, time_of_day, clock)
            if day.start <= instant < day.end:
                return replace(_minute(instant, clock), recurs=day.recurs)
    return None


def _halves(words: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the words in two, in both orders."""
    for gap in re.finditer(r" (?:at |on )?", words):
        left, right = words[: gap.start()], words[gap.end() :]
        yield right, left
        yield left, right
