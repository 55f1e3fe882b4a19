"""Selects the blood that was given, which sites file as doses, as procedures or as intake.

A unit is counted only where the record states one. A volume stays a volume, since bags differ in size.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from chartside_agent.chart.caveats import Caveat, CaveatCode, UndecidedReason
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry, sort_by_time
from chartside_agent.chart.kinds import KINDS, Kind
from chartside_agent.chart.names import Label, fold
from chartside_agent.chart.units import convert, is_additive
from chartside_agent.fhir.source import GapCause
from chartside_agent.query.name_filter import filter_by_name
from chartside_agent.query.rendering import capitalize_first, join_words
from chartside_agent.query.selection import Selection, Undecided, Verdict, join_selections, select_all
from chartside_agent.query.syntax import QueryError

TRANSFUSIONS = Kind(
    "transfusions", "transfusion", "drugs", (), "blood products given; sum() is the units of each"
)
TRANSFUSION_KINDS = ("given", "intake", "procedures")
"""Where a transfusion may be filed. Of two records of one, the earlier kind's is kept."""
_SAME_TRANSFUSION = timedelta(hours=24)
"""A procedure may bear only its date, and intake is often charted at the end of a shift."""
_SAME_BAG = timedelta(hours=4)
"""A bag runs for no longer. A procedure that is timed further from any dose may be another transfusion."""
_ONLY_A_VOLUME = Caveat(CaveatCode.MISSING_FIELD, "The record gives a volume, and no number of units.")
_UNSTATED = "blood product"
_PRODUCTS = {
    "platelets": re.compile(r"platelet|\bplts?\b|thrombocyt"),
    "cryoprecipitate": re.compile(r"\bcryo(?:\b|prec|ppt)"),
    "fresh frozen plasma": re.compile(r"\bffp\b|\bplasma\b(?!.?lyte)"),
    "packed red blood cells": re.compile(r"\b[lp]?rbcs?\b|red (?:blood )?cell|packed cell|erythrocyt"),
    "whole blood": re.compile(r"whole blood"),
}
"""Each product, and the words for it in a question or a record. Model-written."""
_ANY_PRODUCT = re.compile(r"(?:units? of )?(?:blood(?: products?| transfusions?)?|transfus\w+|products?)")
_UNITS = re.compile(r"\{?(?:units?|u|\[i?u\]|bags?|packs?)\}?")
_NOT_A_TRANSFUSION = re.compile(
    r"reaction|consent|refus|declin|cross.?match|education|apheresis$|exchange|consult|screen|testing"
    r"|(?:pre|post|for).?transfusion|anti.?platelet|platelet.rich|plasma.(?:derived|protein)|label+ed|\biron\b"
)


async def select_transfusions(chart: Chart, names: Sequence[str]) -> Selection:
    """Select each transfusion once, of the named products or of any."""
    wanted = {_product_in(name) for name in names if not _ANY_PRODUCT.fullmatch(fold(name))}
    if None in wanted:
        raise QueryError(f"transfusions() takes no name, or one of: {', '.join(_PRODUCTS)}.")
    await chart.prefetch(TRANSFUSION_KINDS)
    parts = [_keep_blood(await select_all(chart, KINDS[kind])) for kind in TRANSFUSION_KINDS]
    entries: list[Entry] = []
    unsure: list[Entry] = []
    for part in parts:
        found = [_as_transfusion(entry) for entry in part.entries]
        new = _drop_repeats(found, entries, _SAME_TRANSFUSION)
        if part.kind.name == "procedures":
            apart = _drop_repeats(list(filter(_is_timed, found)), entries, _SAME_BAG)
            unsure = [entry for entry in apart if entry not in new]
        entries += new
    whole = join_selections(TRANSFUSIONS, parts, sort_by_time(entries))
    whole = whole.with_undecided(Undecided(e, UndecidedReason.CONFLICTING_VALUES) for e in unsure)
    gaps = tuple(gap for gap in whole.caveats.gaps if gap.cause is not GapCause.NOT_OFFERED)
    whole = replace(whole, caveats=replace(whole.caveats, gaps=gaps), excluded=())
    if not entries:
        text = "A blood bank often keeps its own record, so this doesn't show that none was given."
        whole = whole.doubt(CaveatCode.NO_RECORDS, text)
    return _keep_products(whole, sorted(filter(None, wanted))) if wanted else whole


