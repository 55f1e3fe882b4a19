"""Operations that reduce entries to a yes or no, a count, a total or a mean, overall or for each period.

`any` and `sum` are operations here, so the built-in ones are reached through `builtins`.
"""

import builtins
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast, get_args

from chartside_agent.chart.caveats import CaveatCode, UndecidedReason
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.names import Label, fold
from chartside_agent.chart.times import Moment, parse_moment
from chartside_agent.chart.units import format_unit, is_additive
from chartside_agent.query.fields import take_field
from chartside_agent.query.numeric import pool_values, warn_of_mixed_specimens
from chartside_agent.query.picks import last
from chartside_agent.query.rendering import join_words
from chartside_agent.query.selection import Exclusion, Period, ResultType, Selection, Undecided, count_records
from chartside_agent.query.syntax import QueryError
from chartside_agent.schema import Scalar

_POINT_EVENT_KINDS = ("orders", "cultures", "reports", "tests")
"""The kinds that happen when they begin, though they then stay in force or pending."""


def per(selection: Selection, period: str) -> Selection:
    """The next pick or aggregate applies to each "day", "month" or "year"."""
    if period not in get_args(Period):
        raise QueryError('per() takes "day", "month" or "year".')
    coarse = {"day": ("month", "year"), "month": ("year",), "year": ()}[period]
    dated = selection.filter(
        lambda e: bool(e.time and e.time.precision not in coarse) or UndecidedReason.UNCERTAIN_TIME, ""
    )
    return replace(dated, period=cast(Period, period))


def any(selection: Selection) -> Selection:
    """Whether there is one."""
    if selection.result_type is ResultType.YES_OR_NO:
        return selection
    if not selection.kind.countable:
        return last(selection) if selection.kind.measured else selection
    selection = warn_of_mixed_specimens(selection)
    is_whole = (
        selection.kind.name not in _POINT_EVENT_KINDS
        and selection.result_type is ResultType.ENTRIES
        and not selection.picked
    )
    # "Was she in the ICU today?" is a yes for a stay that began last week. "Was it prescribed today?" is not.
    # Nor does an old condition that was never marked as resolved count as one of this month.
    earlier = [a for a in selection.excluded if a.why is Exclusion.BEGAN_EARLIER and is_whole]
    running = [item for item in earlier if item.entry.end or selection.kind.name != "conditions"]
    found = [*(item.entry for item in running), *(entry for entry in selection.entries if not entry.denial)]
    denials = tuple(entry for entry in selection.entries if entry.denial and not found)
    if found and (missing := set(selection.series) - {entry.series for entry in found}):
        selection = selection.warn(
            CaveatCode.NOTHING_FOUND, f"Nothing was found for {join_words(sorted(missing))}."
        )
    if found:  # one more record could not change a yes
        selection = replace(
            selection, undecided=tuple(record for record in selection.undecided if record.decisive)
        )
    else:
        unsure = (
            item.entry for item in selection.excluded if item.why is Exclusion.MAYBE_ONGOING and is_whole
        )
        selection = selection.with_undecided(
            Undecided(e, e.undecided or UndecidedReason.UNCERTAIN_STAY) for e in unsure
        )
    counted_too = set(map(id, running))
    result = result_entry(selection, bool(found), None, found or denials)
    return replace(
        with_results(replace(selection, period=None), [result], f"any {selection.singular}"),
        result_type=ResultType.YES_OR_NO,
        series=(),
        needs_all=selection.needs_all,
        excluded=tuple(
            a
            for a in selection.excluded
            if id(a) not in counted_too and not (found and a.why is Exclusion.RELATED_NAME)
        ),
        context_entries=selection.context_entries or denials,
    )


def count(selection: Selection) -> Selection:
    """How many."""
    if selection.kind.name == "notes" and not selection.kind.countable:
        return selection
    selection = warn_of_mixed_specimens(selection)
    size: Callable[[Sequence[Entry]], int] = (
        count_records if selection.result_type is ResultType.ENTRIES else len
    )
    if selection.reconciled and selection.result_type is ResultType.ENTRIES:
        size = _count_drugs
        drugs = {entry.drug for entry in selection.entries}
        selection = selection.rule_out(lambda entry: entry.drug is not None and entry.drug in drugs)
        # A name that is not understood may be a second record of another line's drug.
        if len(selection.entries) > 1:
            understands = selection.chart.profile.names.understands
            selection = selection.filter(
                lambda entry: understands(entry.label, "drugs") or UndecidedReason.UNNAMED, ""
            )
    groups = selection.groups() or [(None, [])]
    results = [result_entry(selection, size(entries), None, entries, period) for period, entries in groups]
    totals = replace(with_results(selection, results, f"number of {selection.plural}"), value_type="derived")
    return totals if selection.entries else replace(totals, series=(), period=None)


