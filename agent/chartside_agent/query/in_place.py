"""Decides whether a tube, a line or a ventilator is in use, in a chart that has no device record of it.

Such a chart shows a ventilator as a procedure that lasts, and a drain by its placement or its output.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from chartside_agent.chart.caveats import UndecidedReason
from chartside_agent.chart.entries import MIN_TIME, Entry, source_entries
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.names import Label, fold
from chartside_agent.query.name_filter import filter_by_name
from chartside_agent.query.selection import Selection, Undecided, select_all
from chartside_agent.query.syntax import Call
from chartside_agent.query.views.lines import PLACEMENTS, find_signs

_ABOUT_NOW = {"active", "current", "day"}
_ABOUT_THE_COURSE = _ABOUT_NOW | {"stopped", "since_stopped", "duration", "end"}
_VENTILATION, _INTUBATION = "mechanical ventilation", "intubation"
_AIRWAYS = {
    "devices": {"ventilator": _VENTILATION, "endotracheal tube": _INTUBATION},
    "procedures": {_VENTILATION: _VENTILATION, _INTUBATION: _INTUBATION},
}
_MAX_AIRWAY_AGE = timedelta(days=30)
_REMOVAL = re.compile(r"\bremov|\bdiscontinu")


async def account_for_use(found: Selection, source: Call, calls: Sequence[Call]) -> Selection:
    """Return what a query for a named device's state should start from, in place of `found`."""
    steps = {step.name for step in calls}
    if source.name not in _AIRWAYS or not source.args or steps.isdisjoint(_ABOUT_THE_COURSE):
        return found
    if ventilated := await _select_ventilation(found, source):
        return ventilated
    if source.name != "devices" or steps.isdisjoint(_ABOUT_NOW) or any(e.active for e in found.entries):
        return found
    signs = await _find_signs_of(found, [str(name) for name in source.args])
    return found.with_undecided(map(_as_unknown, signs))


async def _select_ventilation(found: Selection, source: Call) -> Selection | None:
    """Select the periods of invasive ventilation, if the query is about that or about the tube."""
    chart = found.chart
    concept = chart.profile.names.concept(str(source.args[0]), found.kind.domain)
    asked = _AIRWAYS[source.name].get(concept.name) if concept and len(source.args) == 1 else None
    if not asked or (source.name == "devices" and found.entries):
        return None
    procedures = await select_all(chart, KINDS["procedures"])
    ventilation = filter_by_name(procedures, [_VENTILATION])
    periods = tuple(entry for entry in ventilation.entries if _lasts(entry))
    # With a tracheostomy, a patient is ventilated and not intubated.
    if asked == _INTUBATION and filter_by_name(procedures, ["tracheostomy"]).entries:
        periods = ()
    events = filter_by_name(procedures, [_VENTILATION, _INTUBATION, "extubation"]).entries
    ends = [entry.end or entry.time for entry in (*periods, *(e for e in events if e.series == "extubation"))]
    since = max([chart.clock.now - _MAX_AIRWAY_AGE, *(end.start for end in ends if end)])
    unclosed = [
        _as_unknown(replace(entry, series=None))
        for entry in events
        if entry.series != "extubation" and entry.time and entry.time.start > since
    ]
    if not periods:
        return found.with_undecided(unclosed) if unclosed else None
    selection = replace(
        ventilation, entries=periods, singular="period of invasive ventilation",
        plural="periods of invasive ventilation",
    )  # fmt: skip
    if not (latest := periods[-1]).active:
        return selection.with_undecided(unclosed)
    removals = (entry.time for entry in events if entry.series == "extubation")
    if latest.time and any(time and time.start > latest.time.start for time in removals):
        left_open = replace(latest, active=None)
        doubt = Undecided(
            left_open, UndecidedReason.UNKNOWN_STATUS, "An extubation is recorded after it began."
        )
        return replace(selection, entries=periods[:-1]).with_undecided([doubt])
    return selection


def _lasts(procedure: Entry) -> bool:
    """Whether it is recorded as a period, and not as a billing code's one date."""
    return bool(procedure.active or (procedure.end and procedure.end != procedure.time))


async def _find_signs_of(found: Selection, names: Sequence[str]) -> list[Entry]:
    """Return the recent placements and outputs of the named devices, unless a removal came after them."""
    chart = found.chart

    def is_named(text: str) -> bool:
        return any(chart.profile.names.resolve(name, [Label(text)], "devices").labels for name in names)

    parts = await find_signs(await select_all(chart, KINDS["devices"]))
    signs = source_entries(line for part in parts for line in part.entries)
    removals = [
        e.time
        for e in await chart.entries("procedures")
        if _REMOVAL.search(fold(e.name)) and is_named(e.name)
    ]
    removed = max(
        (time.start for time in (*removals, *(e.end for e in found.entries)) if time), default=MIN_TIME
    )
    return [
        sign
        for sign in signs
        if is_named(PLACEMENTS.get(sign.series or "", sign.name)) and sign.time and sign.time.start > removed
    ]


def _as_unknown(sign: Entry) -> Undecided:
    return Undecided(replace(sign, active=None), UndecidedReason.UNKNOWN_STATUS, "No removal is recorded.")
