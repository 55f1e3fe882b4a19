"""Queries that span several kinds: the whole chart, the fluid balance, and the summary."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from chartside_agent.chart.chart import Chart, in_order
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS, Kind
from chartside_agent.chart.queries import filters, picks, windows
from chartside_agent.chart.queries.selection import Caveats, Selection, listed
from chartside_agent.chart.queries.sources import everything
from chartside_agent.chart.units import unit_key

OVERVIEWS = {
    "chart": 'every kind of entry; with during("since yesterday"), what is new',
    "fluid_balance": "intake minus outputs; use during(), per() and sum()",
    "summary": "problems, allergies, medications, vitals, abnormal results and procedures; use during()",
}
_REPEATED_ELSEWHERE = ("observations", "infusions", "visits", "demographics")
_MILLILITRES = {"ml": 1, "cc": 1, "l": 1000}
_SECTION_LENGTH = 40


def _kind(name: str, noun: str, measured: bool = False) -> Kind:
    return Kind(name, noun, "results", (), OVERVIEWS.get(name, ""), measured=measured)


def _joined(chart: Chart, kind: Kind, parts: Sequence[Selection], entries: Sequence[Entry]) -> Selection:
    caveats = replace(reduce(Caveats.__or__, (part.caveats for part in parts)), doubts=())
    aside = tuple(aside for part in parts for aside in part.aside)
    return Selection(chart, kind, tuple(entries), kind.one, kind.many, aside, caveats=caveats)


async def whole_chart(chart: Chart) -> Selection:
    parts = [await everything(chart, kind) for kind in KINDS.values() if kind.name not in _REPEATED_ELSEWHERE]
    entries = [_brief(entry, part.kind.many) for part in parts for entry in part.entries]
    return _joined(chart, _kind("chart", "entry in the chart|entries in the chart"), parts, in_order(entries))


async def fluid_balance(chart: Chart) -> Selection:
    parts = [await everything(chart, KINDS[name]) for name in ("intake", "outputs")]
    volumes, other = [], []
    for entry in (entry for part in parts for entry in part.entries if entry.number is not None):
        if scale := _MILLILITRES.get(unit_key(entry.unit or "")):
            signed = (entry.number or 0) * (scale if entry.kind == "intake" else -scale)
            volumes.append(replace(entry, value=signed, unit="mL", inputs=(entry,)))
        else:
            other.append(entry.name)
    kind = _kind("fluid_balance", "intake or output|intakes, less the outputs,", measured=True)
    balance = _joined(chart, kind, parts, in_order(volumes))
    return (
        balance.warn("mixed_units", f"Not volumes, and so left out: {listed(other)}.") if other else balance
    )


async def summary(chart: Chart, periods: Sequence[str | Selection]) -> Selection:
    """Of the patient as they are now or, given a period, of what was recorded in it."""

    async def section(kind: str, timeless: bool = False) -> Selection:
        selection = await everything(chart, KINDS[kind])
        for period in () if timeless else periods:
            selection = await windows.during(selection, period)
        return selection

    problems, orders = await section("conditions"), await section("orders")
    results = latest_of_each(await section("labs")) if not periods else await section("labs")
    if not periods:
        problems = problems.keep(lambda entry: entry.active is not False, "")
        orders = filters.active(orders)
    sections = {
        "Problems": latest_of_each(problems),
        "Allergies": await section("allergies", timeless=True),
        "Medications ordered" if periods else "Active medications": latest_of_each(orders)
        if periods
        else orders,
        "Latest vitals": latest_of_each(await section("vitals")),
        "Abnormal results": latest_of_each(results.keep(lambda entry: entry.abnormal, "")),
        "Procedures": latest_of_each(await section("procedures")),
    }
    when = orders.many.removeprefix(orders.kind.many) if periods else ""
    entries = [
        _brief(entry, title)
        for title, part in sections.items()
        for entry in in_order(part.entries)[-_SECTION_LENGTH:]
    ]
    whole = _joined(chart, _kind("summary", "summary"), list(sections.values()), entries)
    if doubts := [
        doubt for doubt in orders.caveats.doubts if doubt.code in ("no_such_stay", "no_such_event")
    ]:
        whole = replace(whole.with_caveats(Caveats(doubts=tuple(doubts))), entries=())
    for title, part in sections.items():
        if len(part.entries) > _SECTION_LENGTH:
            whole = whole.warn("shortened", f"{title}: the latest {_SECTION_LENGTH} of {len(part.entries)}.")
    sentence = " ".join(
        f"{title}: {listed(entry.name for entry in reversed(in_order(part.entries))) or 'none recorded'}."
        for title, part in sections.items()
    )
    reading = f"summary of the chart{when}"
    aside = tuple(aside for aside in whole.aside if aside.why == "left_out")
    return replace(whole, one=reading, many=reading, sentence=sentence, aside=aside)


def together(parts: Sequence[Selection]) -> Selection:
    """Several queries answered at once, as rows in sections."""
    entries = [replace(entry, section=part.reading) for part in parts for entry in part.entries]
    readings = "; ".join(part.reading for part in parts)
    whole = _joined(parts[0].chart, _kind("together", "entry|entries"), parts, entries)
    for part in parts:
        if not part.entries or (part.caveats.doubts and not any(entry.value for entry in part.entries)):
            whole = whole.with_caveats(Caveats(warnings=part.caveats.doubts))
            whole = whole.warn("nothing_found", f"Nothing was found for: {part.reading}.")
            whole = replace(whole, entries=tuple(e for e in whole.entries if e.section != part.reading))
    compared = tuple(entry for part in parts for entry in part.compared)
    return replace(whole, one=readings, many=readings, compared=compared)


def latest_of_each(selection: Selection) -> Selection:
    """The latest entry of each name. A name that has only undated entries keeps them."""
    named = tuple(replace(entry, series=entry.name) for entry in selection.entries)
    latest = picks.last(replace(selection, entries=named))
    found = {entry.name for entry in latest.entries}
    reading = f"{latest.one}, for each name"
    return replace(
        latest,
        entries=(*latest.entries, *(entry for entry in named if entry.name not in found)),
        kind=replace(selection.kind, measured=False),
        one=reading,
        many=reading,
    )


def _brief(entry: Entry, section: str) -> Entry:
    value = (
        entry.value[:200] + "…" if isinstance(entry.value, str) and len(entry.value) > 200 else entry.value
    )
    return replace(entry, value=value, section=section, series=None)
