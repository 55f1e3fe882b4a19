"""Finds the entries that a clinician's term names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import Kind
from chartside_agent.chart.names import Domain, Label, Lexicon, Match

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
    return _by(term, entries, [(entry.label,) for entry in entries], domain, lexicon)


def name_in_kind(term: str, entries: Sequence[Entry], kind: Kind, lexicon: Lexicon) -> Named:
    """An entry answers to its own name, and to that of its specimen, organism or panel where it has one."""
    own = name_entries(term, entries, kind.domain, lexicon)
    others: list[Named] = []
    if kind.name == "cultures":
        specimens = [
            (Label(e.details["specimen"]),) if "specimen" in e.details else (e.label,) for e in entries
        ]
        organisms = [tuple(part.label for part in entry.parts) for entry in entries]
        by_specimen = _by(term, entries, specimens, "specimens", lexicon)
        by_organism = _by(term, entries, organisms, "organisms", lexicon)
        return min((by_specimen, own, by_organism), key=_rank)
    if kind.name in ("reports", "tests"):
        others.append(name_entries(term, entries, "results", lexicon))
    if any(entry.panel for entry in entries):
        others.append(
            _by(term, entries, [(e.panel,) if e.panel else () for e in entries], kind.domain, lexicon)
        )
    return min((own, *others), key=_rank)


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
