"""Picks entries by their order in time or by their value. Every pick keeps ties."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.queries.pooling import noting_specimens, numeric
from chartside_agent.chart.queries.selection import Selection
from chartside_agent.chart.queries.syntax import QueryError


def first(selection: Selection, n: int = 1) -> Selection:
    """The earliest, or the n earliest."""
    _need_positive(n)
    return _by_time(selection, lambda times: times[:n], "first", n)


def last(selection: Selection, n: int = 1) -> Selection:
    """The latest, or the n latest."""
    _need_positive(n)
    return replace(_by_time(selection, lambda times: times[-n:], "latest", n), latest=True)


def nth(selection: Selection, n: int) -> Selection:
    """`nth(2)` is the second, `nth(-2)` the second to last."""
    if n == 0:
        raise QueryError("nth() counts from 1, or from -1 for the last.")
    place = n - 1 if n > 0 else n
    words = _ordinal(abs(n)) + (" latest" if n < 0 else "")
    return _by_time(selection, lambda times: [times[place]] if abs(n) <= len(times) else [], words, 1)


def min(selection: Selection) -> Selection:
    """The entries with the lowest value; add `.last().time` for when."""
    return _by_value(selection, builtins.min, "lowest")


def max(selection: Selection) -> Selection:
    """The entries with the highest value."""
    return _by_value(selection, builtins.max, "highest")


def latest_of_each(selection: Selection) -> Selection:
    """The latest entry of each name. A name that has only undated entries keeps them."""
    named = tuple(replace(entry, series=entry.name) for entry in selection.entries)
    latest = last(replace(selection, entries=named))
    found = {entry.name for entry in latest.entries}
    entries = (*latest.entries, *(entry for entry in named if entry.name not in found))
    reading = f"{latest.one}, for each name"
    return replace(latest, entries=entries, holds="rows", one=reading, many=reading)


def _by_time(
    selection: Selection, choose: Callable[[list[datetime]], Sequence[datetime]], words: str, n: int
) -> Selection:
    def pick(entries: Sequence[Entry]) -> list[Entry]:
        chosen = set(choose(sorted({entry.time.start for entry in entries if entry.time})))
        return [entry for entry in entries if entry.time and entry.time.start in chosen]

    selection = noting_specimens(selection)
    picked: list[Entry] = []
    for _, entries in selection.groups():
        # A reading that was not taken is not the latest value, though it is worth a mention.
        valued = [entry for entry in entries if entry.value is not None or not selection.kind.measured]
        dated = pick(valued or entries)
        if valued and any(entry.value is None for entry in pick(entries)) and selection.kind.measured:
            selection = selection.warn(
                "no_value", f"A {selection.kind.one} that has no value was passed over."
            )
        if len(entries) == 1 and choose([selection.chart.clock.now]):
            dated = entries  # the only one is the first and the last, whether or not it has a time
        elif undated := sum(not entry.time for entry in entries):
            text = f"{undated} of the {selection.many} have no time, and can't be put in order."
            selection = selection.unsure("uncertain_time", text)
        picked += dated
    each = f" of each {selection.period}" if selection.period else ""
    reading = f"{words} {n} {selection.many}{each}" if n > 1 else f"{words} {selection.one}{each}"
    span = sorted(entry.time.start for entry in picked if entry.time)

    def would_count(rival: Entry) -> bool:
        """It lies among those picked, or between them and the end that was counted from."""
        if not (rival.time and span):
            return True
        return rival.time.start >= span[0] if "latest" in words else rival.time.start <= span[-1]

    return _picked(selection, picked, reading, would_count, single=n == 1)


def _picked(
    selection: Selection,
    entries: list[Entry],
    reading: str,
    would_count: Callable[[Entry], bool],
    single: bool,
) -> Selection:
    """An entry of a related name is worth a mention only if it would have changed the pick."""
    aside = tuple(a for a in selection.aside if a.why != "related_names" or would_count(a.entry))
    picked = replace(selection, entries=tuple(entries), aside=aside, one=reading, many=reading, sentence=None)
    return replace(picked, compared=(), picked=single, latest=False, needs_all=True)


def _by_value(selection: Selection, best: Callable[..., tuple[float, int]], words: str) -> Selection:
    def rank(entry: Entry) -> tuple[float, int]:
        """`>100` ranks above 100, and `<5` below 5."""
        comparator = entry.comparator or ""
        return entry.number or 0, (">" in comparator) - ("<" in comparator)

    selection, groups = numeric(selection, bounds=True)
    picked = []
    for period, entries in groups:
        extreme = best(map(rank, entries))
        ties = [entry for entry in entries if rank(entry) == extreme]
        picked += ties[:1] if period else ties  # a series has one point a period
        if any(entry.comparator for entry in entries):
            selection = selection.warn(
                "not_numeric", f"Some results are only bounds, so the {words} is uncertain."
            )
    reading = f"{words} {selection.one}" + (f", for each {selection.period}" if selection.period else "")
    ranks = set(map(rank, picked))

    def would_count(rival: Entry) -> bool:
        return not ranks or (rival.number is not None and best(rank(rival), *ranks) == rank(rival))

    compared = tuple(entry for _, entries in groups for entry in entries)
    return replace(_picked(selection, picked, reading, would_count, single=True), compared=compared)


def _need_positive(n: int) -> None:
    if n < 1:
        raise QueryError("The number of entries must be 1 or more.")


def _ordinal(n: int) -> str:
    suffix = "th" if n % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
    return f"{n}{suffix}"