def count_panels(selection: Selection) -> Selection:
    """How many times a panel was done: the times at which most of the chart's tests of it have a result.

    If there is no such time, each test is counted by itself.
    """
    by_time: dict[Moment | None, list[Entry]] = {}
    for entry in selection.entries:
        by_time.setdefault(entry.time, []).append(entry)
    tests = len(selection.series)
    whole = {time for time, found in by_time.items() if 2 * len({e.series for e in found}) > tests}
    if tests < 2 or not whole or None in by_time:
        return count(selection)
    counted = [entry for entry in selection.entries if entry.time in whole]
    if apart := [entry.name for entry in selection.entries if entry.time not in whole]:
        text = f"Not counted, as measured apart from most of the panel: {join_words(apart, 4)}."
        selection = selection.warn(CaveatCode.RELATED_NAMES, text)
    selection = replace(selection, series=()).rule_out(lambda entry: entry.time in whole)
    result = replace(result_entry(selection, len(whole), None, counted), label=Label("Panels"), series=None)
    return replace(
        with_results(selection, [result], f"number of sets of {selection.plural}"), value_type="derived"
    )


def distinct(selection: Selection) -> Selection:
    """Each name once; after a field, each value once."""
    plural = selection.plural
    if selection.result_type is ResultType.ENTRIES:
        selection = take_field(
            replace(selection, entries=tuple(e for e in selection.entries if not e.denial)), "name"
        )
        plural = f"names among the {plural}"
    alike: dict[object, list[Entry]] = {}
    for period, entries in selection.groups():
        for entry in entries:
            value = fold(entry.value) if isinstance(entry.value, str) else entry.value
            alike.setdefault((period, value, entry.unit, entry.comparator), []).append(entry)
    unique = tuple(replace(same[0], series=None, inputs=tuple(same)) for same in alike.values())
    return replace(
        selection, entries=unique, series=(), singular=f"distinct {plural}", plural=f"distinct {plural}"
    )


def sum(selection: Selection) -> Selection:
    """The total. Concentrations and rates are never added."""
    if (
        selection.value_type == "recorded"
        and selection.entries
        and not builtins.any(map(_is_summable, selection.entries))
    ):
        text = f"These {selection.kind.plural} can't be added up, so this is the latest."
        return last(selection.warn(CaveatCode.NOT_ADDED, text))
    if selection.value_type == "recorded":
        selection = selection.filter(
            lambda entry: entry.number is None or _is_summable(entry) or UndecidedReason.MIXED_UNITS, ""
        )
    return _combine(selection, math.fsum, "total")


def mean(selection: Selection) -> Selection:
    """The average."""
    return _combine(selection, lambda values: math.fsum(values) / len(values), "mean")


def names(selection: Selection) -> Selection:
    """The names that the chart uses, commonest first, each with its count."""
    return _tally(selection, lambda entry: entry.name, f"names among the {selection.plural}")


def kinds(selection: Selection) -> Selection:
    """The kinds of entry, each with its count: `chart().kinds()`."""
    return _tally(selection, lambda entry: entry.kind, f"kinds among the {selection.plural}")


def result_entry(
    selection: Selection, value: Scalar, unit: str | None, inputs: Sequence[Entry], period: str | None = None
) -> Entry:
    """Build the entry that holds a computed value, and cites its inputs."""
    named = dict.fromkeys(entry.name for entry in inputs)
    title = (
        join_words(named) if 0 < len(named) <= 2 else (inputs and inputs[0].series) or selection.kind.plural
    )
    return Entry(
        selection.kind.name,
        Label(title),
        reference="",
        time=parse_moment(period, selection.chart.clock.zone),
        value=value,
        unit=unit,
        inputs=tuple(inputs),
        series=inputs[0].series if inputs else None,
    )


def with_results(selection: Selection, results: Sequence[Entry], reading: str) -> Selection:
    """Return the selection holding these computed entries, under a new reading."""
    reading += f", for each {selection.period}" if selection.period else ""
    return replace(
        selection,
        entries=tuple(results),
        result_type=ResultType.VALUES,
        needs_all=True,
        singular=reading,
        plural=reading,
        picked=False,
        latest=False,
        sentence=None,
        window_on="start",
    )


def _combine(selection: Selection, combine: Callable[[list[float]], float], words: str) -> Selection:
    """Combine the values of each pool into one result."""
    selection, pools = pool_values(selection, allow_bounds=False, adding=combine is math.fsum)
    results = [
        result_entry(selection, combine(pool.values), pool.unit, pool.entries, pool.period) for pool in pools
    ]
    return with_results(selection, results, f"{words} of the {selection.plural}")


def _is_summable(entry: Entry) -> bool:
    """Whether the value can be added: a dose, a volume, a time, or a part of a score, which has no unit."""
    if entry.kind == "infusions":
        return entry.unit is None or "/" not in entry.unit
    if entry.kind in ("labs", "vitals") or (entry.kind == "observations" and format_unit(entry.unit)):
        return is_additive(entry.unit)
    return True


def _count_drugs(entries: Sequence[Entry]) -> int:
    return len({entry.drug or entry.reference for entry in entries})


def _tally(selection: Selection, key: Callable[[Entry], str], reading: str) -> Selection:
    """Count the entries by `key`, commonest first. Each count cites its latest entry."""
    latest = {key(entry): entry for entry in selection.entries}
    results = [
        Entry(selection.kind.name, Label(name), "", value=total, inputs=(latest[name],))
        for name, total in Counter(map(key, selection.entries)).most_common()
    ]
    tallied = with_results(replace(selection, period=None), results, reading)
    return replace(tallied, result_type=ResultType.TALLY, series=())
