"""The first call of a query: a kind of entry, narrowed to the names given."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import UNNAMED, Entry, in_order
from chartside_agent.chart.kinds import STAYS, Kind
from chartside_agent.chart.names import fold
from chartside_agent.chart.queries.allergies import beside_the_list, by_general_word
from chartside_agent.chart.queries.elsewhere import look_elsewhere
from chartside_agent.chart.queries.naming import Named, as_series, name_in_kind, need_words
from chartside_agent.chart.queries.selection import Aside, Caveats, Selection, listed
from chartside_agent.concurrency import aside_if_many

_SEPARATOR = re.compile(r"\s*(?:[,/&]|\band\b|\bor\b)\s*")


async def everything(chart: Chart, kind: Kind) -> Selection:
    section = await chart.section(kind.name)
    entries = tuple(entry for entry in section.entries if not entry.left_out)
    aside = tuple(Aside(entry, "left_out") for entry in section.entries if entry.left_out)
    selection = Selection(chart, kind, entries, kind.one, kind.many, aside, caveats=Caveats(section.gaps))
    if section.malformed:
        selection = selection.unsure("malformed", f"Malformed, and so left out: {listed(section.malformed)}.")
    if section.by_category:
        text = f"The record was read by category. Any {kind.many} filed under another were not seen."
        selection = selection.warn("by_category", text)
    unassessed = kind.name == "allergies" and not entries
    if unassessed or not (section.entries or kind.name in STAYS):
        text = f"The chart has no record of {kind.many}, which doesn't show that there are none."
        selection = selection.doubt("no_records", text)
    return selection


async def select(chart: Chart, kind: Kind, terms: Sequence[str]) -> Selection:
    whole = await everything(chart, kind)
    if not terms or kind.name == "code_status":  # "DNR?" asks for the status, whatever it is
        return whole
    if kind.name == "allergies" and (general := by_general_word(whole, terms)):
        return general
    asked = await aside_if_many(len(whole.entries), _resolved, whole, terms)
    selection = await aside_if_many(len(whole.entries), _narrowed, whole, asked)
    for named in asked:
        selection = await look_elsewhere(selection, named)
    return beside_the_list(selection, whole, asked) if kind.name == "allergies" else selection


def narrow(whole: Selection, terms: Sequence[str]) -> Selection:
    """The entries that any of the terms name."""
    return _narrowed(whole, _resolved(whole, terms))


def _name(term: str, whole: Selection) -> Named:
    pool = (*whole.entries, *(aside.entry for aside in whole.aside if aside.why == "left_out"))
    return name_in_kind(term, pool, whole.kind, whole.chart.profile.names)


def _resolved(whole: Selection, terms: Sequence[str]) -> list[Named]:
    """ "K, Mg and phos" is three names; "Calcium, Total" is one."""
    need_words(terms)
    asked = []
    for term in terms:
        one = _name(term, whole)
        may_be_several = one.match.tier != "exact" and not one.match.concept
        parts = [_name(part, whole) for part in _SEPARATOR.split(term) if may_be_several and fold(part)]
        asked += parts if len(parts) > 1 and all(part.match.concept for part in parts) else [one]
    return asked


def _narrowed(whole: Selection, asked: Sequence[Named]) -> Selection:
    found: list[Named] = []
    for named in asked:
        # A panel's member is never guessed from part of a name: "calcium" must not find ionised calcium.
        members = (_name(member, whole) for member in named.match.members)
        found += [member for member in members if member.match.tier == "exact"] or [named]
    taken: dict[int, Entry] = {}
    series: dict[str, None] = {}
    for named in found:
        tagged = as_series(named)
        series |= dict.fromkeys([entry.series or "" for entry in tagged] or [named.term])
        for original, entry in zip(named.entries, tagged, strict=True):
            taken.setdefault(id(original), entry)
    related = {
        id(entry): replace(entry, series=named.term)
        for named in found
        for entry in named.related
        if id(entry) not in taken and not entry.left_out
    }
    words = " or ".join(_words(named, whole.kind) for named in asked)
    selection = replace(
        whole,
        entries=in_order([entry for entry in taken.values() if not entry.left_out]),
        aside=(
            *(Aside(entry, "left_out") for entry in taken.values() if entry.left_out),
            *(Aside(entry, "related_names") for entry in related.values()),
        ),
        series=tuple(series) if len(series) > 1 else (),
        one=f"{whole.one} {words}",
        many=f"{whole.many} {words}",
    )
    for named in asked:
        selection = _with_doubts(selection, named, whole)
    return selection


def _words(named: Named, kind: Kind) -> str:
    concept = named.match.concept
    by_concept = kind.name in ("cultures", "allergies") or named.match.is_class or named.match.members
    if by_concept or not named.entries:
        return f"for {concept.name if concept else named.term}"
    return f"named {listed((entry.name for entry in named.entries), last='or')}"


def _with_doubts(selection: Selection, named: Named, whole: Selection) -> Selection:
    match, term, kinds = named.match, named.term, whole.kind.many
    if match.tier == "near":
        names = listed(entry.name for entry in named.entries)
        selection = selection.unsure("near_spelling", f'"{term}" was read as {names}.')
    if not match.understood:
        nearest = f" The nearest names are {listed(match.nearest)}." if match.nearest else ""
        text = f'"{term}" is neither among this chart\'s {kinds} nor a name that Chartside knows.{nearest}'
        selection = selection.doubt("unknown_term", text)
    labels = set({id(entry.label): entry.label for entry in whole.entries}.values())
    if UNNAMED in labels:
        selection = selection.doubt(
            "unnamed", f"Some {kinds} have no readable name, and may be the one meant."
        )
    if match.is_class and whole.kind.domain == "drugs":
        classify = whole.chart.profile.names.classify
        if unknown := sorted(label.text for label in labels if not classify(label, "drugs")):
            text = f"These are not in the lexicon, so their class is unknown: {listed(unknown, 40)}."
            selection = selection.warn("unclassified", text)
    return selection.with_caveats(Caveats(nearest=match.nearest))
