"""Turns what a query set aside, and its entries' own cautions, into warnings and doubts."""

from collections.abc import Sequence
from dataclasses import replace

from chartside_agent.chart.entries import Entry, recorded
from chartside_agent.chart.kinds import KINDS, MEDICATIONS
from chartside_agent.chart.queries.pooling import is_other_fluid, noting_specimens
from chartside_agent.chart.queries.rendering import lines
from chartside_agent.chart.queries.selection import Caveats, Selection, listed
from chartside_agent.chart.readers.medications import MIXTURE

_ONLY_IF_EMPTY = ("unclassified", "unread_elsewhere")


def settle(selection: Selection) -> Selection:
    selection = noting_specimens(selection)
    behind = list(recorded(selection.entries))
    selection = selection.with_caveats(Caveats(warnings=tuple(e.caution for e in behind if e.caution)))
    if selection.caveats.gaps:
        selection = selection.warn("partial_record", " ".join(selection.caveats.gaps))
    shows_amounts = any(entry.number is not None and entry.unit for entry in selection.entries)
    if shows_amounts and any(MIXTURE in entry.details for entry in behind):
        text = "A dose is that of a whole mixture, and may belong to another of its ingredients."
        selection = selection.warn("mixture", text)
    if selection.is_empty:
        return _with_aside(selection)
    present = {entry.series for entry in behind}
    if missing := [series for series in selection.series if series not in present]:
        selection = selection.warn("nothing_found", f"Nothing was found for {listed(missing)}.")
    warnings = tuple(warning for warning in selection.caveats.warnings if warning.code not in _ONLY_IF_EMPTY)
    return _with_aside(replace(selection, caveats=replace(selection.caveats, warnings=warnings)))


def _with_aside(selection: Selection) -> Selection:
    def aside(why: str) -> list[Entry]:
        return [each.entry for each in selection.aside if each.why == why]

    empty, kind = selection.is_empty, selection.kind
    if entries := aside("left_out"):
        why = listed(entry.left_out or "" for entry in entries)
        selection = selection.warn("left_out", f"Left out as {why}: {_count(entries)}.")
    # Beside a blood result, the urine test of the same name is only noise.
    if entries := [e for e in aside("related_names") if empty or not (kind.measured and is_other_fluid(e))]:
        selection = selection.unsure("related_names", f"Not counted: {_latest(entries)}.")
    if empty and (entries := aside("other_kind")):
        places = listed(KINDS[entry.kind].many for entry in entries)
        text = f"Found among the {places} instead: {_latest(entries)}."
        # Ordered is not given, so an order doesn't put "not given" in doubt.
        settled = kind.name in ("given", "held") and all(entry.kind in MEDICATIONS for entry in entries)
        selection = (selection.warn if settled else selection.unsure)("other_kind", text)
    if (entries := aside("began_earlier")) and (empty or kind.name != "conditions"):
        text = f"Under way then, but begun earlier, so not counted: {_count(entries)}."
        selection = selection.unsure("began_earlier", text)
    return selection


def _count(entries: Sequence[Entry]) -> str:
    names = listed((entry.name for entry in entries), 4)
    return f"{len(entries)} {'entry' if len(entries) == 1 else 'entries'} ({names})"


def _latest(entries: Sequence[Entry]) -> str:
    return lines(list({entry.name: entry for entry in entries}.values()), 4)
