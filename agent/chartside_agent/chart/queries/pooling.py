"""What must be said, or kept apart, before values are compared or added."""

from collections.abc import Sequence

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.names import fold
from chartside_agent.chart.queries.selection import Selection, listed
from chartside_agent.chart.units import unit_key

_BLOOD = ("blood", "serum", "plasma")


def numeric(selection: Selection, bounds: bool) -> tuple[Selection, list[tuple[str | None, list[Entry]]]]:
    """The groups of entries that hold numbers in one unit, each with its period.

    `bounds` lets in results such as `>100`, which can be a maximum but can't be added.
    """
    selection = noting_specimens(selection)
    groups, skipped = [], []
    for period, entries in selection.groups():
        usable = [e for e in entries if e.number is not None and (bounds or not e.comparator)]
        skipped += [e for e in entries if e.number is None or (e.comparator and not bounds)]
        parts = by_unit(usable)
        if len(parts) > 1:
            units = listed(part[0].unit or "no unit" for part in parts)
            selection = selection.warn("mixed_units", f"The values are in {units}, and are kept apart.")
        groups += [(period, part) for part in parts]
    if skipped:
        shown = listed(
            (f"{e.comparator or ''}{e.value}"[:30] if e.value is not None else "no value" for e in skipped), 4
        )
        text = f"{len(skipped)} of the {selection.many} are not plain numbers, and are left out: {shown}."
        selection = selection.unsure("not_numeric", text)
    return selection, groups


def by_unit(entries: Sequence[Entry]) -> list[list[Entry]]:
    """A value with no unit goes with the rest, if the rest agree."""
    parts: dict[str | None, list[Entry]] = {}
    for entry in entries:
        parts.setdefault(unit_key(entry.unit) if entry.unit else None, []).append(entry)
    return [list(entries)] if len(parts) == 2 and None in parts else list(parts.values())


def noting_specimens(selection: Selection) -> Selection:
    """Urine and blood results of one name are never merged in silence."""
    if not selection.kind.measured:
        return selection
    specimens: dict[str, dict[str, str]] = {}
    for entry in selection.entries:
        if entry.series and (specimen := entry.details.get("specimen")):
            specimens.setdefault(entry.series, {})["blood" if is_blood(specimen) else fold(specimen)] = (
                specimen
            )
    for term, found in specimens.items():
        if len(found) > 1:
            text = f'Results for "{term}" come from several specimens: {listed(found.values())}.'
            selection = selection.warn("mixed_specimens", text)
    return selection


def is_blood(specimen: str) -> bool:
    return any(word in fold(specimen) for word in _BLOOD)
