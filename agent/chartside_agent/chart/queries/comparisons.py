"""Change between two values, comparison of two values, and the trend of many."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.names import Label
from chartside_agent.chart.queries.aggregates import computed, reduced
from chartside_agent.chart.queries.pooling import by_unit, numeric, systolic_alone
from chartside_agent.chart.queries.rendering import lines, spell_value, spell_when
from chartside_agent.chart.queries.selection import Selection, listed
from chartside_agent.chart.queries.settle import settle
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.units import limit_in, spell_number

RELATIONS: dict[str, tuple[Callable[[Any, Any], bool], str, str]] = {
    ">": (operator.gt, "greater than", "later than"),
    "<": (operator.lt, "less than", "earlier than"),
    ">=": (operator.ge, "at least", "no earlier than"),
    "<=": (operator.le, "at most", "no later than"),
    "==": (operator.eq, "equal to", "at the same time as"),
    "!=": (operator.ne, "different from", "at another time than"),
}
_COUNT = "number of "


def minus(selection: Selection, other: Selection) -> Selection:
    if "times" in (selection.holds, other.holds):
        raise QueryError('Times can\'t be subtracted. Use a.until(b, "hours").')
    selection, pairs = _pairs(selection, other)
    # Rounding drops the noise of binary fractions (4.1 - 3.9), and no digit that a record holds.
    results = [
        computed(selection, round((a.number or 0) - (b.number or 0), 10), a.unit or b.unit, (b, a))
        for a, b in pairs
    ]
    sentence = " ".join(
        f"{a.name} changed by {spell_value(change)}, from {_said(b)} to {_said(a)}."
        if a.series == b.series
        else f"{a.name} {_said(a)} and {b.name} {_said(b)} differ by {spell_value(change)}."
        for change, (a, b) in zip(results, pairs, strict=True)
    )
    return replace(reduced(selection, results, f"{selection.one}, minus the {other.one}"), sentence=sentence)


def compare(selection: Selection, relation: str, other: Selection | int | float) -> Selection:
    if relation not in RELATIONS:
        raise QueryError(f"The comparison must be one of {' '.join(RELATIONS)}.")
    holds, words, time_words = RELATIONS[relation]
    if relation == "==" and other == 0 and selection.one.startswith(_COUNT) and len(selection.entries) == 1:
        return _none(selection)
    if isinstance(other, Selection):
        reading = f"the {other.one}"
    else:
        selection, reading = systolic_alone(selection), spell_number(other)
        constant = Entry(selection.kind.name, Label(reading), "", value=other, inputs=())
        other = replace(selection, entries=(constant,), series=(), holds="values")
    by_time = selection.holds == "times"
    if by_time != (other.holds == "times"):
        raise QueryError("A time can only be compared with another .time.")
    words = time_words if by_time else words
    selection, pairs = _pairs(selection, other)
    results, sentences = [], []
    for a, b in pairs:
        bound = limit_in(a.unit, b.number or 0) if b.inputs == () else b.number
        truth = holds(a.time.start, b.time.start) if by_time and a.time and b.time else holds(a.number, bound)
        results.append(computed(selection, truth, None, [entry for entry in (b, a) if entry.inputs != ()]))
        sides = [spell_when(e).strip() if by_time else _said(e) for e in (a, b)]
        verdict = f"is {words}" if truth else f"is not {words}"
        sentences.append(f"{'Yes' if truth else 'No'}. {a.name} {sides[0]} {verdict} {sides[1]}.")
    compared = reduced(selection, results, f"whether the {selection.one} is {words} {reading}")
    return replace(compared, sentence=" ".join(sentences))


def _none(count: Selection) -> Selection:
    """`count() == 0` is how a program asks "off pressors?" and "afebrile?"."""
    [total], what = count.entries, count.one.removeprefix(_COUNT)
    if _is_unproven(count):
        return replace(settle(count), entries=())
    found = f"No. The chart has {what}: {lines(total.inputs or ())}."
    result = reduced(count, [computed(count, not total.value, None, [total])], f"whether there are no {what}")
    return replace(result, sentence=found if total.value else f"Yes. The chart has no {what}.")


def _is_unproven(side: Selection) -> bool:
    """It is a 0 only because nothing was found, and there is reason to doubt that there is nothing."""
    return side.is_empty and bool(settle(side).caveats.doubts)


def trend(selection: Selection) -> Selection:
    """The series, with how it moved."""
    dated = tuple(entry for entry in selection.entries if entry.time)
    selection, groups = numeric(replace(selection, entries=dated, period=None), bounds=True)
    sentences = []
    for _, points in groups:
        start, end = points[0], points[-1]
        if len(points) == 1:
            sentences.append(f"{end.name} has one value only: {_said(end)}.")
            continue
        low, high = (best(points, key=lambda entry: entry.number or 0) for best in (min, max))
        step = (end.number or 0) - (points[-2].number or 0)
        moved = "up from" if step > 0 else "down from" if step < 0 else "unchanged from"
        sentences.append(
            f"{end.name} was {_said(end)}, {moved} {_said(points[-2])}. Of {len(points)} values the first "
            f"was {_said(start)}, the highest {_said(high)} and the lowest {_said(low)}."
        )
    reading = f"trend of the {selection.many}"
    return replace(
        selection,
        entries=tuple(entry for _, points in groups for entry in points),
        holds="rows",
        one=reading,
        many=reading,
        sentence=" ".join(sentences),
    )


def _said(entry: Entry) -> str:
    return spell_value(entry) + spell_when(entry)


def _pairs(left: Selection, right: Selection) -> tuple[Selection, list[tuple[Entry, Entry]]]:
    """One value from each side; with several names, one pair for each name."""
    both = replace(left.with_caveats(right.caveats), aside=(*left.aside, *right.aside), period=None)
    both = replace(both, compared=(*left.compared, *right.compared))
    if unproven := [settle(side) for side in (left, right) if side.entries and _is_unproven(side)]:
        return both.with_caveats(unproven[0].caveats), []
    if not (left.entries and right.entries):
        return replace(both, backdrop=(*left.entries, *right.entries)), []
    pairs = []
    for series in left.series or (None,):
        sides = [[e for e in side.entries if not side.series or e.series == series] for side in (left, right)]
        if not all(sides):
            continue
        if problem := _incomparable(sides, left.holds == "times", left.picked, right.picked):
            both = both.unsure("not_comparable", problem)
            both = replace(both, backdrop=(*both.backdrop, *sides[0], *sides[1]))
        else:
            a, b = (replace(side[-1], inputs=tuple(side)) if len(side) > 1 else side[0] for side in sides)
            pairs.append((a, b))
    return both, pairs


def _incomparable(sides: list[list[Entry]], times: bool, *picked: bool) -> str | None:
    for side, was_picked in zip(sides, picked, strict=True):
        values = listed(map(spell_value, side))
        if len({(entry.value, entry.comparator) for entry in side}) > 1:
            if not was_picked and len({entry.time for entry in side}) > 1:
                raise QueryError("Each side must be one value. Add .first(), .last() or .nth().")
            return f"Several values tie ({values}), so there is no single one to compare."
        if not times and (side[0].number is None or side[0].comparator):
            return f"{values or 'An entry with no value'} is not a plain number, so it can't be compared."
    if len(by_unit([side[0] for side in sides])) > 1:
        return f"The values are in different units ({listed(side[0].unit or '' for side in sides)})."
    return None
