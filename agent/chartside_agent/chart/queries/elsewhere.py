"""A name that is filed under another kind of entry is reported, not missed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS, MEASUREMENTS, Kind
from chartside_agent.chart.queries.naming import Named, name_entries, name_in_kind
from chartside_agent.chart.queries.selection import Aside, Selection, listed
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.concurrency import aside_if_many

_STUDIES = {"reports": "procedures", "procedures": "reports"}
"""One site files an echo or a mammogram as a report, and another as a procedure."""


async def look_elsewhere(selection: Selection, asked: Named) -> Selection:
    chart, kind = selection.chart, selection.kind
    if kind.name in MEASUREMENTS and asked.match.tier != "exact":
        await _refuse_wrong_kind(chart, kind, asked)
    if kind.name in _STUDIES and not asked.found:
        await _refuse_wrong_study(chart, kind, asked)
    # An order that has stopped says nothing of whether the drug is still taken at home.
    places = kind.elsewhere if not asked.found else ("home_meds",) if kind.name == "orders" else ()
    seen = {entry.reference for entry in (*asked.entries, *asked.related)}
    aside = list(selection.aside)
    await chart.gather(places)
    for other in (KINDS[name] for name in (*places, *([] if asked.found else [kind.name]))):
        entries = await _entries(chart, other)
        for entry in await aside_if_many(len(entries), list, _mentions(asked, kind, other, entries, chart)):
            if entry.reference not in seen:
                seen.add(entry.reference)
                aside.append(Aside(entry, "other_kind"))
    return await _noting_unread(replace(selection, aside=tuple(aside)), places)


async def _noting_unread(selection: Selection, places: Sequence[str]) -> Selection:
    """The kind that was asked about is whole, so "no" still holds of it. But it is less well checked."""
    gaps = {
        name: (await selection.chart.section(name)).gaps for name in places if name != selection.kind.name
    }
    if not (unread := [KINDS[name].many for name in gaps if gaps[name]]):
        return selection
    reasons = " ".join(dict.fromkeys(gap for some in gaps.values() for gap in some))
    return selection.warn("unread_elsewhere", f"It may be among the {listed(unread, last='or')}. {reasons}")


async def _refuse_wrong_kind(chart: Chart, kind: Kind, asked: Named) -> None:
    """Which kind a measurement is, the model can only guess. Tell it, and it tries again."""
    if kind.name in ("observations", "cultures"):
        return
    own = {entry.reference for entry in asked.entries}
    await chart.gather(MEASUREMENTS)
    for other in (KINDS[name] for name in MEASUREMENTS if name != kind.name):
        entries, lexicon = await _entries(chart, other), chart.profile.names
        named = await aside_if_many(len(entries), name_in_kind, asked.term, entries, other, lexicon)
        if named.match.tier == "exact" and any(entry.reference not in own for entry in named.entries):
            raise _misfiled(asked, kind, other)


async def _refuse_wrong_study(chart: Chart, kind: Kind, asked: Named) -> None:
    other = KINDS[_STUDIES[kind.name]]
    named = name_in_kind(asked.term, await chart.entries(other.name), other, chart.profile.names)
    if named.match.tier == "exact" and named.found:
        raise _misfiled(asked, kind, other)


def _misfiled(asked: Named, kind: Kind, other: Kind) -> QueryError:
    return QueryError(f'"{asked.term}" is not in {kind.name}(). It is in {other.name}().')


async def _entries(chart: Chart, kind: Kind) -> list[Entry]:
    entries = await chart.entries(kind.name)
    if kind.name != "observations":
        return entries
    # A susceptibility to vancomycin is no vancomycin level.
    below_cultures = {
        reference for culture in await chart.entries("cultures") for reference in culture.covers
    }
    return [entry for entry in entries if entry.reference not in below_cultures]


def _mentions(asked: Named, kind: Kind, other: Kind, entries: list[Entry], chart: Chart) -> Iterator[Entry]:
    """By the term in either kind's vocabulary, or by what the lexicon says goes with it."""
    lexicon = chart.profile.names
    terms = (asked.term, *(asked.match.concept.akin if asked.match.concept else ()))
    for term in terms:
        for named in (
            name_in_kind(term, entries, other, lexicon),
            name_entries(term, entries, kind.domain, lexicon),
        ):
            if named.match.tier != "near":
                yield from named.entries
                yield from named.related if other.name not in MEASUREMENTS else ()
