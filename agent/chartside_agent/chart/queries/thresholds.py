"""Filters by value: against a limit, or by the record's own verdict."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.queries.fields import unsure_negatives
from chartside_agent.chart.queries.pooling import noting_specimens, systolic_alone
from chartside_agent.chart.queries.selection import Selection, listed
from chartside_agent.chart.readers.cultures import NEGATIVE
from chartside_agent.chart.units import limit_in, spell_number, spell_unit, unit_key

Verdict = Callable[[Entry], bool | None]
"""None where the record can't tell."""

_POSITIVE = re.compile(r"^\W*(pos|positive|detected|reactive|present)\b", re.I)


def above(selection: Selection, limit: int | float) -> Selection:
    """With a value greater than this."""
    return _threshold(selection, limit, operator.gt, "above")


def below(selection: Selection, limit: int | float) -> Selection:
    """With a value less than this."""
    return _threshold(selection, limit, operator.lt, "below")


def at_least(selection: Selection, limit: int | float) -> Selection:
    """With this value or more."""
    return _threshold(selection, limit, operator.ge, "at or above")


def at_most(selection: Selection, limit: int | float) -> Selection:
    """With this value or less."""
    return _threshold(selection, limit, operator.le, "at or below")


def abnormal(selection: Selection) -> Selection:
    """Flagged, or outside the record's own range."""
    words = "marked abnormal or out of range"
    return _judged(unsure_negatives(selection), lambda e: e.abnormal, words, "have no range or flag to go by")


def positive(selection: Selection) -> Selection:
    """Cultures that grew something; results recorded as positive or detected."""

    def verdict(entry: Entry) -> bool | None:
        if entry.kind == "cultures":
            return bool(entry.abnormal)  # `unsure_negatives` speaks for those that are neither
        if isinstance(entry.value, bool):
            return entry.value
        for words in (entry.flag or "", str(entry.value)):
            if NEGATIVE.search(words) or _POSITIVE.search(words):
                return not NEGATIVE.search(words)
        return None

    because = "are recorded as neither positive nor negative"
    return _judged(unsure_negatives(selection), verdict, "with a positive result", because)


def _threshold(
    selection: Selection, limit: float, passes: Callable[[float, float], bool], side: str
) -> Selection:
    def verdict(entry: Entry) -> bool | None:
        """For `>100`, the verdict that both its nearest and its farthest possible value would get."""
        if entry.number is None:
            return None
        own = limit_in(entry.unit, limit)
        if not entry.comparator:
            return passes(entry.number, own)
        direction = 1 if ">" in entry.comparator else -1
        nearest = entry.number if "=" in entry.comparator else entry.number + direction * 1e-9
        near, far = passes(nearest, own), passes(direction * float("inf"), own)
        return near if near == far else None

    selection = systolic_alone(noting_specimens(selection))
    units = {unit_key(entry.unit): entry.unit for entry in selection.entries if entry.unit}
    limits = (f"{spell_number(limit_in(unit, limit))} {spell_unit(unit)}".rstrip() for unit in units.values())
    words = f"{side} {listed(limits, last='or') or spell_number(limit)}"
    for _, entries in selection.groups():
        keys = {unit_key(entry.unit) for entry in entries if entry.unit}
        if len(keys) > 1 and keys != {"°c", "°f"}:
            text = f"The values are in {listed(units.values())}, so one threshold can't apply to them all."
            return selection.unsure("mixed_units", text).keep(lambda entry: False, words)
    return _judged(selection, verdict, words, f"can't be compared with {spell_number(limit)}")


def _judged(selection: Selection, verdict: Verdict, words: str, because: str) -> Selection:
    """ "None was high" must not be said where none was measured."""
    valued = [entry for entry in selection.entries if entry.value is not None]
    if unsure := sum(verdict(entry) is None for entry in valued):
        selection = selection.unsure("undecided", f"{unsure} of the {selection.many} {because}.")
    if not valued:
        selection = selection.doubt("not_measured", f"There is no {selection.one} with a value.")
    kept = selection.keep(verdict, words)
    return kept if kept.entries else replace(kept, backdrop=_extremes(valued))


def _extremes(entries: list[Entry]) -> tuple[Entry, ...]:
    """What to show beside a "no": a few entries whole, or the lowest and highest of many."""
    numbers = sorted((e for e in entries if e.number is not None), key=lambda entry: entry.number or 0)
    if len(entries) > 3 and len({entry.name for entry in numbers}) == 1:
        return numbers[0], numbers[-1]
    return tuple(entries[-3:])
