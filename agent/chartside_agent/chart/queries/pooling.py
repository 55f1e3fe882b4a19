"""What must be said, or kept apart, before values are compared or added."""

from collections.abc import Sequence
from dataclasses import replace

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS, MEDICATIONS
from chartside_agent.chart.names import fold
from chartside_agent.chart.queries.selection import Selection, listed
from chartside_agent.chart.units import SPAN_UNITS, unit_key

_TESTS = ("labs", "vitals", "scores", "social", "observations")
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
        for alike in _by_substance(usable, selection):
            parts = by_unit(alike)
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


def _by_substance(entries: Sequence[Entry], selection: Selection) -> list[list[Entry]]:
    """Milligrams of two drugs don't add up, nor do two tests average; volumes and durations do."""
    parts: dict[str | None, list[Entry]] = {}
    for entry in entries:
        own_value = entry.reference and entry.unit not in SPAN_UNITS
        apart = entry.kind in MEDICATIONS or (entry.kind in _TESTS and not entry.series)
        substance = None
        if own_value and apart:
            concept = selection.chart.profile.names.classify(entry.label, KINDS[entry.kind].domain)
            substance = concept.name if concept else fold(entry.name)
        parts.setdefault(substance, []).append(entry)
    return list(parts.values())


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
    series: dict[str, list[Entry]] = {}
    for entry in selection.entries:
        if entry.series:
            series.setdefault(entry.series, []).append(entry)
    for term, entries in series.items():
        found = {entry.details.get("specimen", "unstated") for entry in entries}
        other = {fold(specimen) for specimen in found if specimen != "unstated" and not is_blood(specimen)}
        if (other and len(other) < len({fold(specimen) for specimen in found})) or len(other) > 1:
            text = f'Results for "{term}" come from several specimens: {listed(sorted(found))}.'
            selection = selection.warn("mixed_specimens", text)
    return selection


def systolic_alone(selection: Selection) -> Selection:
    """ "A blood pressure below 90" means the systolic."""
    halves = [series for series in selection.series if "stolic" in fold(series)]
    if len(halves) < 2:
        return selection
    others = {
        series for series in selection.series if "systolic" not in fold(series) and "pressure" in fold(series)
    }
    rest = tuple(series for series in selection.series if series not in others)
    systolic = selection.keep(lambda entry: entry.series not in others, "(systolic)")
    return replace(systolic, series=rest if len(rest) > 1 else ())


def is_other_fluid(entry: Entry) -> bool:
    return "urine" in fold(entry.name) or not is_blood(entry.details.get("specimen", "blood"))


def is_blood(specimen: str) -> bool:
    return any(word in fold(specimen) for word in _BLOOD)
