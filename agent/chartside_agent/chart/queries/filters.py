"""Filters by name, field and status."""

import re
from dataclasses import replace

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.names import Domain, Label, fold
from chartside_agent.chart.queries.fields import FIELDS, value_of
from chartside_agent.chart.queries.naming import name_in_kind
from chartside_agent.chart.queries.selection import Aside, Selection, listed
from chartside_agent.chart.queries.sources import narrow
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.units import spell_number

_DOMAINS: dict[str, Domain] = {"route": "routes", "specimen": "specimens", "organism": "organisms"}
_USUAL_WORDS = {"prn": "needed", "sensitive": "susceptible"}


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
            selection = _where_number(selection, field, wanted)
    return selection


def _where_number(selection: Selection, field: str, wanted: float) -> Selection:
    return selection.keep(
        lambda entry: value_of(entry, field) == wanted, f"with {field} {spell_number(wanted)}"
    )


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
        spellings = (set(fold(term).split()), {_USUAL_WORDS.get(word, word) for word in fold(term).split()})
        found = frozenset(
            label for label in present if any(words <= set(_words(label)) for words in spellings)
        )
    elif field == "route":
        # IV is not IV DRIP; and a site that writes both ORAL and PO means two things by them.
        verbatim = frozenset(label for label in present if fold(label.text) == fold(term))
        found = verbatim or (found if match.tier == "exact" else frozenset())
    related = (match.related | match.labels) - found if field in _DOMAINS else frozenset()
    beside = [Aside(e, "related_names") for e in selection.entries if labels(e) & related]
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


def active(selection: Selection) -> Selection:
    """In force now: current orders, open problems, pending tests."""
    return _by_status(selection).keep(lambda entry: entry.active, "still active")


def stopped(selection: Selection) -> Selection:
    """Stopped, completed or resolved. With it, during() is about when."""
    return replace(_by_status(selection).keep(lambda entry: entry.active is False, "that ended"), by_end=True)


def ended(selection: Selection) -> Selection:
    """Leaves out a stay that is under way, unless there is no other."""
    over = [bool(entry.end) for entry in selection.entries]
    return (
        selection.keep(lambda entry: entry.end, "that has ended")
        if any(over) and not all(over)
        else selection
    )


def _by_status(selection: Selection) -> Selection:
    if selection.kind.name in ("given", "held") and not any(
        entry.end or entry.active for entry in selection.entries
    ):
        raise QueryError("A dose is neither active nor stopped. Use orders().")
    if selection.chart.rewound:
        text = "A status can't be rewound: it is today's, unless a recorded end shows that it ran then."
        selection = selection.unsure("status_not_rewound", text)
    unsure = [entry for entry in selection.entries if entry.active is None]
    if paused := [entry.name for entry in unsure if entry.status == "on-hold"]:
        selection = selection.unsure(
            "on_hold", f"On hold, and so neither active nor stopped: {listed(paused)}."
        )
    if unknown := len(unsure) - len(paused):
        text = f"{unknown} of the {selection.many} don't say whether they are active, and are left out."
        selection = selection.unsure("unknown_status", text)
    return selection
