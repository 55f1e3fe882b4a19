"""The first call of a query: a kind of entry, narrowed to the names given."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chartside_agent.answers import Notice
from chartside_agent.chart.chart import Chart, in_order
from chartside_agent.chart.entries import UNNAMED, Entry
from chartside_agent.chart.kinds import KINDS, MEASUREMENTS, STAYS, Kind
from chartside_agent.chart.names import Label, fold
from chartside_agent.chart.queries.naming import Named, as_series, name_in_kind
from chartside_agent.chart.queries.selection import Aside, Caveats, Selection, listed
from chartside_agent.chart.queries.syntax import QueryError

_SEPARATOR = re.compile(r"\s*(?:[,/&]|\band\b|\bor\b)\s*")


async def everything(chart: Chart, kind: Kind) -> Selection:
    section = await chart.section(kind.name)
    entries = tuple(entry for entry in section.entries if not entry.left_out)
    aside = tuple(Aside(entry, "left_out") for entry in section.entries if entry.left_out)
    selection = Selection(
        chart, kind, entries, kind.one, kind.many, aside, caveats=Caveats(gaps=section.gaps)
    )
    if section.malformed:
        text = f"Malformed, and so left out: {listed(section.malformed)}."
        selection = selection.warn("malformed", text)
    if not section.entries and kind.name not in STAYS:
        selection = selection.doubt("no_records", f"The chart holds no {kind.many} at all.")
    return selection


async def select(chart: Chart, kind: Kind, terms: Sequence[str]) -> Selection:
    whole = await everything(chart, kind)
    if not terms:
        return whole
    terms = [name for term in terms for name in _names_in(term, whole)]
    selection = narrow(whole, terms)
    for term in terms:
        named = name_in_kind(term, whole.entries, kind, chart.profile.names)
        if named.match.tier != "exact":
            selection = await _look_elsewhere(selection, named)
    return _with_allergy_list(selection, whole) if kind.name == "allergies" else selection


def _names_in(term: str, whole: Selection) -> list[str]:
    """ "K, Mg and phos" is three names; "Calcium, Total" is one."""
    parts = [part for part in _SEPARATOR.split(term) if fold(part)]
    if len(parts) < 2:
        return [term]
    one, *each = (
        name_in_kind(n, whole.entries, whole.kind, whole.chart.profile.names).match for n in (term, *parts)
    )
    is_list = one.tier != "exact" and not one.concept and all(match.concept for match in each)
    return parts if is_list else [term]


def narrow(whole: Selection, terms: Sequence[str]) -> Selection:
    """The entries that any of the terms name."""
    if not all(map(fold, terms)):
        raise QueryError("A name is empty. Give a name, or none for all entries.")
    lexicon, kind = whole.chart.profile.names, whole.kind
    pool = (*whole.entries, *(aside.entry for aside in whole.aside if aside.why == "left_out"))
    asked = [name_in_kind(term, pool, kind, lexicon) for term in terms]
    members = [
        [name_in_kind(member, pool, kind, lexicon) for member in named.match.members] for named in asked
    ]
    # A panel's member is never guessed from part of a name: "calcium" must not find ionised calcium.
    found = [
        part
        for named, panel in zip(asked, members, strict=True)
        for part in ([member for member in panel if member.match.tier == "exact"] or [named])
    ]
    taken: dict[int, Entry] = {}
    for named in found:
        for original, tagged in zip(named.entries, as_series(named), strict=True):
            taken.setdefault(id(original), tagged)
    related = {id(e): e for named in found for e in named.related if id(e) not in taken and not e.left_out}
    entries = in_order([entry for entry in taken.values() if not entry.left_out])
    series = dict.fromkeys(s for named in found for s in [e.series for e in as_series(named)] or [named.term])
    words = " or ".join(_words(named, kind) for named in asked)
    selection = replace(
        whole,
        entries=entries,
        aside=(
            *(Aside(entry, "left_out") for entry in taken.values() if entry.left_out),
            *(Aside(entry, "related_names") for entry in related.values()),
        ),
        series=tuple(filter(None, series)) if len(series) > 1 else (),
        one=f"{whole.one} {words}",
        many=f"{whole.many} {words}",
    )
    for named in asked:
        selection = selection.with_caveats(_caveats(named, whole))
    return selection


def _words(named: Named, kind: Kind) -> str:
    concept = named.match.concept
    if kind.name in ("cultures", "allergies") or not named.entries:
        return f"for {concept.name if concept else named.term}"
    names = listed((entry.name for entry in named.entries), last="or")
    return f"for {concept.name} ({names})" if concept and named.match.is_class else f"named {names}"


def _caveats(named: Named, whole: Selection) -> Caveats:
    match, term = named.match, named.term
    names = listed(entry.name for entry in named.entries)
    doubts, warnings = [], []
    if match.tier == "near":
        warnings.append(Notice(code="near_spelling", text=f'"{term}" was read as {names}.'))
        doubts.append(Notice(code="near_spelling", text=f'"{term}" was read as {names}.'))
    if not match.understood:
        nearest = f" The nearest names are {listed(match.nearest)}." if match.nearest else ""
        text = f'"{term}" is neither among this chart\'s {whole.kind.many} nor a name that Chartside knows.'
        doubts.append(Notice(code="unknown_term", text=text + nearest))
    if any(entry.label is UNNAMED for entry in whole.entries):
        text = f"Some {whole.kind.many} have no readable name, and may be the one asked about."
        doubts.append(Notice(code="unnamed", text=text))
    if match.is_class and whole.kind.domain == "drugs" and (unknown := _unclassified(whole)):
        text = f"These medications are not in the lexicon, so their class is unknown: {listed(unknown, 40)}."
        return Caveats((), tuple(doubts), (*warnings, Notice(code="unclassified", text=text)))
    return Caveats((), tuple(doubts), tuple(warnings), () if named.found else match.nearest)


def _unclassified(whole: Selection) -> list[str]:
    labels: set[Label] = {entry.label for entry in whole.entries}
    return sorted(label.text for label in labels if not whole.chart.profile.names.classify(label, "drugs"))


async def _look_elsewhere(selection: Selection, missed: Named) -> Selection:
    """A name that is filed under another kind is reported, not missed."""
    chart, kind = selection.chart, selection.kind
    measurement = kind.name in MEASUREMENTS and kind.name != "observations"
    if missed.found and not measurement:
        return selection
    own = {entry.reference for entry in missed.entries}
    for other in (KINDS[name] for name in kind.elsewhere if name != kind.name):
        named = name_in_kind(missed.term, await chart.entries(other.name), other, chart.profile.names)
        entries = [entry for entry in named.entries if entry.reference not in own]
        if not entries or named.match.tier == "near":
            continue
        if measurement and named.match.tier == "exact" and kind.name != "cultures":
            raise QueryError(f'"{missed.term}" is not in {kind.name}(). It is in {other.name}().')
        if not missed.found:
            own |= {entry.reference for entry in entries}
            selection = replace(
                selection, aside=(*selection.aside, *(Aside(e, "other_kind") for e in entries))
            )
    return selection


def _with_allergy_list(selection: Selection, whole: Selection) -> Selection:
    """ "No known drug allergies" is no match for a drug's name, but it does belong beside the answer."""
    entries = tuple(entry for entry in selection.entries if not entry.denial)
    lexicon = whole.chart.profile.names
    if unknown := [
        e.name for e in whole.entries if not e.denial and not lexicon.classify(e.label, "allergens")
    ]:
        selection = selection.doubt("unclassified", f"The class of {listed(unknown)} is not known.")
    return replace(selection, entries=entries, backdrop=whole.entries)