def _product_in(text: str) -> str | None:
    return next((product for product, words in _PRODUCTS.items() if words.search(fold(text))), None)


def _keep_blood(whole: Selection) -> Selection:
    """Keep one kind's records of blood, with the undecided records that may be such."""
    named = filter_by_name(whole, ["transfusion" if whole.kind.name == "procedures" else "blood product"])
    matched = {(entry.reference, entry.name) for entry in named.entries}
    verdicts: dict[str, bool] = {}

    def says_blood(entry: Entry) -> bool:
        if (verdict := verdicts.get(entry.name)) is None:
            name = fold(entry.name)
            is_product = entry.kind != "procedures" and _product_in(name) is not None
            verdict = verdicts[entry.name] = is_product or "transfus" in name
        return verdict

    entries = tuple(
        entry
        for entry in whole.entries
        if (says_blood(entry) or (entry.reference, entry.name) in matched)
        and not _NOT_A_TRANSFUSION.search(fold(entry.name))
    )
    kept = {entry.reference for entry in entries}
    # Intake is named from the lexicon of results, which has no fluids or feeds.
    understands = whole.chart.profile.names.understands
    unnamed = (
        r for r in named.undecided if r.entry.kind != "intake" or not understands(r.entry.label, "drugs")
    )
    unsure = (*unnamed, *(record for record in whole.undecided if says_blood(record.entry)))
    undecided = {record.entry.reference: record for record in unsure if record.entry.reference not in kept}
    blood = replace(whole, entries=entries, undecided=tuple(undecided.values()))
    return blood.rule_out(lambda entry: convert(1, entry.unit or "", "g") is not None)  # blood is not weighed


def _as_transfusion(entry: Entry) -> Entry:
    """Name a record by its product, so that the amounts of one product add up, and those of two don't."""
    product = _product_in(entry.name) or _UNSTATED
    unit = "units" if _UNITS.fullmatch(fold(entry.unit or "")) else entry.unit
    entry = replace(entry, caveat=entry.caveat or _ONLY_A_VOLUME) if is_additive(unit) else entry
    label = Label(capitalize_first(product))
    return replace(entry, kind="given", label=label, unit=unit, series=None, inputs=(entry,))


def _is_timed(entry: Entry) -> bool:
    """Whether it has a time of day. A billing code's date is often written as midnight."""
    return bool(entry.time and entry.time.precision == "time" and "T00:00:00" not in entry.time.text)


def _drop_repeats(found: Sequence[Entry], known: Sequence[Entry], reach: timedelta) -> list[Entry]:
    """Return the transfusions that another kind has not recorded already, at about that time."""
    unstated = capitalize_first(_UNSTATED)
    times: dict[str, list[float]] = {}
    for entry in sort_by_time(known):
        for name in {entry.name, unstated} if entry.time else ():
            times.setdefault(name, []).append(entry.time.start.timestamp() if entry.time else 0)

    def is_repeat(entry: Entry) -> bool:
        if not entry.time:
            return False
        same = times.get(entry.name, [])
        at = bisect_left(same, (entry.time.start - reach).timestamp())
        return at < len(same) and same[at] <= (entry.time.end + reach).timestamp()

    return [entry for entry in found if not is_repeat(entry)]


def _keep_products(whole: Selection, products: Sequence[str]) -> Selection:
    def verdict(entry: Entry) -> Verdict:
        product = _product_in(entry.name)
        return product in products if product else UndecidedReason.UNCLASSIFIED

    return whole.filter(verdict, f"of {join_words(products, last='or')}")
