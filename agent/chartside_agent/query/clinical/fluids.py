"""The fluid balance, which is intake minus output in millilitres, and the share of a fluid in a period."""

from collections.abc import Callable
from dataclasses import replace

from chartside_agent.chart.caveats import CaveatCode, UndecidedReason
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry, sort_by_time
from chartside_agent.chart.kinds import KINDS, Kind
from chartside_agent.chart.names import Label
from chartside_agent.chart.units import convert, format_number, is_unit
from chartside_agent.concurrency import to_thread_if_large
from chartside_agent.query import aggregates
from chartside_agent.query.numeric import missing_number_verdict
from chartside_agent.query.rendering import join_words
from chartside_agent.query.selection import Selection, Verdict, join_selections, select_all
from chartside_agent.query.window_set import WindowSet

FLUID_BALANCE = Kind(
    "fluid_balance",
    "fluid balance|fluid balance",
    "results",
    (),
    'intake minus outputs, over during("…") or per("day")',
    measured=True,
)
FLUID_KINDS = ("intake", "outputs")


async def select_volumes(chart: Chart) -> Selection:
    """Select every intake and output in millilitres, with outputs negative."""
    parts = [await select_all(chart, KINDS[name]) for name in FLUID_KINDS]
    return await to_thread_if_large(sum(len(part.entries) for part in parts), _to_millilitres, parts)


def _to_millilitres(parts: list[Selection]) -> Selection:
    def verdict(entry: Entry) -> Verdict:
        if entry.number is None or entry.comparator:
            return UndecidedReason.NOT_NUMERIC if entry.comparator else missing_number_verdict(entry)
        if _millilitres_per_unit(entry):
            return True
        return False if entry.unit and is_unit(entry.unit) else UndecidedReason.MIXED_UNITS

    whole = join_selections(
        FLUID_BALANCE, parts, sort_by_time(entry for part in parts for entry in part.entries)
    )
    selection = whole.filter(verdict, "")
    signed = tuple(replace(e, value=_signed_volume(e), unit="mL", inputs=(e,)) for e in selection.entries)
    if other := [
        entry.name for entry in whole.entries if entry.number is not None and verdict(entry) is False
    ]:
        selection = selection.warn(
            CaveatCode.MIXED_UNITS, f"Not volumes, and so left out: {join_words(other)}."
        )
    return replace(selection, entries=signed)


def net(selection: Selection) -> Selection:
    """Total the signed volumes, for each period if there is one.

    A period with only intake or only output has no balance: outputs alone would pass for a large deficit.
    """
    groups = selection.groups()
    lopsided = [period or "" for period, entries in groups if len({entry.kind for entry in entries}) == 1]
    if lopsided:
        when = f" for {join_words(lopsided)}" if selection.period else ""
        selection = selection.warn_and_doubt(
            CaveatCode.ONE_SIDED, f"Only intake or only output is recorded{when}: no balance."
        )
    whole = [entry for period, entries in groups if (period or "") not in lopsided for entry in entries]
    totals = aggregates.sum(replace(selection, entries=tuple(whole)))
    entries = tuple(replace(total, label=Label("Fluid balance")) for total in totals.entries)
    reading = totals.singular.removeprefix("total of the ")
    sentence = None
    if len(entries) == 1 and not selection.period:
        signed = [entry.number or 0 for entry in whole]
        taken, lost = sum(v for v in signed if v > 0), -sum(v for v in signed if v < 0)
        sums = f"{format_number(taken, 0)} in, {format_number(lost, 0)} out"
        sentence = f"The {reading} is {taken - lost:+.0f} mL ({sums})."
    return replace(totals, entries=entries, singular=reading, plural=reading, sentence=sentence)


def prorate(selection: Selection, windows_of: Callable[[Entry], WindowSet]) -> tuple[Selection, list[Entry]]:
    """Take out the fluids that ran across a window's edge, and return the part of each that lies within."""
    if selection.kind.name not in ("intake", "fluid_balance"):
        return selection, []
    whole, parts, now = [], [], selection.chart.clock.now
    for entry in selection.entries:
        end = entry.end.start if entry.end else now if entry.active else None
        periods, share = windows_of(entry), 0.0
        if entry.kind == "intake" and entry.time and end and end > entry.time.start and periods.is_by_time:
            share = round(periods.share_of(entry.time.start, end), 6)
        if entry.number and 0 < share < 1:
            # A total by day must not put the part on the day before the window, when the fluid was hung.
            time = entry.end if entry.end and periods.contains(entry.end) else entry.time
            parts.append(replace(entry, value=round(entry.number * share, 3), time=time, inputs=(entry,)))
        else:
            whole.append(entry)
    return replace(selection, entries=tuple(whole)), parts


def _millilitres_per_unit(entry: Entry) -> float:
    return (entry.unit and convert(1, entry.unit, "mL")) or 0


def _signed_volume(entry: Entry) -> float:
    return (entry.number or 0) * _millilitres_per_unit(entry) * (1 if entry.kind == "intake" else -1)
