"""Reduces entries to counts, totals and means, overall or per period."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast, get_args

from chartside_agent.answers import Scalar
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.names import Label, fold
from chartside_agent.chart.queries.fields import take
from chartside_agent.chart.queries.picks import last
from chartside_agent.chart.queries.pooling import noting_specimens, numeric
from chartside_agent.chart.queries.selection import Period, Selection, counted, listed
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.times import read_moment


def per(selection: Selection, period: str) -> Selection:
    """The next pick or aggregate applies to each "day", "month" or "year"."""
    if period not in get_args(Period):
        raise QueryError('per() takes "day", "month" or "year".')
    coarse = {"day": ("month", "year"), "month": ("year",), "year": ()}[period]
    dated = tuple(entry for entry in selection.entries if entry.time and entry.time.precision not in coarse)
    if left := len(selection.entries) - len(dated):
        selection = selection.warn(
            "uncertain_time", f"{left} of the {selection.many} belong to no known {period}."
        )
    return replace(selection, entries=dated, period=cast(Period, period))


def any(selection: Selection) -> Selection:
    """Whether there is one."""
    if selection.holds == "existence":
        return selection
    if not selection.kind.countable:
        return last(selection) if selection.kind.measured else selection
    selection = noting_specimens(selection)
    # "Was she in the ICU today?" is a yes for a stay that began last week. "Was it prescribed today?" is not.
    running = [a for a in selection.aside if a.why == "began_earlier" and selection.kind.name != "orders"]
    found = [*(aside.entry for aside in running), *(entry for entry in selection.entries if not entry.denial)]
    denials = tuple(entry for entry in selection.entries if entry.denial and not found)
    if found and (missing := set(selection.series) - {entry.series for entry in found}):
        selection = selection.warn("nothing_found", f"Nothing was found for {listed(sorted(missing))}.")
    result = computed(selection, bool(found), None, found or denials)
    return replace(
        reduced(replace(selection, period=None), [result], f"any {selection.one}"),
        holds="existence",
        series=(),
        needs_all=selection.needs_all,
        aside=tuple(
            a for a in selection.aside if a not in running and not (found and a.why == "related_names")
        ),
        backdrop=selection.backdrop or denials,
    )


def count(selection: Selection) -> Selection:
    """How many."""
    if selection.kind.name == "notes" and not selection.kind.countable:
        return selection
    selection = noting_specimens(selection)
    size: Callable[[Sequence[Entry]], int] = counted if selection.holds == "entries" else len
    groups = selection.groups() or [(None, [])]
    results = [computed(selection, size(entries), None, entries, period) for period, entries in groups]
    totals = reduced(selection, results, f"number of {selection.many}")
    return totals if selection.entries else replace(totals, series=(), period=None)


def distinct(selection: Selection) -> Selection:
    """Each name once; after a field, each value once."""
    many = selection.many
    if selection.holds == "entries":
        selection = take(
            replace(selection, entries=tuple(e for e in selection.entries if not e.denial)), "name"
        )
        many = f"names among the {many}"
    alike: dict[object, list[Entry]] = {}
    for period, entries in selection.groups():
        for entry in entries:
            value = fold(entry.value) if isinstance(entry.value, str) else entry.value
            alike.setdefault((period, value, entry.unit, entry.comparator), []).append(entry)
    unique = tuple(replace(same[0], series=None, inputs=tuple(same)) for same in alike.values())
    return replace(selection, entries=unique, series=(), one=f"distinct {many}", many=f"distinct {many}")


def sum(selection: Selection) -> Selection:
    """The total. Different units are totalled apart."""
    return _arithmetic(selection, math.fsum, "total")


def mean(selection: Selection) -> Selection:
    """The average."""
    return _arithmetic(selection, lambda values: math.fsum(values) / len(values), "mean")


def names(selection: Selection) -> Selection:
    """The names that the chart uses, commonest first, each with its count."""
    return _tally(selection, lambda entry: entry.name, f"names among the {selection.many}")


def kinds(selection: Selection) -> Selection:
    """The kinds of entry, each with its count: `chart().kinds()`."""
    return _tally(selection, lambda entry: entry.kind, f"kinds among the {selection.many}")


def computed(
    selection: Selection, value: Scalar, unit: str | None, inputs: Sequence[Entry], period: str | None = None
) -> Entry:
    """An entry that stands for a result."""
    named = dict.fromkeys(entry.name for entry in inputs)
    title = listed(named) if 0 < len(named) <= 2 else (inputs and inputs[0].series) or selection.kind.many
    return Entry(
        selection.kind.name,
        Label(title),
        reference="",
        time=read_moment(period, selection.chart.clock.zone),
        value=value,
        unit=unit,
        inputs=tuple(inputs),
        series=inputs[0].series if inputs else None,
    )


def reduced(selection: Selection, results: Sequence[Entry], reading: str) -> Selection:
    reading += f", for each {selection.period}" if selection.period else ""
    return replace(
        selection,
        entries=tuple(results),
        holds="values",
        needs_all=True,
        one=reading,
        many=reading,
        picked=False,
        latest=False,
        sentence=None,
        by_end=False,
    )


def _arithmetic(selection: Selection, combine: Callable[[list[float]], float], words: str) -> Selection:
    selection, groups = numeric(selection, bounds=False)
    results = []
    for period, entries in groups:
        unit = next((entry.unit for entry in entries if entry.unit), None)
        results.append(computed(selection, combine([e.number or 0 for e in entries]), unit, entries, period))
    return reduced(selection, results, f"{words} of the {selection.many}")


def _tally(selection: Selection, key: Callable[[Entry], str], reading: str) -> Selection:
    latest = {key(entry): entry for entry in selection.entries}
    results = [
        Entry(selection.kind.name, Label(name), "", value=total, inputs=(latest[name],))
        for name, total in Counter(map(key, selection.entries)).most_common()
    ]
    tallied = reduced(replace(selection, period=None), results, reading)
    return replace(tallied, holds="tally", series=())
