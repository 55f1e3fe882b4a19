"""Finds the entries that a clinician's term names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import Kind
from chartside_agent.chart.names import Domain, Label, Lexicon, Match, fold
from chartside_agent.chart.queries.syntax import QueryError

_TIERS = ("exact", "words", "near", "none")


@dataclass(frozen=True)
class Named:
    """What one term found."""

    term: str
    match: Match
    entries: tuple[Entry, ...]
    related: tuple[Entry, ...]

    @property
    def found(self) -> bool:
        return any(not entry.left_out for entry in self.entries)


def name_entries(term: str, entries: Sequence[Entry], domain: Domain, lexicon: Lexicon) -> Named:
    # Entries share a few hundred labels, and an id is far quicker to hash than a label.
    labels = {id(entry.label): entry.label for entry in entries}
    match = lexicon.resolve(term, set(labels.values()), domain)
    found = {key for key, label in labels.items() if label in match.labels}
    related = {key for key, label in labels.items() if label in match.related} - found
    both = (tuple(e for e in entries if id(e.label) in keys) if keys else () for keys in (found, related))
    return Named(term, match, *both)


def name_in_kind(term: str, entries: Sequence[Entry], kind: Kind, lexicon: Lexicon) -> Named:
    """An entry answers to its own name, and to that of its specimen, organism or panel where it has one."""
    readings = [name_entries(term, entries, kind.domain, lexicon)]
    if kind.domain == "specimens":
        specimens = [(Label(e.details["specimen"]) if "specimen" in e.details else e.label,) for e in entries]
        organisms = [tuple(part.label for part in entry.parts) for entry in entries]
        readings.insert(0, _by(term, entries, specimens, "specimens", lexicon))
        grew = _by(term, entries, organisms, "organisms", lexicon)
        best = min((*readings, grew), key=_rank)
        # "MRSA" names a screen, and also any culture that grew it.
        found = {id(entry) for entry in (*best.entries, *(grew.entries if grew.match.concept else ()))}
        related = {id(entry) for entry in (*best.related, *grew.related)} - found
        both = (tuple(entry for entry in entries if id(entry) in ids) for ids in (found, related))
        return Named(term, grew.match if grew.entries and grew.match.concept else best.match, *both)
    if kind.name in ("reports", "tests"):
        readings.append(name_entries(term, entries, "results", lexicon))
    if any(entry.panel for entry in entries):
        panels = [(entry.panel,) if entry.panel else () for entry in entries]
        readings.append(_by(term, entries, panels, kind.domain, lexicon))
    best = min(readings, key=_rank)
    if (
        kind.name in ("reports", "tests")
        and not best.entries
        and (wanted := lexicon.concept(term, "results"))
    ):
        # A pending basic metabolic panel is a pending potassium.
        panels_of = ((entry, lexicon.classify(entry.label, "results")) for entry in entries)
        holding = tuple(entry for entry, panel in panels_of if panel and wanted.name in panel.includes)
        return replace(best, related=(*best.related, *holding))
    return best


def need_words(terms: Sequence[str]) -> None:
    if not all(map(fold, terms)):
        raise QueryError("A name is empty. Give a name, or none for all entries.")


def _rank(named: Named) -> tuple[int, bool]:
    return _TIERS.index(named.match.tier), not named.match.understood


def _by(
    term: str, entries: Sequence[Entry], labels: Sequence[tuple[Label, ...]], domain: Domain, lexicon: Lexicon
) -> Named:
    match = lexicon.resolve(term, {label for own in labels for label in own}, domain)
    found, related = [], []
    for entry, own in zip(entries, labels, strict=True):
        if not match.labels.isdisjoint(own):
            found.append(entry)
        elif not match.related.isdisjoint(own):
            related.append(entry)
    return Named(term, match, tuple(found), tuple(related))


def as_series(named: Named) -> list[Entry]:
    """Tags the entries with what they answer. The components of one observation are separate series."""
    components = {entry.name for entry in named.entries if entry.panel}
    apart = len(components) > 1 and all(entry.panel for entry in named.entries) and not named.match.concept
    return [replace(entry, series=entry.name if apart else named.term) for entry in named.entries]
