"""Story time.

A story writes a moment as a day and a time of day: `-3 14:20` is three days before day 0. Day 0 is the day of
the latest morning round, and no story goes past that round. So at any hour the whole story has happened, its
laboratory results are the same, and routine charting fills the time from the round to now.
"""

import re
from datetime import UTC, date, datetime, time, timedelta

MORNING_ROUND = timedelta(hours=8)


def read_moment(written: object) -> timedelta:
    """Turn `-3 14:20`, or a bare day such as `-400`, into wall-clock time since the start of day 0."""
    match = re.fullmatch(r"(-?\d+)(?: +([01]\d|2[0-3]):([0-5]\d))?", str(written))
    if not match:
        raise ValueError(f"{written!r} is not a moment: write a day and a time, such as -3 14:20")
    day, hour, minute = (int(part or 0) for part in match.groups())
    moment = timedelta(days=day, hours=hour, minutes=minute)
    if moment > MORNING_ROUND:
        raise ValueError(f"{written!r} may not have happened yet: a story ends at 0 08:00")
    return moment


class Clock:
    """Gives story moments their dates, in the time zone of `now`."""

    def __init__(self, now: datetime) -> None:
        if now.utcoffset() is None:
            raise ValueError("`now` has no time zone: pass datetime.now().astimezone(), for example")
        wall = now.replace(tzinfo=None)
        self._zone = now.tzinfo
        self._day_zero = datetime.combine((wall - MORNING_ROUND).date(), time())
        self.now = wall - self._day_zero

    def day(self, moment: timedelta) -> date:
        return (self._day_zero + moment).date()

    def instant(self, moment: timedelta) -> str:
        wall = self._day_zero + moment
        # A time that daylight saving skips becomes the first that exists, which keeps events in order.
        while (local := self._localised(wall)).replace(tzinfo=None) != wall:
            wall += timedelta(minutes=1)
        return local.isoformat(timespec="seconds")

    def period(self, start: timedelta, end: timedelta | None) -> dict[str, str]:
        return {"start": self.instant(start)} | ({} if end is None else {"end": self.instant(end)})

    def _localised(self, wall: datetime) -> datetime:
        return wall.replace(tzinfo=self._zone).astimezone(UTC).astimezone(self._zone)
