"""Guesses a site's time zone from the offsets in its records."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from chartside_agent.chart.entries import Entry
from chartside_agent.survey.report import ZoneGuess

# Many zones share their offsets, so the best known of each family is tried first.
_FAMILIAR = (
    "UTC", "America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Phoenix",
    "America/Anchorage", "Pacific/Honolulu", "America/Halifax", "America/Sao_Paulo", "Europe/London",
    "Europe/Berlin", "Europe/Helsinki", "Africa/Lagos", "Africa/Johannesburg", "Asia/Riyadh", "Asia/Dubai",
    "Asia/Kolkata", "Asia/Bangkok", "Asia/Singapore", "Asia/Tokyo", "Australia/Sydney", "Australia/Brisbane",
    "Pacific/Auckland",
)  # fmt: skip
_WITH_OFFSET = re.compile(r"(.{10})T(\d\d:\d\d).*([+-]\d\d:\d\d)")
_TIMES_TRIED = 200
_LEAST_FIT = 0.9
_MARGIN = 0.02
"""A familiar zone may fit this much worse: old records often follow today's daylight saving."""


def local_times(entries: Iterable[Entry]) -> dict[str, str]:
    """One time for each day and offset. A time in "Z" says nothing of where it was recorded."""
    found = (_WITH_OFFSET.fullmatch(entry.time.text) for entry in entries if entry.time)
    return {time[1] + time[3]: f"{time[1]}T{time[2]}{time[3]}" for time in found if time}


def guess_zone(times: Collection[str], present: str) -> ZoneGuess | None:
    """None where no zone fits, or the server keeps UTC. The profile's `present` zone is tried first."""
    if not times:
        return None
    tried = [datetime.fromisoformat(time) for time in sorted(times)[:: len(times) // _TIMES_TRIED + 1]]
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    fits = {name: _fit(ZoneInfo(name), tried) for name in (present, *_FAMILIAR, *places)}
    enough = max(max(fits.values()) - _MARGIN, _LEAST_FIT)
    best = next((name for name, fit in fits.items() if fit >= enough), "UTC")
    return None if best == "UTC" else ZoneGuess(name=best, fit=fits[best])


def _fit(zone: ZoneInfo, times: Collection[datetime]) -> float:
    return sum(time.astimezone(zone).utcoffset() == time.utcoffset() for time in times) / len(times)
