"""Filters by name, field, value and status."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.names import Domain, Label, fold
from chartside_agent.chart.queries.fields import FIELDS, unsure_negatives, value_of
from chartside_agent.chart.queries.naming import name_in_kind
from chartside_agent.chart.queries.pooling import noting_specimens
from chartside_agent.chart.queries.selection import Aside, Selection, listed
from chartside_agent.chart.queries.sources import narrow
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.readers.cultures import NEGATIVE
from chartside_agent.chart.units import limit_in, spell_number, unit_key

_DOMAINS: dict[str, Domain] = {"route": "routes", "specimen": "specimens", "organism": "organisms"}
_POSITIVE = re.compile(r"^\W*(pos|positive|detected|reactive|present)\b", re.I)


def named(selection: Selection, *names: str) -> Selection:
    """With any of these names."""
    if not names:
        raise QueryError("named() needs a name.")
    return narrow(selection, names)


def without(selection: Selection, *names: str) -> Selection:
    """With none of these names."""
    lexicon = selection.chart.profile.names
    found = [name_in_kind(name, selection.entries, selection.kind, lexicon) for name in names]
    unwanted = {id(entry) for each in found for entry in each.entries}
    if unknown := [each.term for each in found if not each.match.understood]:
        selection = selection.warn(
            "unknown_term", f"Nothing was left out for {listed(unknown)}: no such name."
        )
    return selection.keep(lambda entry: id(entry) not in unwanted, f"other than {listed(names)}")


def where(selection: Selection, **fields: str | int | float) -> Selection:
    """With this value of a field: `where(route="iv")`."""
    for field, wanted in fields.items():
        if field not in FIELDS or field in ("time", "end"):
            raise QueryError(f"where() has no field {field}. Use during() for times.")
        if isinstance(wanted, str):
            selection = _where_text(selection, field, wanted)
        else:
            words = f"with {field} {spell_number(wanted)}"
            selection = selection.keep(lambda e, f=field, n=wanted: value_of(e, f) == n, words)  # type: ignore[misc]
    return selection


def _where_text(selection: Selection, field: str, term: str) -> Selection:
    def labels(entry: Entry) -> set[Label]:
        if field == "organism" and entry.parts:
            return {part.label for part in entry.parts}
        value = value_of(entry, field)
        return set() if value is None else {Label(str(value))}

    present = {label for entry in selection.entries for label in labels(entry)}
    match = selection.chart.profile.names.resolve(term, present, _DOMAINS.get(field, selection.kind.domain))
    found = match.labels
    if field not in _DOMAINS or match.tier == "near":
        # "sensitive" is nearly "insensitive", and "abnormal" holds "normal": only whole words will do.
        found = frozenset(label for label in present if set(fold(term).split()) <= set(_words(label)))
    elif field == "route":
        # IV is not IV DRIP; and a site that writes both ORAL and PO means two things by them.
        verbatim = frozenset(label for label in present if fold(label.text) == fold(term))
        found = verbatim or (found if match.tier == "exact" else frozenset())
    related = (match.related | match.labels) - found if field in _DOMAINS else frozenset()
    beside = [Aside(_showing(e, field), "related_names") for e in selection.entries if labels(e) & related]
    if not found and not (field in _DOMAINS and match.understood):
        values = f" Its values are {listed(sorted(label.text for label in present))}." if present else ""
        selection = selection.doubt("unknown_term", f'No {selection.one} has the {field} "{term}".{values}')
    elif field != "organism" and (blank := sum(not labels(entry) for entry in selection.entries)):
        selection = selection.doubt("missing_field", f"{blank} of the {selection.many} record no {field}.")
    words = f"with {field} {listed(sorted(label.text for label in found), last='or') or term}"
    selection = selection.keep(lambda entry: labels(entry) & found, words)
    return replace(selection, aside=(*selection.aside, *beside))


def _words(label: Label) -> list[str]:
    return [*fold(label.text).split(), *re.findall(r"\w+", fold(label.text))]


def _showing(entry: Entry, field: str) -> Entry:
    return replace(entry, label=Label(f"{field} {value_of(entry, field)}"))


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

    selection = noting_specimens(selection)
    for _, entries in selection.groups():
        units = {unit_key(entry.unit): entry.unit for entry in entries if entry.unit}
        if len(units) > 1 and units.keys() != {"°c", "°f"}:
            text = f"The values are in {listed(units.values())}, so one threshold can't apply to them all."
            return selection.unsure("mixed_units", text).keep(
                lambda entry: False, f"{side} {spell_number(limit)}"
            )
    selection = _undecided(selection, verdict, f"can't be compared with {spell_number(limit)}")
    return selection.keep(verdict, f"{side} {spell_number(limit)}")


def abnormal(selection: Selection) -> Selection:
    """Flagged, or outside the record's own range."""
    selection = _undecided(selection, lambda entry: entry.abnormal, "have no range or flag to judge them by")
    return unsure_negatives(selection).keep(lambda entry: entry.abnormal, "marked abnormal or out of range")


def positive(selection: Selection) -> Selection:
    """Cultures that grew something; results recorded as positive or detected."""

    def verdict(entry: Entry) -> bool | None:
        words = (
            f"{entry.flag or ''} {entry.value}"
            if entry.flag in ("positive", "detected")
            else str(entry.value)
        )
        if entry.parts or entry.value is True or (_POSITIVE.search(words) and not NEGATIVE.search(words)):
            return True
        return False if entry.kind == "cultures" or entry.value is False or NEGATIVE.search(words) else None

    selection = _undecided(selection, verdict, "are recorded as neither positive nor negative")
    return unsure_negatives(selection).keep(verdict, "with a positive result")


def active(selection: Selection) -> Selection:
    """In force now: current orders, open problems, pending tests."""
    return _by_status(selection).keep(lambda entry: entry.active, "still active")


def stopped(selection: Selection) -> Selection:
    """Stopped, completed or resolved."""
    return _by_status(selection).keep(lambda entry: entry.active is False, "no longer active")


def _by_status(selection: Selection) -> Selection:
    if selection.chart.rewound:
        text = (
            "A status can't be rewound: it is today's, unless a recorded end shows that it ran at that time."
        )
        selection = selection.unsure("status_not_rewound", text)
    if unknown := sum(entry.active is None for entry in selection.entries):
        text = f"{unknown} of the {selection.many} don't say whether they are active, and are left out."
        selection = selection.unsure("unknown_status", text)
    return selection


def _undecided(selection: Selection, verdict: Callable[[Entry], bool | None], because: str) -> Selection:
    unsure = [entry for entry in selection.entries if entry.value is not None and verdict(entry) is None]
    if not unsure:
        return selection
    return selection.unsure("undecided", f"{len(unsure)} of the {selection.many} {because}.")
